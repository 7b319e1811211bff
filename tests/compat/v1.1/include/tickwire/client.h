/* The client library: connects to tickwired and keeps a mirror of what the player may see.
 *
 * It starts no thread and takes no callback: call tw_client_poll once a frame. One thread may use
 * a client at a time. Every pointer that a function returns belongs to the client, and is valid
 * until the next poll unless the function says otherwise.
 *
 * A wrong call, such as one with a NULL argument, returns false, NULL or zero, and tw_client_error
 * names the cause. That holds for a NULL client too, which polls as TW_CLOSED.
 */
#ifndef TICKWIRE_CLIENT_H
#define TICKWIRE_CLIENT_H

#include <tickwire/cause.h>
#include <tickwire/schema.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tw_client tw_client;

typedef struct tw_client_options {
    const char *address; /* "host:port", or "host" for port 7777 */
    const char *session; /* the default session if NULL */
    const char *name;    /* the player's: UTF-8, at most TW_MAX_NAME bytes */

    /* Who the player is. A server that has a secret needs a ticket, and uses the ticket's session.
     * An open server recognises a player by a guest key: any text that nobody else can guess. */
    const char *ticket;
    const char *guest_key;

    /* The structs that this client reads or sends, events too, ended by NULL. They are matched to
     * the server's by name or by `was`, may omit fields, and may differ in the types of numbers and
     * in lengths; see `misfits` in the status. A missing or incompatible one fails the join. */
    const tw_component *const *components;

    uint32_t lenient;  /* if not zero, such a struct is left unbound instead, and reads as absent */
    uint32_t reserved; /* zero */

    uint32_t timeout_ms; /* of silence or a busy server, before giving up; 10,000 by default */
    uint32_t verify;     /* if not zero, regularly compare the mirror with the server's values */

    /* A simulated bad network, on top of the real one. */
    uint32_t latency_ms; /* added to the round trip */
    uint32_t jitter_ms;  /* the round trip varies by up to this much */
    double loss_percent; /* in each direction */
    uint64_t seed;

    /* For the game's `admit` to check: see tw_login. Both are UTF-8, and sent encrypted. */
    const char *client_version; /* at most TW_MAX_NAME bytes */
    const char *token;          /* at most TW_MAX_LOGIN_TOKEN bytes */

    /* In place of `session`: a request to the server's directory, in up to 1,023 bytes of JSON. It
     * is {"session": NAME}, {"code": CODE}, {"create": SETTINGS} or {"match": SETTINGS}, and the
     * client joins the result. With {"list": FILTER} it closes instead, with TW_CAUSE_LISTED. */
    const char *find;
} tw_client_options;

enum tw_client_state {
    TW_CONNECTING,
    TW_CONNECTED,
    TW_RESUMING, /* the connection is lost, and the library is reconnecting */
    TW_CLOSED    /* final, with an error and a `cause`; the mirror can still be read */
};

TW_API tw_client *tw_client_connect_sized(const tw_client_options *options, size_t size);

/* Starts to connect, blocking only to look up a host name. Strings are copied; descriptions must
 * outlive the client. NULL only when memory runs out: any other failure gives a client that is
 * TW_CLOSED. */
static inline tw_client *tw_client_connect(const tw_client_options *options)
{
    return tw_client_connect_sized(options, sizeof *options);
}

/* Leaves the session, without waiting, and frees the client. Events that the status counts in
 * `events_waiting` may be lost. NULL is ignored. */
TW_API void tw_client_destroy(tw_client *client);

/* Receives and sends without blocking, and returns an enum tw_client_state. `now_seconds` is from
 * any clock that never goes back. */
TW_API uint32_t tw_client_poll(tw_client *client, double now_seconds);

/* One printable line: why the client closed, or else why a call last failed, or else "". */
TW_API const char *tw_client_error(const tw_client *client);

/* Sets what the player is doing until the next call; it goes to the server with every tick. A bool
 * that is true in any call counts for the next tick, however short the press. Numbers are clamped
 * to the game's ranges. False before the join, once closed, or if `component` is not the game's
 * input. */
TW_API bool tw_client_send_input(tw_client *client, const tw_component *component,
                                 const void *data);

/* Queues one of the game's client events, which arrives once and in order. The server takes up
 * to 100 a second. False before the join, once closed, if `kind` is none of them, or if 256 are
 * waiting already. */
TW_API bool tw_client_send_event(tw_client *client, const tw_component *kind, const void *data);
#define tw_client_send(client, Type, ...) \
    tw_client_send_event(client, &Type##_component, TW_VALUE_(Type, __VA_ARGS__))

/* The same, for an event that the game should answer. Returns the request's number, for which
 * exactly one change comes: TW_ANSWERED, TW_REFUSED or TW_UNANSWERED. Zero also if 256 requests are
 * open, or the server is too old for them. */
TW_API uint32_t tw_client_send_request(tw_client *client, const tw_component *kind,
                                       const void *data);
#define tw_client_request(client, Type, ...) \
    tw_client_send_request(client, &Type##_component, TW_VALUE_(Type, __VA_ARGS__))

/* The mirror. A `component` is one of those in the options, or one that the server describes. */

/* The entity's component, or NULL. For a tag that is present, a pointer to nothing. */
TW_API const void *tw_client_get_component(tw_client *client, tw_entity entity,
                                           const tw_component *component);
#define tw_client_get(client, entity, Type) \
    ((const Type *)tw_client_get_component(client, entity, &Type##_component))

#define tw_client_has(client, entity, Type) \
    (tw_client_get_component(client, entity, &Type##_component) != NULL)

typedef struct tw_column {
    const tw_entity *entities;
    const void *values; /* a packed array of the component's struct */
    uint32_t count;
    uint32_t reserved;
} tw_column;

/* Every entity that has the component, in no lasting order. NULL lists all entities, without
 * values. On failure the column is empty. */
TW_API bool tw_client_column(tw_client *client, const tw_component *component, tw_column *found);

/* Copies the component as of the newest tick received, in any mode. False if it is absent. */
TW_API bool tw_client_read_newest(tw_client *client, tw_entity entity,
                                  const tw_component *component, void *value);

/* The entity's parent, which may be absent from the mirror, or zero. */
TW_API tw_entity tw_client_parent(const tw_client *client, tw_entity entity);

/* Whether the entity is in the mirror and belongs to this player. */
TW_API bool tw_client_owns(const tw_client *client, tw_entity entity);

/* The server's own descriptions, for reading a game by name (see tw_field_get), and for sending
 * its client events. Each is NULL if there is no such thing. The pointers last as long as the
 * client, but must be looked up again when `schemas` in the status changes. */
TW_API const tw_component *tw_client_component_named(const tw_client *client, const char *name);
TW_API const tw_component *tw_client_component_at(const tw_client *client, uint32_t index);
TW_API const tw_component *tw_client_event_named(const tw_client *client, const char *name);

/* An entity's life: SPAWNED, an ADDED for each component, any of the next five, a REMOVED for
 * each component, and then DESPAWNED or LEFT_VIEW. Later versions may add kinds: skip those. */
enum tw_change_kind {
    TW_SPAWNED = 1, /* it is new, or came into view */
    TW_ADDED,
    TW_CHANGED, /* new values arrived; motion along a known trajectory is no change */
    TW_REMOVED,
    TW_REPARENTED,
    TW_TELEPORTED,
    TW_DESPAWNED,
    TW_LEFT_VIEW, /* it may come back, under the same id */
    TW_EVENT,     /* from the game; `entity` is zero */

    /* How a request ended. For the last two, `data` is a printable line that says why. */
    TW_ANSWERED,   /* with an event, or with `component` NULL */
    TW_REFUSED,    /* by the game */
    TW_UNANSWERED, /* the game may or may not have acted on it */

    /* `data` is a tw_payload. */
    TW_PROGRESS, /* it has begun, or more of it has arrived */
    TW_PAYLOAD,  /* it is whole */

    /* The life of a predicted spawn ends with one of these. */
    TW_CONFIRMED, /* `data` is the tw_entity of the server's, which has taken its place */
    TW_WITHDRAWN,

    /* The game has moved the player to the status's `session`. Every entity has left the view
     * before this, and the same ids will now mean others. `entity` is the new player. */
    TW_TRANSFERRED
};

/* What the game sent with tw_payload_send. Later versions may append to this. */
typedef struct tw_payload {
    const char *name;  /* UTF-8 */
    const void *bytes; /* NULL until it is whole; followed by a NUL */
    uint32_t size, received;
} tw_payload;

typedef struct tw_change {
    tw_entity entity;
    uint64_t tick;
    uint32_t kind;    /* enum tw_change_kind */
    uint32_t request; /* the number of the one that ended, or zero */
    /* For ADDED, CHANGED, REMOVED and EVENT: the options' description, or else the server's. */
    const tw_component *component;
    const void *data; /* an EVENT's struct, or a REMOVED component's last value */
} tw_change;

/* The data if the change is an event of this type, which must be in the options; else NULL. */
#define tw_change_as(change, Type) TW_CHANGE_DATA_(change, TW_EVENT, Type)

/* The same for the answer to a request. */
#define tw_change_answer(change, Type) TW_CHANGE_DATA_(change, TW_ANSWERED, Type)

/* The last value if the change removes this component, as a despawn does, and otherwise NULL. */
#define tw_change_removed(change, Type) TW_CHANGE_DATA_(change, TW_REMOVED, Type)

#define TW_CHANGE_DATA_(change, wanted, Type)                               \
    ((change)->kind == (wanted) && (change)->component == &Type##_component \
         ? (const Type *)(change)->data                                     \
         : NULL)

/* The next change that the last poll made, or NULL. The next poll drops those not taken. */
TW_API const tw_change *tw_client_next_change(tw_client *client);

/* With neither mode, the mirror jumps from one newest tick to the next. */
enum tw_mode {
    /* Values, changes and events run a little behind, and move smoothly between ticks. */
    TW_INTERPOLATE = 1,
    /* The `predicted` components of up to 256 entities that get the player's input run ahead by the
     * steps below: those in the options, or if they list none, all. Corrections are smoothed. */
    TW_PREDICT = 2
};

/* `mode` is any combination of enum tw_mode. It can be changed at any time. */
TW_API void tw_client_set_mode(tw_client *client, uint32_t mode);

/* One tick of one predicted entity, for the program to run as the server will. */
typedef struct tw_step {
    tw_entity entity;
    uint64_t tick;
    const void *input; /* the game's, as the server will have it; NULL if it takes none */
    float dt;
    uint32_t replay; /* not zero if it was run before, so its sounds and effects have been played */
} tw_step;

/* After each poll, take steps until this is NULL. A step lasts until the next call. */
TW_API const tw_step *tw_client_next_step(tw_client *client);

/* The predicted value for a step to change, or NULL if the entity has no such component. */
TW_API void *tw_client_predicted_component(tw_client *client, tw_entity entity,
                                           const tw_component *component);
#define tw_client_predicted(client, entity, Type) \
    ((Type *)tw_client_predicted_component(client, entity, &Type##_component))

/* tw_client_spawn(client, gun->shots, TW_WITH_TAG(Bullet), TW_WITH(Position, .x = 1)) */
#define tw_client_spawn(client, key, ...) \
    tw_client_predict_spawn(client, key, TW_PARTS(__VA_ARGS__))

/* Predicts that the game spawns an entity with this player's tw_spawn_key, on the tick of the step
 * that is running or else of the newest input. From the next poll the mirror has a stand-in, which
 * gets steps too, until it is TW_CONFIRMED or TW_WITHDRAWN. Returns its id, which is never one of
 * the server's. A key that has a stand-in, as in a replay, just gives that one. Needs TW_PREDICT.
 */
TW_API tw_entity tw_client_predict_spawn(tw_client *client, uint32_t key, const tw_part *parts);

/* Later versions may append to this. */
typedef struct tw_client_status {
    const char *game;
    const tw_component *input;    /* the server's description, or NULL if the game takes none */
    const tw_component *position; /* likewise, or NULL if it has none that is synced */
    const char *mismatch;         /* the last that `verify` found, or "" */
    tw_entity player;
    uint64_t tick;       /* the newest received */
    double drawn_tick;   /* the time at which the mirror is read */
    uint64_t input_tick; /* the newest for which an input was sent */
    uint32_t tick_rate;
    uint32_t complete; /* not zero if nothing of that tick is missing from the mirror */
    uint32_t welcomes; /* one for the join, and one more for each resume, reload or transfer */
    uint32_t schemas; /* one for the join, and one more for each reload that changed what is sent */
    uint32_t cause;   /* enum tw_cause, once the client is TW_CLOSED */
    uint32_t reserved;

    double round_trip_ms; /* smoothed; zero until it is measured */
    double jitter_ms;     /* how far snapshots arrive from when they are due, on average */
    double delay_ms;      /* how far interpolation aims to run behind the snapshots */
    double lead_ms;       /* how far inputs aim to run ahead of the snapshots */

    /* Payloads since connecting, without ENet's and UDP's headers or the traffic of `verify`. */
    uint64_t bytes_received, bytes_sent;
    uint64_t snapshots_received, snapshots_lost;
    uint64_t inputs_sent, late_inputs; /* ticks sent, and ticks that the server ran without */
    uint64_t predicted, corrections;   /* steps run for the first time, and rollbacks */
    uint64_t events_waiting;           /* sent, and not yet acknowledged by the server */
    uint64_t verified, mismatches;     /* entities compared, and those found wrong */

    /* One printable line: why the server has not let the client join or resume yet, or "". */
    const char *waiting;

    /* How often a struct that arrived or was sent had a value that the other end's field cannot
     * hold, so that the nearest was used; and a line that names the last such field, or "". */
    uint64_t misfits;
    const char *misfit;

    const char *session; /* its name; "" before the join, or if the server is too old to say */
    uint64_t transfers;  /* between sessions, since the join */

    /* The answer to `find`, a JSON array of sessions, or "". It lasts as long as the client. */
    const char *found;
} tw_client_status;

TW_API const tw_client_status *tw_client_get_status(const tw_client *client);

/* How many of the bytes received were the values of the synced component with this name. */
TW_API uint64_t tw_client_bytes_of(const tw_client *client, const char *name);

/* For a program that would rather sleep than poll every frame: poll when this socket is readable
 * (it is -1 if there is none), or when the time comes, on the clock given to the last poll. A
 * redirect to another server may change the socket. */
TW_API int64_t tw_client_socket(const tw_client *client);
TW_API double tw_client_next_poll_seconds(const tw_client *client);

#ifdef __cplusplus
}
#endif

#endif
