/* All that replication keeps for one client, and all that one worker needs to serve it. */
#ifndef SERVER_REPLICATION_SUBSCRIBER_H
#define SERVER_REPLICATION_SUBSCRIBER_H

#include "protocol/wire/control.h"
#include "protocol/wire/message.h"
#include "server/replication/flight.h"
#include "server/replication/replication.h"
#include "server/replication/selection.h"

struct subscriber {
    uint32_t connection;
    uint32_t max_packet_size;
    uint32_t place; /* among the subscribers */
    uint32_t audit_handle;
    uint64_t audit_tick; /* zero if it wants none */
    const char *failure; /* why it must be dropped, or NULL */
    uint64_t bytes_sent;
    uint64_t delivered_tick; /* when a snapshot was last known to have arrived */
    bool stalled;
    bool deferred; /* its snapshots wait for an entity's first capture */

    bool may_borrow; /* for the events that are needed, since the budget can save up no more */
    size_t wanted, needed; /* bytes for events */
    double earned;         /* towards those that are needed, at half the budget's rate */

    tw_view rules; /* with the session's in place of zeros */
    viewer eye;
    view shown;
    budget allowance;

    /* Taking a report needs only what follows. */
    uint64_t welcome_tick;
    client_packet heard; /* the newest */
    bool unsettled;      /* by that report, so far */
    bool owes_echo;
    uint16_t ping_ms, round_trip_ms, late_inputs;
    uint64_t ping_arrived_us;
    flight in_flight;
};

void subscriber_destroy(subscriber *self);

/* As replication_receive, on the world's `tick`. */
bool subscriber_receive(subscriber *self, bit_reader *reader, uint64_t tick, uint64_t arrived_us,
                        uint64_t late_inputs);

/* Nothing of a client is left in the caches from the last tick, so these fetch it ahead of use:
 * what a report touches; the struct; and, once that has come, what it points to. */
void subscriber_fetch_for_report(const subscriber *self);
void subscriber_fetch_head(const subscriber *self);
void subscriber_fetch(const subscriber *self);

typedef struct workbench {
    interest_scratch interest;
    slot_list uncaptured;
    encoder records;
    selection picks;
    ARRAY(uint8_t) snapshot;
    control_writer audit;
    message_batch outbox;
} workbench;

void workbench_free(workbench *self);

#endif
