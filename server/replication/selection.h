/* Chooses which of a client's pending records go out on this tick: all of them if they fit, and
 * otherwise those that matter most. */
#ifndef SERVER_REPLICATION_SELECTION_H
#define SERVER_REPLICATION_SELECTION_H

#include "server/replication/encoder.h"
#include "server/replication/interest.h"

typedef struct choice {
    uint32_t handle;
    uint32_t encoding; /* its place in the encoder */
} choice;

typedef struct contender {
    float priority;
    uint32_t handle;
} contender;

/* One worker's, for one client at a time. */
typedef struct selection {
    ARRAY(choice) chosen; /* in the order of their handles */
    uint64_t record_bits; /* that they take, at most */
    bool held_back;
    ARRAY(contender) heap;
} selection;

typedef struct selection_request {
    const roster *entities;
    const viewer *eye;
    view *shown;
    encoder *records;
    double bytes; /* for the tick's packets, headers and all */
    uint32_t max_packet_size;
    bool at_least_one;
} selection_request;

/* False when memory runs out. */
bool selection_make(selection *self, const selection_request *request);
void selection_free(selection *self);

/* The bits to expect in a count of skipped handles, when `count` of the view's are sent. */
unsigned selection_skip_order(const view *shown, uint32_t count);

#endif
