/* The state that replication keeps for one client. */
#ifndef SERVER_REPLICATION_SENDING_SUBSCRIBER_H
#define SERVER_REPLICATION_SENDING_SUBSCRIBER_H

#include "server/replication/sending/backlog.h"
#include "server/replication/sending/budget.h"
#include "server/replication/sending/sent_window.h"
#include "server/replication/views/relevancy.h"

/* See idle.h. */
typedef struct idle_state {
    uint64_t active_tick;        /* the last with a pending record, or with steering */
    uint64_t sent_tick;          /* of the last snapshot */
    uint64_t resting_until_tick; /* before this, the client may leave an input of zeros unsent */
    bool has_feature, is_idle;
    bool motion_known, sees_motion; /* motion starts and stops only with a record */
} idle_state;

struct subscriber {
    uint32_t connection;
    uint32_t max_packet_size;
    uint32_t index; /* in the list of subscribers */
    uint32_t audit_handle;
    uint64_t audit_tick; /* of the next audit; zero if the client wants none */
    const char *failure; /* why it must be dropped, or NULL */
    uint64_t bytes_sent;
    uint64_t delivered_tick; /* when a snapshot was last known to have arrived */
    bool adaptive;           /* the coding of its records */
    bool stalled, is_silent;
    bool deferred; /* its snapshots wait for an entity's first capture */

    bool may_overdraw;     /* needed events may overdraw the budget, because it is full */
    size_t wanted, needed; /* bytes for events */
    double saved;          /* bytes saved for the needed events, at half the budget's rate */

    viewer viewer;
    view view;
    backlog backlog;
    budget budget;

    /* Receiving a client packet and applying its input touch only the members below. */
    uint64_t welcome_tick;
    uint64_t heard_tick;
    client_packet last_packet; /* the newest received */
    bool has_new_acks;         /* its acks have not been applied yet */
    bool echo_pending;
    uint16_t ping_ms, round_trip_ms, late_inputs;
    uint64_t ping_arrived_us, packet_arrived_us;
    idle_state idle;
    sent_window window;
};

/* Implements replication_receive. `tick` is the world's. */
bool subscriber_receive(subscriber *self, bit_reader *reader, uint64_t tick, uint64_t arrived_us,
                        uint64_t late_inputs);

#endif
