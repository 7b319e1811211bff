/* An API call is one request to the admin API, from its matched route to its response. It does not
 * depend on the HTTP server.
 *
 * The loop thread carries the players' packets, and the workers must run ticks on time. So a route
 * does as little as it can on those threads, and its JSON is serialised on libuv's thread pool. */
#ifndef SERVER_ADMIN_API_CALL_H
#define SERVER_ADMIN_API_CALL_H

#include "server/hosting/manager.h"
#include "server/json/struct_json.h"
#include "server/session/replay/edits.h"

typedef struct api_call api_call;

enum http_status {
    HTTP_OK = 200,
    HTTP_CREATED = 201,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_METHOD_NOT_ALLOWED = 405,
    HTTP_CONFLICT = 409,
    HTTP_PRECONDITION_FAILED = 412,
    HTTP_TOO_LARGE = 413,
    HTTP_INTERNAL_ERROR = 500,
    HTTP_UNAVAILABLE = 503,
};

/* Long world jobs run in slices, with ticks in between. A slice scans this many entity indices. */
enum { API_SLICE_INDICES = 1 << 16 };

typedef struct route {
    const char *method;
    const char *path; /* may contain the placeholders {session} and {entity} */
    const char *keys; /* the allowed arguments, separated by spaces */

    /* The stages, in order. Each is optional, and is skipped once the call is refused. */
    void (*begin)(api_call *self);              /* on the loop thread */
    bool (*job)(api_call *self, session *game); /* on a worker, until it is true or refuses */
    void (*end)(api_call *self);    /* on the loop thread, after the job or the awaited request */
    void (*render)(api_call *self); /* on libuv's thread pool */
    bool is_public;                 /* needs no token */
    bool allows_backend;            /* its token will do */
    bool allows_dormant;            /* the session need not be running */
} route;

struct api_call {
    session_manager *sessions;
    bool may_edit_rules;
    const route *route;
    char session[TW_MAX_NAME + 1];
    tw_entity entity;
    json_t *arguments; /* an object: the body, or the query of a GET with strings as values */

    struct session_runner *runner; /* during the route's `job` */
    void *state;                   /* shared by the route's stages: see api_state */
    host_request request;          /* zero until api_await */
    unsigned failure_status;       /* the status if that request fails */

    /* The response. Its body is `answer`, unless the route sets `content_type` and `bytes`. */
    unsigned status;
    json_t *answer;
    bool has_doubles; /* `answer` needs 17 digits for each number, not a float's 9 */
    const char *content_type;
    const void *bytes;
    size_t size;
    char *text;     /* the allocation behind `bytes`, if any; freed with the call */
    char allow[32]; /* with HTTP_METHOD_NOT_ALLOWED, the methods that the path takes */

    uv_work_t work; /* the server sets its `loop` */
    void (*on_response)(api_call *self);
};

/* ---- For the server ---- */

/* Runs the route. `on_response` is called exactly once, possibly before this returns. */
void api_run(api_call *self);

/* Responds at once. Use it instead of api_run for a call that is already refused. */
void api_respond(api_call *self);
void api_free(api_call *self);

/* ---- For routes ---- */

void api_set_refusal(api_call *self, unsigned status, const char *format, ...) PRINTF_LIKE(3);

/* Sets an error as the response, and evaluates to false. */
#define api_refuse(...) (api_set_refusal(__VA_ARGS__), false)
#define api_out_of_memory(self) api_refuse(self, HTTP_INTERNAL_ERROR, "out of memory")

/* On the loop thread: the host of the session that the path names, or NULL. */
#define api_host(self) manager_find((self)->sessions, (self)->session)

/* In `begin`: returns a request to give to the session manager. The call waits until it is done. */
host_request *api_await(api_call *self, unsigned failure_status);

/* Allocates zeroed memory once, and then returns the same. If it is NULL, the call is refused. */
void *api_state(api_call *self, size_t size);

/* Each reads one argument. If that is absent or null, the output is unchanged. If it is invalid,
 * the call is refused. */
bool argument_text(api_call *self, const char *key, const char **text);
bool argument_flag(api_call *self, const char *key, bool *flag);
bool argument_number(api_call *self, const char *key, double min, double max, double *number);
bool argument_count(api_call *self, const char *key, uint32_t min, uint32_t max, uint32_t *count);
bool argument_entity(api_call *self, const char *key, tw_entity *entity);

/* Entity ids are strings of digits, because JavaScript would round a number. */
bool entity_parse(const char *text, tw_entity *entity);

typedef struct id_text {
    char text[24];
} id_text;

id_text entity_digits(tw_entity entity);

/* Makes the edit, or refuses the call with the reason that it cannot be made. */
bool api_edit(api_call *self, session *game, edit *change);

#endif
