/* The table of named sessions. It creates them, ticks them on the workers at their deadlines, saves
 * them, reloads their code and ends them. Call it from the loop's thread. */
#ifndef SERVER_ROOMS_ROOMS_H
#define SERVER_ROOMS_ROOMS_H

#include "server/net/net.h"
#include "server/rooms/errand.h"
#include "server/session/session.h"

#define ROOMS_DEFAULT_NAME "default"

typedef struct rooms rooms;
typedef struct room room;

/* docs/hosting.md explains each, as an option. */
typedef struct rooms_config {
    const char *game;
    const char *const *settings; /* "key=value", ended by NULL */
    uint64_t seed;
    net_config port;       /* but for its callbacks */
    const char *state_dir; /* optional */
    uint32_t workers;
    uint32_t max_sessions, max_entities, max_saves;
    double autosave_s; /* zero for never */
    double empty_timeout_s, stuck_timeout_s, drain_timeout_s, join_timeout_s;
    bool exit_when_empty;
} rooms_config;

/* ---- The table ---- */

/* Looks at the state directory. Loads the game, starts a world of it, and throws both away. */
bool rooms_check(const rooms_config *config, error *problem);

/* Takes the state directory, the game and the port. The config must outlive the table. Whatever
 * happens next, run the loop until it ends and then free the table. */
rooms *rooms_open(uv_loop_t *loop, const rooms_config *config, error *problem);

/* Creates the default session and those that were saved. */
bool rooms_start(rooms *self, error *problem);

/* Takes no new player, and closes when the last has left or the time is up. A later call can only
 * bring that forward. */
void rooms_drain(rooms *self, double timeout_s);

/* Gives every client the reason, and saves and ends every session, whereupon the loop ends. */
void rooms_close(rooms *self, const char *reason);

/* False if a session's last save failed. */
bool rooms_free(rooms *self);

/* Loads the game's file again, and moves every session to it with its world and its players. Unless
 * all of them could be moved in a rehearsal, none is. The errand is optional. */
void rooms_reload(rooms *self, errand *request);

/* Upper bounds, in seconds. */
#define ROOMS_TICK_BUCKETS 0.0001, 0.00025, 0.001, 0.0025, 0.005, 0.01, 0.02, 0.035, 0.1, 1
enum { ROOMS_TICK_BUCKET_COUNT = 10 };

/* Since the start, over all sessions. */
typedef struct rooms_totals {
    uint64_t ticks, dropped_ticks, tick_ns;
    uint64_t ticks_by_duration[ROOMS_TICK_BUCKET_COUNT];
    uint64_t joins, refusals, bytes_sent, bytes_received;
    uint64_t failed_sessions, saves, failed_saves, reloads, failed_reloads;
} rooms_totals;

typedef struct rooms_report {
    const rooms_config *config;
    char game[TW_MAX_NAME + 1];
    double uptime_s;
    bool draining; /* or closing */
    uint32_t sessions, stuck, players, away;
    uint64_t entities;
    net_stats port;
    rooms_totals totals;
} rooms_report;

rooms_report rooms_describe(const rooms *self);

/* ---- Its sessions ---- */

/* Use a room at once: the pointer lasts until the loop runs on. NULL if there is none. */
room *rooms_find(const rooms *self, const char *name);
room *rooms_at(const rooms *self, uint32_t index);

bool rooms_check_name(const char *name, error *refusal);

/* Begins to create a session whose name is free, from its save if it has one. The settings are
 * copied and optional. A visit hears how it went. */
room *rooms_create(rooms *self, const char *name, const char *const *settings, bool kept,
                   error *refusal);

/* As of the room's last job. */
typedef struct room_report {
    char name[TW_MAX_NAME + 1];
    session_stats stats;
    uint32_t entities;
    uint64_t last_tick_ns, dropped_ticks;
    uint64_t saved_tick;
    bool saved, paused, stuck;
} room_report;

room_report room_describe(const room *self);

/* Runs the errand between two ticks, in time that the session can spare. */
void room_visit(room *self, errand *visit);

/* For a visit's `run`. */
session *room_session(const room *self);

/* Done when a save that was captured after this call is on the disk. */
void room_save(room *self, errand *request);

void room_pause(room *self, bool paused);

/* Pauses after this many more ticks, and is done then. */
void room_step(room *self, uint32_t ticks, errand *request);

/* Disconnects its players and deletes its saves. Done when the name is free. */
void room_end(room *self, errand *request);

#endif
