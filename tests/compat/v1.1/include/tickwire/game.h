/* What a game needs to run in tickwired. A game is a shared library that holds one TW_GAME and
 * links nothing: the host provides every tw_ function.
 *
 * Many sessions run one game at once, so it keeps its state in its world, never in globals. One
 * thread runs a session at a time. Call the functions here from the game's callbacks, observers
 * and serial systems.
 */
#ifndef TICKWIRE_GAME_H
#define TICKWIRE_GAME_H

#include <tickwire/ecs.h>
#include <tickwire/interest.h>
#include <tickwire/services.h>
#include <tickwire/spatial.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Players ---- */

/* A player is an entity with this component, a tw_view, a tw_owner and the game's input. Give it
 * a position and it is the avatar too. Despawning it disconnects the client. */
typedef struct tw_player {
    char name[TW_MAX_NAME + 1];        /* as the client gave it: UTF-8, not unique, maybe empty */
    char id[TW_MAX_PLAYER_ID + 1];     /* unique, and the same on every login */
    char data[TW_MAX_TICKET_DATA + 1]; /* the ticket's, as JSON; or empty */
} tw_player;

TW_API extern const tw_component tw_player_component;

/* Tags. The session puts tw_away on a player who is not connected. A game puts tw_keep on a
 * player who should stay in the world while away, however long that is. It does nothing for a guest
 * without a key, who cannot return. A player who is away leaves the world when their player slot
 * has expired and they have no tw_keep. */
TW_API extern const tw_component tw_away_component;
TW_API extern const tw_component tw_keep_component;

/* Later versions may append to this. */
typedef struct tw_connection {
    double round_trip_ms;      /* as the client says */
    double loss_percent;       /* of recent snapshots */
    uint64_t late_inputs;      /* the ticks so far that had to reuse an earlier input */
    uint32_t input_missing;    /* not zero if no input came for this tick */
    uint32_t bytes_per_second; /* its budget, as far as the link allows it */
} tw_connection;

/* NULL, and no error, for a player who is away, or an entity that is not a player. It lasts until
 * the next call. */
TW_API const tw_connection *tw_player_connection(tw_world *world, tw_entity player);

/* What is known of a login beyond its tw_player. Later versions may append to this. */
typedef struct tw_login {
    /* As the client gave them, or "". Nothing has checked either, and neither is saved. */
    const char *client_version;
    const char *token;     /* such as a platform's proof of who the player is */
    const tw_reply *reply; /* to the call that `admit` last waited for, or NULL */
    const char *from;      /* the session that has transferred the player here, or "" */

    /* In `back`: not zero if the client has resumed its login, and zero for a new login, which has
     * renewed the player's `name` and `data`. */
    uint32_t resumed;
    uint32_t reserved;
} tw_login;

/* For `admit`, and for the `join` or `back` that follows it. It lasts for that callback. */
TW_API const tw_login *tw_login_get(tw_world *world);

/* For `admit` to return. The client waits, and `admit` runs again with the call's reply, which
 * `reply` does not get. */
TW_API const char *tw_admit_after(tw_world *world, tw_entity call);

/* Why `depart` is called. Each login ends with exactly one of the causes other than
 * TW_DEPART_OFFLINE. Later versions may add causes. */
enum tw_depart_cause {
    TW_DEPART_QUIT,
    TW_DEPART_KICKED,    /* by the game or an operator, or for breaking the protocol */
    TW_DEPART_TIMED_OUT, /* the connection was lost, and the client did not resume in time */
    TW_DEPART_REPLACED,  /* by a new login with the same id, which takes the player over */
    TW_DEPART_DESPAWNED, /* by the game or an operator */
    TW_DEPART_ENDED,     /* the session is over for good */
    TW_DEPART_FAILED,    /* the session has failed, so its world may be half changed */
    TW_DEPART_SHUTDOWN,  /* the daemon is stopping */
    /* No login ends. A player that was kept offline, or restored from a save, leaves the world. */
    TW_DEPART_OFFLINE,
    TW_DEPART_TRANSFERRED /* the login goes on in another session */
};

/* Ends the player's game before the next tick, as if they had quit. They are told the reason. */
TW_API bool tw_kick(tw_world *world, tw_entity player, const char *reason);

/* Starts a call that moves up to 256 players, with their characters, to a session that is running
 * or saved. All of them move, or none. They play on here until the seats are reserved; then `leave`
 * and `depart` run here, and `join` there without `admit`. If the call fails after that, they
 * `join` this session again before the reply. */
TW_API tw_entity tw_transfer(tw_world *world, const char *session, const tw_entity *players,
                             uint32_t count);

/* ---- Events ---- */

/* From a client. It lasts for the call that receives it. */
typedef struct tw_event {
    tw_entity player; /* zero if it is from the admin API */
    uint64_t tick;    /* that the player's inputs were for, or this one if that is earlier */
    const tw_component *kind;
    const void *data; /* checked against the fields' ranges */
    uint64_t request; /* not zero if the client waits for an answer: see tw_request_answer */
} tw_event;

/* Its data if it is a T, and otherwise NULL. */
#define tw_event_as(event, T) ((event)->kind == &T##_component ? (const T *)(event)->data : NULL)

/* tw_send(world, player, Chat, .text = "hello") */
#define tw_send(world, player, T, ...) \
    tw_event_send(world, player, &T##_component, TW_VALUE_(T, __VA_ARGS__))
#define tw_send_all(world, T, ...) \
    tw_event_send_all(world, &T##_component, TW_VALUE_(T, __VA_ARGS__))
#define tw_send_seen(world, entity, T, ...) \
    tw_event_send_seen(world, entity, &T##_component, TW_VALUE_(T, __VA_ARGS__))

/* To one player; to all; to those who see the entity on this tick, or saw it go. Each client gets
 * its events once and in order, including those sent while it was resuming; but it sees no entity
 * during that time. A reload that changes the synced schema drops the events that are still queued.
 * `data` is copied. */
TW_API bool tw_event_send(tw_world *world, tw_entity player, const tw_component *kind,
                          const void *data);
TW_API bool tw_event_send_all(tw_world *world, const tw_component *kind, const void *data);
TW_API bool tw_event_send_seen(tw_world *world, tw_entity entity, const tw_component *kind,
                               const void *data);

/* tw_answer(world, event->request, Receipt, .gold = 10) */
#define tw_answer(world, request, T, ...) \
    tw_request_answer(world, request, &T##_component, TW_VALUE_(T, __VA_ARGS__))

/* Each ends a request, on this tick or within 60 seconds. A request is a plain number below 2^53,
 * which a component can keep meanwhile. `kind` is one of the server's events, or NULL for an answer
 * with no data. False, and no error, if nobody waits for it: it is zero, has ended, or is of a
 * login that has. */
TW_API bool tw_request_answer(tw_world *world, uint64_t request, const tw_component *kind,
                              const void *data);
TW_API bool tw_request_refuse(tw_world *world, uint64_t request, const char *reason);

/* Sends up to TW_MAX_PAYLOAD bytes, such as a map, beside the snapshots and events. A client gets
 * its payloads once and in order, across resumes and reloads. The bytes are copied, and equal ones
 * are held once for all players. False, and no error, if the player has no login, or a client that
 * is too old for payloads. */
TW_API bool tw_payload_send(tw_world *world, tw_entity player, const char *name, const void *bytes,
                            size_t size);

/* The same for every player that can take it, comparing the bytes only once. */
TW_API bool tw_payload_send_all(tw_world *world, const char *name, const void *bytes, size_t size);

/* ---- Timers ---- */

/* Spawns an entity, for which the game's `timer` runs once this much game time has passed, on the
 * next tick at the earliest. It is then despawned. Give it the components that say what to do, and
 * despawn it, or its parent, to cancel it. Timers that are due together run in the order started.
 */
TW_API tw_entity tw_timer_start(tw_world *world, double seconds);

/* In seconds. Zero, and no error, if it has run or was cancelled. */
TW_API double tw_timer_remaining(tw_world *world, tw_entity timer);

/* ---- The game ---- */

/* TW_SETTINGS("enemies=150", "map=desert") */
#define TW_SETTINGS(...) TW_LIST_(const char *, __VA_ARGS__)

/* Lists end with NULL, which TW_COMPONENTS, TW_RELATIONS and TW_SETTINGS add. All but the name is
 * optional. */
typedef struct tw_game {
    uint32_t description_size; /* sizeof(tw_game) where it was compiled */
    uint32_t reserved;         /* zero */
    const char *name;

    const tw_component *const *components; /* all that it uses, the two below included */
    const tw_relation *const *relations;

    /* It places an entity, for views and spatial queries; see tw_spatial_attach. */
    const tw_component *position;

    /* What clients send. Each tick, every entity that has this component and a tw_owner gets its
     * player's input for that tick, checked against the fields' ranges. */
    const tw_component *input;

    /* What each end may send as events. They are described as components are. */
    const tw_component *const *server_events;
    const tw_component *const *client_events;

    const char *const *settings; /* what the host may set, each as "key=default" */

    /* A session begins with `setup` and one of the other two. An error in any stops it. */
    void (*setup)(tw_world *world);   /* configures, adds systems and observers; spawns nothing */
    void (*start)(tw_world *world);   /* fills a new world */
    void (*restore)(tw_world *world); /* rebuilds what is not saved, after a restart or a reload */

    /* Frees what the game allocated, as each world that `setup` has seen is destroyed, even after
     * an error. Nothing that it changes is saved or sent. tw_session_stop_reason says why. */
    void (*stop)(tw_world *world);

    /* At each login. Returns NULL to let the player in, or else the reason to give them. */
    const char *(*admit)(tw_world *world, const tw_player *who);
    void (*join)(tw_world *world, tw_entity player); /* a new player */
    void (*away)(tw_world *world, tw_entity player); /* the connection is gone; they may return */
    void (*back)(tw_world *world, tw_entity player);
    /* A player who did not return in time has tw_away. One who quit or was kicked while playing
     * does not. Afterwards the player is despawned, with whatever it still owns. */
    void (*leave)(tw_world *world, tw_entity player);

    void (*event)(tw_world *world, const tw_event *event); /* before the tick's systems */

    /* The one callback that sees every departure, and so the place to write an account's state. It
     * follows any `leave`, while the player still has its components. A reload is no departure. */
    void (*depart)(tw_world *world, tw_entity player, enum tw_depart_cause cause);

    /* Saves record the version. Raise it when saved values need a change that names cannot express.
     * `migrate` then runs once for each world of a lower version, before `setup`, when all that
     * fits has been restored. An error in it refuses the world, whose save stays as it was. */
    uint64_t version;
    void (*migrate)(tw_world *world, uint64_t saved_version);

    /* Both run before the tick's systems. Without `reply`, a call that fails is logged. */
    void (*reply)(tw_world *world, const tw_reply *reply);
    void (*timer)(tw_world *world, tw_entity timer);

    /* What other sessions and the backend may send, and no client can; described as events are. */
    const tw_component *const *messages;
    void (*message)(tw_world *world, const tw_message *message); /* before the tick's systems */

    /* The components that make a character, on a player and its descendants. With this list, even
     * an empty one, a character goes with a transfer, lasts in the store between logins, and is in
     * one session at a time. `join` finds it there. */
    const tw_component *const *character;

    /* The ways in which clients may start a session, as TW_TEXTS: "name", by joining a name that no
     * session has; and "create" and "match", by those requests of `find`. By default only "name". A
     * ticket that names a session starts it in any case. */
    const char *const *client_sessions;

    /* The settings that those two requests may give: "key=value", or "key" for any value. */
    const char *const *client_settings;
} tw_game;

/* TW_GAME(.name = "pong", .components = TW_COMPONENTS(&Ball_component), .setup = setup); */
#define TW_GAME(...)                                      \
    TW_LINKAGE_ TW_API const tw_game tw_game_description; \
    const tw_game tw_game_description = { .description_size = sizeof(tw_game), __VA_ARGS__ }

/* ---- Saved values, for `migrate` ---- */

/* Reads the value that the entity had in the save, by its saved names, as in "Purse.gold" or
 * "Bag.items[3].count". A component's name alone gives true if the entity had it. A value that is
 * taken is the game's to convert: it is not retained, and need not fit its new field. False, and no
 * error, if there is no such value. Text lasts until `migrate` returns. */
TW_API bool tw_saved_take(tw_world *world, tw_entity entity, const char *path, tw_value *value);

/* Counts the live entities that had this component in the save, and stores up to `capacity`. */
TW_API uint32_t tw_saved_entities(tw_world *world, const char *component, tw_entity *entities,
                                  uint32_t capacity);

/* ---- The session ---- */

typedef struct tw_session_options {
    uint32_t tick_rate;        /* ticks a second, up to 240; 30 by default */
    uint32_t max_players;      /* counting those who are away; 1,024 by default */
    uint32_t bytes_per_second; /* each client's budget; 256,000 by default */
    uint32_t run_while_empty;  /* if not zero, it keeps running without players */
    float view_radius;         /* by default everyone sees everything */
    float cell_size;           /* of the spatial index; by default half the view radius, or 16 */
    float grace_seconds;       /* that a lost player's slot is kept, up to 3,600; 30 by default */
    float rewind_seconds;      /* the most that lag is compensated, up to 2; 0.5 by default */
    uint32_t snapshot_rate;    /* snapshots a second, at least 5; by default one in each tick */
} tw_session_options;

TW_API bool tw_session_configure_sized(tw_world *world, const tw_session_options *options,
                                       size_t size);

/* Only in `setup`. The options are copied, and those left zero stay as they were. */
static inline bool tw_session_configure(tw_world *world, const tw_session_options *options)
{
    return tw_session_configure_sized(world, options, sizeof *options);
}

/* It lives as long as the world. */
TW_API const char *tw_session_name(tw_world *world);

/* Whether this world only tries out the game's code, for a reload or a check, and will be thrown
 * away. It should then change nothing outside itself. A parallel system may ask too. */
TW_API bool tw_session_is_dry_run(tw_world *world);

/* Later versions may add reasons. */
enum tw_stop_reason {
    TW_STOP_NONE,      /* the session is running */
    TW_STOP_DRY_RUN,   /* the world was a trial, or a copy that a reload could not use */
    TW_STOP_RELOAD,    /* the session goes on in a new world, with the new code */
    TW_STOP_SHUTDOWN,  /* the daemon is stopping */
    TW_STOP_SUSPENDED, /* the session was empty for too long */
    TW_STOP_ENDED,     /* for good, by tw_session_end or by an operator */
    TW_STOP_FAILED     /* after an error, so the world may be half changed */
};

/* For `stop`: why the world is being destroyed. */
TW_API enum tw_stop_reason tw_session_stop_reason(tw_world *world);

/* Asks the host to save the world after this tick, if it keeps saves. */
TW_API bool tw_session_save(tw_world *world);

/* Asks the host to record the session to a file from the end of this tick, or to end the file. */
TW_API bool tw_session_record(tw_world *world, bool is_wanted);

/* Ends the session after this tick, for good: its saves go too. Players are told the reason. */
TW_API bool tw_session_end(tw_world *world, const char *reason);

/* The value of one of the game's settings. It lives as long as the world. A key that the game did
 * not declare is an error, and gives "". */
TW_API const char *tw_setting_text(tw_world *world, const char *key);

/* The same as a number. One that is not from `min` to `max` is an error, and gives `min`. */
TW_API double tw_setting_number(tw_world *world, const char *key, double min, double max);

/* Writes one line to the host's log. */
TW_API void tw_log(tw_world *world, const char *text);

/* ---- Time as clients see it ---- */

/* Tells clients that the entity jumped on this tick, so that they do not slide it there. Its rewind
 * history is cleared too, so nobody hits it where it was. */
TW_API bool tw_teleport(tw_world *world, tw_entity entity);

/* As tw_spatial_search with TW_RADIUS or TW_RAY, among the entities that have a `rewound`
 * component, where the player saw them when giving this tick's input. */
#define tw_rewind_search(world, player, hits, capacity, ...)                                    \
    tw_rewind_search_sized(world, player, TW_VALUE_(tw_search, __VA_ARGS__), sizeof(tw_search), \
                           hits, capacity)
TW_API uint32_t tw_rewind_search_sized(tw_world *world, tw_entity player, const tw_search *given,
                                       size_t given_size, tw_hit *hits, uint32_t capacity);

/* Copies a `rewound` component, or the position of an entity that has one, as the player saw it.
 * False, and no error, if the entity did not have it then, or no longer does. */
TW_API bool tw_rewind_get(tw_world *world, tw_entity player, tw_entity entity,
                          const tw_component *component, void *value);

#ifdef __cplusplus
}
#endif

#endif
