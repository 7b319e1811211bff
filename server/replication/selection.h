/* Chooses which of a client's pending records are sent on this tick: all of them if they fit the
 * budget, and otherwise those with the highest priority. */
#ifndef SERVER_REPLICATION_SELECTION_H
#define SERVER_REPLICATION_SELECTION_H

#include "server/replication/encoder.h"
#include "server/replication/subscriber.h"

typedef struct chosen_record {
    uint32_t handle;
    uint32_t encoding; /* an index in the encoder */
} chosen_record;

/* Each worker has one, and uses it for one client at a time. */
typedef struct selection {
    const replicated_entities *entities;
    subscriber *client;
    encoder records;
    ARRAY(chosen_record) chosen; /* in the order of their handles */
    uint64_t record_bits;        /* an upper bound on the size of the chosen records */
    bool held_back;
    ranking ranked;
} selection;

/* Fills `chosen`, and encodes those records. False when memory runs out. */
bool selection_make(selection *self, const replicated_entities *entities, subscriber *client);
void selection_free(selection *self);

/* The expected bit length of the gap between handles, when `count` of the view's are sent. */
unsigned selection_skip_order(const view *client_view, uint32_t count);

#endif
