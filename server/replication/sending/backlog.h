/* Keeps a long queue of pending entries in order from tick to tick, as when a client joins a large
 * world. A cohort is entries that started to wait on the same tick. Their priorities grow in
 * proportion, so their order never changes, and a tick ranks only the first of each cohort.
 *
 * An entry that changes loses its `queued` bit, and is ranked on every tick from then on. Its
 * cohort drops it when it comes first. */
#ifndef SERVER_REPLICATION_SENDING_BACKLOG_H
#define SERVER_REPLICATION_SENDING_BACKLOG_H

#include "server/replication/sending/ranking.h"
#include "server/replication/views/view.h"

typedef struct cohort {
    ranking by_weight;
    uint16_t waiting_since;
} cohort;

typedef ARRAY(cohort) backlog;

void backlog_free(backlog *self);

/* Appends the first entry of each cohort to `ranked`, which must have space for them. */
void backlog_offer(backlog *self, const view *client_view, uint16_t tick, ranking *ranked);

/* Removes the first of `ranked`, which was chosen. The next of its cohort takes its place. */
void backlog_take(backlog *self, view *client_view, uint16_t tick, ranking *ranked);

/* Queues the entries that were ranked and not chosen, if that pays. False when memory runs out. */
bool backlog_keep(backlog *self, view *client_view, const ranking *left, uint32_t chosen_count);

#endif
