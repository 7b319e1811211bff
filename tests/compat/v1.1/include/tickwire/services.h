/* How a game reaches beyond its session, without ever blocking a tick. <tickwire/game.h> includes
 * this header, and its rules on threads apply.
 *
 * A function that starts a *call* returns an entity that stands for it. Give that entity any
 * components that will be needed with the reply: they are saved and reloaded like any others. On a
 * later tick the game's `reply` runs exactly once, and then the entity is despawned. Despawning it
 * earlier drops the reply. That does not stop the call, unless it waits for a quick match.
 * In a game that has no `reply`, the entity is despawned at once.
 *
 * Arguments are copied. Only misuse, such as a NULL argument, returns zero with an error. All that
 * a player's text or the outside world can cause comes as a reply. A dry run makes no call, and
 * gets no reply. */
#ifndef TICKWIRE_SERVICES_H
#define TICKWIRE_SERVICES_H

#include <tickwire/ecs.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Replies ---- */

enum tw_outcome {
    TW_SUCCEEDED,
    TW_FAILED,         /* the call had no effect */
    TW_OUTCOME_UNKNOWN /* it may have had its effect, as after a timeout or a restart */
};

/* What the store holds under a key. Later versions may append to this. */
typedef struct tw_row {
    const char *key;
    const char *value; /* JSON, or empty if the key is absent */
    uint64_t version;  /* or TW_ABSENT; each write gives a higher one than the key has ever had */
    int64_t score;
    uint64_t rank; /* 1 for the highest score in its collection; zero if it has no score */
} tw_row;

/* The version of a key that does not exist. */
#define TW_ABSENT 1

/* It lasts for the callback that receives it. No text is NULL. Later versions may append to this.
 */
typedef struct tw_reply {
    tw_entity call;
    uint32_t outcome;  /* enum tw_outcome */
    uint32_t status;   /* of an HTTP response, or zero */
    const char *error; /* the cause, unless the call succeeded */

    const char *body; /* followed by a NUL */
    uint64_t body_size;
    const char *idempotency_key; /* give it to a retry, so that the backend can tell it is one */

    const tw_row *const *rows;
    uint32_t row_count;
    uint32_t conflict; /* nonzero if it failed only because a condition did not hold */
} tw_reply;

/* ---- JSON ---- */

/* The struct as an object of its described fields. Its description need not be one of the game's.
 * The text lasts until the next call of this function or of tw_json_read. */
TW_API const char *tw_json_write(tw_world *world, const tw_component *description,
                                 const void *data);

/* Overwrites the fields that the object has, skips its other keys, and returns NULL. If the text is
 * not JSON or a value does not fit, it changes nothing and returns the cause, which is no error of
 * the world's. */
TW_API const char *tw_json_read(tw_world *world, const char *json, const tw_component *description,
                                void *data);

/* ---- HTTP ---- */

/* A list of texts with its final NULL: TW_TEXTS("Accept-Language", "fr") */
#define TW_TEXTS(...) TW_ARRAY_(tw_text_, __VA_ARGS__, NULL)
typedef const char *tw_text_;

typedef struct tw_http_request {
    /* Each {} in its path or query takes the next of `arguments`, escaped. */
    const char *url;
    const char *const *arguments; /* TW_TEXTS */

    const char *method;          /* by default POST if there is a body, and otherwise GET */
    const char *body;            /* sent as JSON, unless a header gives its Content-Type */
    const char *const *headers;  /* TW_TEXTS: a name, its value, the next name... */
    const char *idempotency_key; /* up to TW_MAX_NAME bytes; by default a new one */
    double timeout_seconds;      /* up to 60; 10 by default */
} tw_http_request;

/* tw_http(world, .url = "https://example.com/bans/{}", .arguments = TW_TEXTS(who->id)) */
#define tw_http(world, ...) \
    tw_http_sized(world, TW_VALUE_(tw_http_request, __VA_ARGS__), sizeof(tw_http_request))

/* Starts a call. A status from 200 to 299 succeeds, and one from 500 up is TW_OUTCOME_UNKNOWN. */
TW_API tw_entity tw_http_sized(tw_world *world, const tw_http_request *request, size_t size);

/* ---- The store ---- */

enum tw_store_action {
    /* Each of these gives one row: its key as the step left it. */
    TW_STORE_GET,
    TW_STORE_PUT, /* sets the value, and keeps any score */
    TW_STORE_DELETE,
    TW_STORE_SET_SCORE,
    TW_STORE_ADD_SCORE,
    TW_STORE_BEST_SCORE, /* changes nothing if the key's score is as high already */

    /* Each of these gives a page of rows, which is empty only past the end. */
    TW_STORE_LIST, /* in the order of their keys, from the first after `key`; without ranks */
    TW_STORE_TOP   /* those with scores, in the order of their ranks, from `first_rank` */
};

typedef struct tw_store_step {
    uint64_t action; /* enum tw_store_action */
    const char *collection;
    const char *key;
    const char *value;   /* JSON; optional with a score */
    uint64_t if_version; /* unless zero, the step needs the key to have it; may be TW_ABSENT */
    int64_t score;
    uint64_t first_rank; /* 1 by default */
    uint64_t limit;      /* of the rows in a page; 100 by default */
} tw_store_step;

/* tw_store(world, .action = TW_STORE_PUT, .collection = "gold", .key = who->id, .value = "5") */
#define tw_store(world, ...) \
    tw_store_sized(world, TW_VALUE_(tw_store_step, __VA_ARGS__), 1, sizeof(tw_store_step))

#define tw_store_transaction(world, steps, count) \
    tw_store_sized(world, steps, count, sizeof(tw_store_step))

/* Starts a call that takes all of the steps in order, or none. A write is on the disk before its
 * reply comes, and a session's calls take effect in the order in which it made them. After a
 * conflict, the reply's only row is the key whose version was not as the step needed. */
TW_API tw_entity tw_store_sized(tw_world *world, const tw_store_step *steps, uint32_t count,
                                size_t size);

/* ---- Other sessions ---- */

typedef struct tw_new_session {
    const char *name;            /* by default a new one, which nobody can guess */
    const char *const *settings; /* TW_TEXTS("key=value") */
} tw_new_session;

#define tw_session_create(world, ...) \
    tw_session_create_sized(world, TW_VALUE_(tw_new_session, __VA_ARGS__), sizeof(tw_new_session))

/* Starts a call, which succeeds once the session is running, with its name as the reply's `body`. A
 * session of that name that is running already is left as it is, and a saved one is restored. */
TW_API tw_entity tw_session_create_sized(tw_world *world, const tw_new_session *wanted,
                                         size_t size);

/* It lasts for the callback that receives it. Later versions may append to this. */
typedef struct tw_message {
    const tw_component *kind; /* one of the game's `messages` */
    const void *data;         /* checked against the fields' ranges */
    const char *sender;       /* a session's name, or empty if it is from the backend */
    const char *topic;        /* or empty if it was sent to this session alone */
} tw_message;

/* Its data if it is a T, and otherwise NULL. */
#define tw_message_as(message, T) \
    ((message)->kind == &T##_component ? (const T *)(message)->data : NULL)

/* tw_send_session(world, "lobby", Result, .score = 12) */
#define tw_send_session(world, session, T, ...) \
    tw_message_send(world, session, &T##_component, TW_VALUE_(T, __VA_ARGS__))
#define tw_publish(world, topic, T, ...) \
    tw_message_publish(world, topic, &T##_component, TW_VALUE_(T, __VA_ARGS__))

/* Each starts a call: to one running session, and to all that have subscribed to the topic, this
 * one included. It succeeds once the message is queued for their next ticks. */
TW_API tw_entity tw_message_send(tw_world *world, const char *session, const tw_component *kind,
                                 const void *data);
TW_API tw_entity tw_message_publish(tw_world *world, const char *topic, const tw_component *kind,
                                    const void *data);

/* Subscriptions are not saved, so make them in `setup`, or again in `restore`. */
TW_API bool tw_topic_subscribe(tw_world *world, const char *topic);
TW_API bool tw_topic_unsubscribe(tw_world *world, const char *topic);

/* ---- The directory ---- */

/* Lists this session under a label, a JSON object of up to 1,023 bytes, which any client can read.
 * NULL unlists it. A reload keeps the label and a save does not, so set it in `setup`, or again in
 * `restore`. */
TW_API bool tw_session_label(tw_world *world, const char *json);

/* Starts a call with a request in JSON, as a client's `find` has it: {"code": "K7QM2X"}. The reply
 * has a row for each session, with its name as the key and its entry as the value. Except for a
 * list, that name is also the `body`. Despawn the call of a `match` to leave the queue. */
TW_API tw_entity tw_find(tw_world *world, const char *json);

#ifdef __cplusplus
}
#endif

#endif
