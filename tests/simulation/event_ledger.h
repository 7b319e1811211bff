/* Sends random events, requests and answers between the game and one client, and checks that each
 * arrives once, in order and unchanged, and that each request ends exactly once. */
#ifndef TESTS_SIMULATION_EVENT_LEDGER_H
#define TESTS_SIMULATION_EVENT_LEDGER_H

#include "tests/simulation/checker.h"
#include "tests/simulation/parcel.h"

/* From the client. */
typedef struct client_item {
    parcel contents;
    uint32_t request; /* the client's number; zero for a plain event */
    uint64_t open_id; /* the game's number, from its arrival until the game ends it */
    bool of_first_schema, ignored, ended;
} client_item;

/* From the game. */
typedef struct server_item {
    uint32_t kind, request; /* as in its tw_change */
    const tw_component *component;
    parcel contents;
    tw_entity stock; /* for a RECEIPT: spawned on the same tick, with the same contents */
    uint64_t tick;
    bool of_first_schema;
} server_item;

typedef struct event_ledger {
    uint64_t rng;
    tw_client *client;
    tally *counts;
    bool outdated;         /* the client's structs are converted */
    bool ignores_requests; /* the game leaves some to time out */
    bool schema_changed;   /* by a reload, which may happen once and drops what is in transit */
    ARRAY(client_item) up;
    ARRAY(server_item) down;
    uint32_t next_up, next_down; /* the first that have not arrived */
} event_ledger;

/* Each of these returns what is wrong, or NULL. */

const char *event_ledger_send_up(event_ledger *self);
const char *event_ledger_send_down(event_ledger *self, tw_world *world, tw_entity player);

/* Ends some of the requests that the game holds. */
const char *event_ledger_answer(event_ledger *self, tw_world *world);

const char *event_ledger_check_event(event_ledger *self, const tw_event *received);

/* For an event or the end of a request. `tick` is the server's. */
const char *event_ledger_check_change(event_ledger *self, const tw_change *change, uint64_t tick);

const char *event_ledger_outstanding(const event_ledger *self);

#endif
