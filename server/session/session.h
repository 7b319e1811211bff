/* One running game. A session has no socket and no clock: messages and the time come in, and
 * messages go out. Any thread may run it, one at a time. */
#ifndef SERVER_SESSION_SESSION_H
#define SERVER_SESSION_SESSION_H

#include "common/base/error.h"
#include "protocol/transport/transport.h"
#include "protocol/wire/join.h"
#include "protocol/wire/message.h"
#include "server/replication/replication.h"
#include "server/session/location.h"

#include <tickwire/game.h>

typedef struct session session;
typedef enum session_log_level { SESSION_INFO, SESSION_WARNING } session_log_level;

typedef struct session_config {
    const tw_game *game; /* as the library exports it; what it points to must outlive the session */
    const char *const *settings; /* "key=value", ended by NULL; copied; optional */
    const char *name;            /* must outlive the session; optional */
    uint64_t seed;
    uint32_t max_players;            /* a cap on the game's own; zero for none */
    uint32_t max_entities;           /* zero for the ECS's limit */
    const struct executor *executor; /* optional */

    /* Fills the world, which has no entity, system or game observer yet, from a save. The game's
     * `restore` then runs instead of its `start`, and the players are away until they return.
     * Optional. */
    bool (*restore)(void *context, tw_world *world, error *problem);
    void *restore_context;

    /* With `restore`: the `exact` of that save's label. The session is then as it was captured,
     * with that name, seed, run, settings and limits, and is replaying: see replay.h. `restore` is
     * called twice. Optional. */
    const uint8_t *exact;
    size_t exact_size;

    /* For a reload, with `restore`: the session that was saved, since its last tick. If creation
     * succeeds its clients have moved over, and it can only be destroyed. Optional. */
    session *predecessor;

    /* The session is only a trial, and the game can tell. No player is marked as away, and none
     * departs. */
    bool dry_run;

    /* The game's calls are appended to this, in a tick or not. It must outlive the session. Without
     * it they are thrown away. */
    message_batch *calls;

    /* Random, and the same for a session and its successors. It tells their calls from those of any
     * other run, even one from the same save. */
    uint64_t run;

    /* Where the session says what it is running. It must outlive the session. Optional. */
    location_stack *location;

    /* The line may hold any bytes that a game or a player chose. Optional. */
    void (*log)(void *context, session_log_level level, const char *line);
    void *context;

    /* Times the parts of a tick for the statistics, and decides nothing. Optional. */
    uint64_t (*stopwatch_ns)(void);

    void *game_context; /* for a game that is not C, as session_game_context gives it back */
} session_config;

typedef struct session_stats {
    uint64_t tick;
    uint32_t tick_rate;
    uint32_t max_players;
    uint32_t players;        /* connected */
    uint32_t away;           /* whose player slots are kept */
    uint32_t reserved_slots; /* for players who are on their way to it, or may come back */
    uint64_t logins;         /* that were admitted, in all */
    uint64_t saves_asked;    /* by the game, in all */
    uint64_t topic_mask;     /* see topic_bit */
    bool kept;               /* the game wants it to run on while empty */
    bool ended;              /* by the game: every client was sent a CLOSE; delete its saves */
    bool is_replay;          /* which never ends by itself */
    bool broken;             /* by session_break */
    uint64_t game_ns;        /* in all, in joins, leaves, inputs and systems */
    uint64_t replication_ns; /* in all, in acknowledgements and all that follows the systems */
} session_stats;

/* Runs the game's `setup` and `start`. NULL if the game or its settings are wrong. */
session *session_create(const session_config *config, error *problem);

/* For a config's `restore` to call, once the world holds all that fits. Runs the game's `migrate`
 * if the save is of an earlier version. False if it fails, or the game cannot take that version. */
struct ecs_saved_values;
bool session_migrate(tw_world *world, const struct ecs_saved_values *saved, error *problem);

/* Why the host is about to destroy the session; TW_STOP_SHUTDOWN if it does not say. A session that
 * has ended, failed or been replaced, or is a dry run, keeps its own reason. */
void session_set_stop_reason(session *self, enum tw_stop_reason reason);

/* Runs the game's `depart` for the logins that remain, and then its `stop`. */
void session_destroy(session *self);

/* Reads the inbox, runs one tick and appends to the outbox. False if the session cannot go on. For
 * a session that is replaying, only session_replay calls it.
 *
 * In: OPEN, then RELIABLE and UNRELIABLE stamped with their arrival, then CLOSE or LOST; and a
 * REPLY to each call, GAME and HANDOFF. Messages for a connection that the session does not know,
 * or has closed, are ignored. Out: RELIABLE, UNRELIABLE, and CLOSE with the reason to give the
 * client, or LOST with it if the client stalled and may resume. Nothing follows either. A
 * GENERATION comes before a transferred client's welcome. */
bool session_tick(session *self, uint64_t now_us, const message_batch *inbox, message_batch *outbox,
                  error *problem);

session_stats session_statistics(const session *self);
tw_world *session_world(session *self);
const tw_game *session_game(const session *self);
const char *session_label(const session *self); /* NULL if it has none */

/* The schema that its welcomes hold, in MessagePack. */
const uint8_t *session_schema(const session *self, size_t *size);

typedef struct session_player {
    tw_entity entity;
    bool connected;
    bool leaving;             /* the next tick frees its slot */
    transport_kind transport; /* if connected */
    uint64_t late_inputs;
    subscriber_stats link; /* zero until its snapshots start */
} session_player;

/* The players who have a player slot. False past the last. */
bool session_player_at(const session *self, uint32_t index, session_player *found);

/* Whether the entity was in the player's view on the last tick. */
bool session_is_visible(const session *self, tw_entity player, tw_entity entity);

/* Between ticks, gives the game one of its `client_events` from no player. False if the game
 * has no such event. */
bool session_raise_event(session *self, const tw_component *kind, const void *data);

/* One of the game's `messages`, or NULL. Between ticks, the second gives it one from the backend.
 */
const tw_component *session_message_kind(const session *self, const char *name);
bool session_raise_message(session *self, const tw_component *kind, const void *data);

/* For a game that is not C. Breaking a session fails its creation or its tick with the reason; its
 * world must then not be saved. */
void *session_game_context(tw_world *world);
void session_break(tw_world *world, const char *reason);

/* Also for such a game. The first is true while what it does must be the same in a replay. The
 * second records a number from outside, such as the time, or gives a replay the recorded one. */
bool session_must_repeat(tw_world *world);
double session_observe(tw_world *world, double actual);

/* The bytes so far of one component's values, to all players. */
uint64_t session_bytes_of(const session *self, const char *component);

#endif
