/* One request to the admin port, from its route to its answer. It knows nothing of connections.
 *
 * The loop thread carries the players' packets, and a worker has a tick to be on time for. So a
 * route does on those only what needs them, and its answer is turned into text on libuv's pool. */
#ifndef SERVER_ADMIN_CALL_H
#define SERVER_ADMIN_CALL_H

#include "server/hosting/manager.h"

#include <jansson.h>

typedef struct call call;

enum http_status {
    HTTP_OK = 200,
    HTTP_CREATED = 201,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_BAD_METHOD = 405,
    HTTP_CONFLICT = 409,
    HTTP_TOO_LARGE = 413,
    HTTP_FAILED = 500,
    HTTP_UNAVAILABLE = 503,
};

/* How many entity indices a visit looks at before it lets a tick have its turn. */
enum { CALL_SLICE = 1 << 16 };

typedef struct route {
    const char *method;
    const char *path; /* with {session} and {entity} for what varies */
    const char *keys; /* that the query of a GET or the body of another may have, between spaces */

    /* Each is optional, and is skipped once the call is refused. */
    void (*begin)(call *self,
                  session_host *item); /* on the loop; `item` is the path's session, if any */
    bool (*visit)(call *self, session_host *item); /* as an errand's `run`; a refusal ends it too */
    void (*conclude)(call *self); /* on the loop, when the call's errand has gone well */
    void (*render)(call *self);   /* on libuv's pool */
    bool is_open;                 /* it needs no token */
} route;

struct call {
    session_manager *sessions;
    const route *route;
    char session[TW_MAX_NAME + 1];
    tw_entity entity;
    json_t *arguments; /* an object: the query, all strings, or the body */

    void *state; /* the route's own: see call_state */
    bool awaits;
    host_request host_request;
    unsigned failure_status; /* if the errand fails */

    /* The answer is JSON, unless there is a content type. */
    unsigned status;
    json_t *answer;
    bool has_doubles; /* the answer's numbers need every digit */
    const char *content_type;
    const void *bytes;
    size_t size;
    char *text;     /* freed with the call, if `bytes` need that */
    char allow[32]; /* with HTTP_BAD_METHOD, the methods that would do */

    uv_work_t work; /* its `loop` is set from the start */
    void (*on_answer)(call *self);
};

/* ---- For the server ---- */

/* Runs the route. `on_answer` is called once, maybe before this returns. */
void call_run(call *self);

/* For a call that was refused before it ran. */
void call_finish_now(call *self);
void call_free(call *self);

/* ---- For routes ---- */

void call_set_refusal(call *self, unsigned status, const char *format, ...) PRINTF_LIKE(3);

/* Answers with an error, and is false. */
#define call_refuse(...) (call_set_refusal(__VA_ARGS__), false)
#define call_out_of_memory(self) call_refuse(self, HTTP_FAILED, "out of memory")

/* In `begin`: the answer waits for this errand. */
host_request *call_await(call *self, unsigned failure_status);

/* Zeroed at the first call, and the same ever after. NULL refuses the call. */
void *call_state(call *self, size_t size);

/* Each leaves the value if the argument is absent or null, and refuses the call if it is wrong. */
bool call_text(call *self, const char *key, const char **text);
bool call_flag(call *self, const char *key, bool *flag);
bool call_number(call *self, const char *key, double min, double max, double *number);
bool call_count(call *self, const char *key, uint32_t min, uint32_t max, uint32_t *count);
bool call_entity(call *self, const char *key, tw_entity *entity);

/* Ids travel as strings of digits, since JavaScript would round them. No entity is null. */
bool entity_parse(const char *text, tw_entity *entity);
json_t *entity_to_json(tw_entity entity);

/* As much of it as is UTF-8. NULL gives null. */
json_t *text_to_json(const char *text, size_t capacity);

#endif
