/* A session's state, and the few services that every file of this folder uses. */
#ifndef SERVER_SESSION_STATE_H
#define SERVER_SESSION_STATE_H

#include "server/session/clients/events.h"
#include "server/session/clients/open_requests.h"
#include "server/session/players/slots.h"
#include "server/session/replay/hashes.h"
#include "server/session/replay/steps.h"
#include "server/session/rewind/lag_compensation.h"
#include "server/session/session.h"
#include "server/session/settings.h"
#include "server/session/timer_queue.h"

#define SESSION_OUT_OF_MEMORY "the server ran out of memory"

/* A checkpoint holds the distance from STAGE_RUNNING. */
typedef enum session_stage {
    STAGE_CREATED, /* the game has not seen the world */
    STAGE_SETUP,
    STAGE_START,
    STAGE_RUNNING,
    STAGE_ENDING, /* after this tick */
    STAGE_ENDED,
    STAGE_BROKEN,
} session_stage;

/* The departure that is under way, or all zero. */
typedef struct departure {
    tw_entity player;
    enum tw_depart_cause cause;
    bool leaves_world;
    bool is_due; /* the game's `depart` has yet to be called */
    struct handoff_player
        *captured; /* for a transfer: takes the character, in place of the store */
} departure;

/* Room for a player slot, which a transfer holds: in its destination until the player arrives, and
 * in its source until it is certain that the player will not come back. */
typedef struct reserved_slot {
    uint64_t transfer;

    /* Only in the source. */
    uint64_t login;
    uint32_t connection;
    bool is_connected, has_quit;
    char id[TW_MAX_PLAYER_ID + 1];
} reserved_slot;

struct session {
    session_config config;
    tw_game game;
    settings settings;
    tw_session_options requested; /* by the game */
    tw_session_options options;   /* with the defaults */
    uint32_t snapshot_interval;   /* snapshots are of the ticks that are multiples of this */
    session_stage stage;
    enum tw_stop_reason stop_reason;
    error end_reason;          /* why it ended or broke */
    error last_error;          /* until the session runs, the first error, which stops it */
    uint64_t quiet_until_tick; /* a repeat of that error is not logged before this */

    tw_world *world;
    const struct ecs_saved_values *saved; /* during the game's `migrate` */
    uint64_t tick;                        /* the one that is running, or else the next */
    replication *replicator;
    control_writer schema;
    uint64_t schema_id;

    player_slots slots;
    hash_map player_indices;  /* by the hash of a player's id */
    hash_map removed_players; /* despawned players who may still own something */
    departure departure;
    tw_entity dropped_player; /* a stale copy, while it is being despawned */
    bool all_departed, all_characters_written;
    ARRAY(reserved_slot) reserved_slots;
    const tw_component *profile; /* the game's tw_profile, if it has one */
    event_outbox events;
    open_requests requests;
    bool has_expired_request;
    ARRAY(shared_payload *) payloads;
    rewind_history history;
    timer_queue timers;
    uint64_t next_timer; /* its sequence number */

    const tw_login *login;   /* that is being admitted, or NULL */
    tw_entity awaited_call;  /* as given to tw_admit_after */
    tw_entity answered_call; /* the last that got its reply */
    ARRAY(struct waiting_login *) waiting_logins;
    bool has_ticked;
    bool wants_recording; /* as the game last said */
    bool is_new;          /* nothing has happened since the game's `start` */
    bool has_other_input; /* than the code that made its checkpoint had */
    uint64_t reloads;     /* in this run */
    hash_map topics;      /* by topic_hash */
    uint64_t topic_mask;
    char *label; /* optional */

    struct spectator_list *spectators; /* once a replay has been shown */
    step_log steps;
    state_hashes hashes;
    uint64_t streams_schema_id; /* that its queued events were written for */
    char recorded_name[TW_MAX_NAME + 1];

    working_set game_lines, replication_lines;

    message_batch *outbox; /* during a tick */
    bool out_of_memory;
    control_writer writer; /* reused for each control message */
    control_writer call_writer;
    char *json_text;
    tw_connection connection;

    uint64_t log_second;
    uint32_t lines_logged; /* in that second of ticks */
    uint64_t logins, saves_asked, game_ns, replication_ns;
};

/* The session that a function of <tickwire/game.h> was called for, or else NULL and an error. */
session *session_of(tw_world *world, const char *function);

/* Within a limit on lines a second, so that one game cannot flood the host's log. */
void session_log(session *self, session_log_level level, const char *line);

/* In options.c. An option that is zero keeps its earlier value, or else the default. */
void session_apply_options(session *self, const tw_session_options *wanted);

/* Each adds to the outbox, or sets `out_of_memory`. The first sends what is in `writer`, and the
 * second a CLOSE or a LOST. */
void session_send_written(session *self, uint32_t connection);
void session_send_close(session *self, message_kind kind, uint32_t connection, const error *reason);

/* Completes the welcome with what is the session's, and sends it. Notes it in the subscription. */
struct welcome;
void session_send_welcome(session *self, subscription *to, struct welcome *contents);

/* Zeroed, and aligned for any of the game's structs. The caller frees it. NULL, and `out_of_memory`
 * is set, when memory runs out. */
void *session_allocate_value(session *self, const tw_component *description);

/* The first tick from `tick` on that has snapshots. */
static inline uint64_t session_snapshot_tick(const session *self, uint64_t tick)
{
    return (tick + self->snapshot_interval - 1) / self->snapshot_interval * self->snapshot_interval;
}

/* Whether this tick sends snapshots and events. A session's last tick always does. */
static inline bool session_is_sending(const session *self)
{
    return self->tick % self->snapshot_interval == 0 || self->stage == STAGE_ENDING;
}

static inline uint32_t session_slots_taken(const session *self)
{
    return self->slots.all.count + self->reserved_slots.count;
}

static inline const catalog *session_catalog(const session *self)
{
    return replication_catalog(self->replicator);
}

#endif
