/* One session of a scene, with its clients and the model that judges them. */
#ifndef TOOLS_BENCH_REPLICATION_ROOM_H
#define TOOLS_BENCH_REPLICATION_ROOM_H

#include "server/session/session.h"
#include "tools/bench/replication/audit.h"
#include "tools/bench/replication/seat.h"

/* Running totals, to which any number of rooms add. */
typedef struct tally {
    uint64_t snapshot_bytes, snapshots, report_bytes;
    uint64_t server_allocations, client_allocations;
    uint64_t game_ns, replication_ns;
} tally;

typedef struct guest {
    seat place;
    uint32_t delay_us;
    bool watched;
    audit watcher;
    uint32_t *recent_bytes; /* sent to it on each tick of the last second */
    uint32_t second_bytes;  /* their sum */
} guest;

typedef struct room {
    session *game;
    uint32_t tick_rate;
    float east_limit;
    const tw_component *components[PARTS + 1];
    ARRAY(guest) guests;
    message_batch inbox, outbox;
    model truth;
    frame scratch;
    uint32_t peak_second_bytes; /* the most that any client was sent in any one second */
} room;

/* The room must not move afterwards. */
bool room_open(room *self, const session_config *config, const scene *stage, error *problem);

/* `found` is where the client's audit reports, or NULL if it is not watched. */
void room_add_guest(room *self, const link_conditions *conditions, uint64_t seed, findings *found);

/* The next tick of a scene's session, at its time. */
bool room_run_tick(session *game, const message_batch *inbox, message_batch *outbox, tally *totals,
                   error *problem);

/* The three parts of a tick: the server's, the clients' and the benchmark's own. */
bool room_serve(room *self, tally *totals, error *problem);
bool room_poll_clients(room *self, tally *totals, error *problem);
void room_audit(room *self);

uint64_t room_tick(const room *self);
bool room_all_connected(const room *self);

/* Whether every audit is past `last_tick` and waits for nothing. */
bool room_settled(const room *self, uint64_t last_tick);

/* Frees everything, and adds to these what the session and the clients held. */
void room_close(room *self, double *server_bytes, double *client_bytes);

#endif
