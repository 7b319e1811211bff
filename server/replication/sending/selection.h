/* Chooses which of a client's pending records are sent on this tick: all of them if they fit the
 * budget, and otherwise those with the highest priority. */
#ifndef SERVER_REPLICATION_SENDING_SELECTION_H
#define SERVER_REPLICATION_SENDING_SELECTION_H

#include "server/replication/sending/encoder.h"
#include "server/replication/sending/subscriber.h"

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

/* Fills `chosen`, and encodes those records. It leaves `reserved` bytes of the budget. False when
 * memory runs out. */
bool selection_make(selection *self, const replicated_entities *entities, subscriber *client,
                    size_t reserved);
void selection_free(selection *self);

/* The bits of a delta from the version of `tick` to the entity's newest. Zero without memory. */
uint32_t selection_measure_delta(selection *self, const replicated_entities *entities,
                                 const subscriber *client, uint32_t handle, uint32_t tick);

/* The bits to expect in the gap between two chosen handles. */
unsigned selection_skip_order(const selection *self);

#endif
