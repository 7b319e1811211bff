/* One session of a scene, with its clients and the model that checks them. */
#ifndef TOOLS_BENCH_REPLICATION_TRIAL_SESSION_H
#define TOOLS_BENCH_REPLICATION_TRIAL_SESSION_H

#include "server/session/session.h"
#include "tools/bench/replication/audit.h"
#include "tools/bench/replication/linked_client.h"

/* Running totals over any number of sessions. */
typedef struct tally {
    uint64_t snapshot_bytes, snapshots, client_packet_bytes;
    uint64_t server_allocations, client_allocations;
    uint64_t game_ns, replication_ns;
} tally;

typedef struct trial_client {
    linked_client link;
    uint32_t delay_us;
    bool watched;
    audit watcher;
    uint32_t *recent_bytes; /* sent to it on each tick of the last second */
    uint32_t second_bytes;  /* their sum */
} trial_client;

typedef struct trial_session {
    session *game;
    uint32_t tick_rate;
    float east_limit;
    feature_set without_features; /* for the clients that are added */
    const tw_component *components[PARTS + 1];
    ARRAY(trial_client) clients;
    message_batch inbox, outbox;
    model truth;
    frame scratch;
    uint32_t peak_second_bytes; /* the most that any client was sent in any one second */
} trial_session;

/* The struct must stay at its address afterwards. */
bool trial_session_open(trial_session *self, const session_config *config, const scene *params,
                        error *problem);

/* `found` is where the client's audit reports, or NULL if it is not watched. */
void trial_session_add_client(trial_session *self, const link_conditions *conditions, uint64_t seed,
                              audit_results *found);

/* Runs a session's next tick, at that tick's time on the virtual clock. */
bool trial_run_tick(session *game, const message_batch *inbox, message_batch *outbox, tally *totals,
                    error *problem);

/* The three parts of a tick: the server's, the clients' and the benchmark's own. */
bool trial_session_serve(trial_session *self, tally *totals, error *problem);
bool trial_session_poll_clients(trial_session *self, tally *totals, error *problem);
void trial_session_audit(trial_session *self);

/* What hand-packing would send to all clients on the newest tick that was audited. */
uint64_t trial_session_hand_packed_bits(const trial_session *self);

uint64_t trial_session_tick(const trial_session *self);
bool trial_session_all_connected(const trial_session *self);

/* Whether every audit is past `last_tick` and waits for nothing. */
bool trial_session_settled(const trial_session *self, uint64_t last_tick);

/* Frees everything, and adds the heap bytes of the session and of the clients to the totals. */
void trial_session_close(trial_session *self, double *server_bytes, double *client_bytes);

#endif
