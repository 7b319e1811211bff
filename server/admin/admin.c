/* The HTTP server: libmicrohttpd, driven by the libuv loop. It turns each request into a call, and
 * suspends the connection until the call has a response. */
#include "server/admin/access.h"
#include "server/admin/routes.h"
#include "server/rules/rules_file.h"

#include <assert.h>
#include <errno.h>
#include <microhttpd.h>
#include <string.h>
#include <unistd.h>

enum { IDLE_TIMEOUT_S = 10, MAX_DISCARDED_BYTES = 16 << 20 };

#define POLICY "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
#define POLICY_WITH_BLOCKLY POLICY "; style-src 'self' 'unsafe-inline'"

struct admin {
    uv_loop_t *loop;
    admin_config config;
    session_manager *sessions;
    uint16_t port;
    struct MHD_Daemon *http;
    uv_poll_t poll;
    uv_timer_t timer;
    bool closing;
};

typedef struct http_request {
    api_call call; /* first, so that a pointer to it is also a pointer to the request */
    admin *server;
    struct MHD_Connection *connection;
    ARRAY(char) body;
    size_t received_bytes, max_body;
    bool suspended, has_response;
} http_request;

/* Driving libmicrohttpd. */

static bool is_full(admin *self)
{
    return MHD_get_daemon_info(self->http, MHD_DAEMON_INFO_CURRENT_CONNECTIONS)->num_connections >=
           ADMIN_MAX_CONNECTIONS;
}

/* Runs when a socket is ready, and when libmicrohttpd asked to be woken. */
static void serve(uv_timer_t *timer)
{
    admin *self = timer->data;
    bool was_full = is_full(self);
    MHD_run(self->http);
    /* At its connection limit it stops listening, until a run starts below the limit. */
    if (was_full && !is_full(self))
        MHD_run(self->http);
    /* Wait at least 1 ms: a timer that restarts itself with no delay starves the loop. */
    MHD_UNSIGNED_LONG_LONG wait_ms;
    if (MHD_get_timeout(self->http, &wait_ms) == MHD_YES)
        uv_timer_start(&self->timer, serve, wait_ms ? wait_ms : 1, 0);
}

static void on_readable(uv_poll_t *handle, int status, int events)
{
    (void)status, (void)events;
    serve(&((admin *)handle->data)->timer);
}

/* Handling one request. */

static void on_response(api_call *finished)
{
    http_request *self = (http_request *)finished;
    assert(!self->has_response && finished->content_type);
    self->has_response = true;
    if (!self->suspended)
        return;
    MHD_resume_connection(self->connection);
    uv_timer_start(&self->server->timer, serve, 0, 0);
}

static enum MHD_Result send_response(const http_request *self)
{
    const api_call *call = &self->call;
    const char *const headers[][2] = {
        { "Content-Type", call->content_type },
        { "Cache-Control", "no-store" },
        { "X-Content-Type-Options", "nosniff" },
        { "Content-Security-Policy", rules_exist(call->sessions) ? POLICY_WITH_BLOCKLY : POLICY },
        { "Allow", call->status == HTTP_METHOD_NOT_ALLOWED ? call->allow : NULL },
        { "WWW-Authenticate", call->status == HTTP_UNAUTHORIZED ? "Bearer" : NULL },
    };
    struct MHD_Response *response =
        MHD_create_response_from_buffer(call->size, (void *)call->bytes, MHD_RESPMEM_PERSISTENT);
    if (!response)
        return MHD_NO;
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (headers[i][1])
            MHD_add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result queued = MHD_queue_response(self->connection, call->status, response);
    MHD_destroy_response(response);
    return queued;
}

static const char *header(const http_request *self, const char *name)
{
    return MHD_lookup_connection_value(self->connection, MHD_HEADER_KIND, name);
}

static bool route_and_authorize(http_request *self, const char *method, const char *path)
{
    const admin_config *config = &self->server->config;
    error refusal;
    if (!config->token && !access_is_local(header(self, "Host"), header(self, "Origin"), &refusal))
        return api_refuse(&self->call, HTTP_FORBIDDEN, "%s", refusal.text);
    if (!routes_match(&self->call, method, path))
        return false;
    const char *authorization = header(self, "Authorization");
    return !config->token || self->call.route->is_public ||
           access_has_token(config, authorization) ||
           (self->call.route->allows_backend && access_has_backend_token(config, authorization)) ||
           api_refuse(&self->call, HTTP_UNAUTHORIZED,
                      "this needs the admin token, as 'Authorization: Bearer TOKEN'");
}

static enum MHD_Result add_query_argument(void *context, enum MHD_ValueKind kind, const char *key,
                                          const char *value)
{
    (void)kind;
    api_call *call = context;
    if (!*key || (!json_object_get(call->arguments, key) &&
                  json_object_set_new(call->arguments, key, json_string(value ? value : "")) == 0))
        return MHD_YES;
    api_set_refusal(call, HTTP_BAD_REQUEST, "'%.64s' is given twice, or is not UTF-8", key);
    return MHD_NO;
}

static bool read_arguments(http_request *self)
{
    api_call *call = &self->call;
    if (self->received_bytes > self->max_body)
        return api_refuse(call, HTTP_TOO_LARGE, "a body is at most %zu bytes", self->max_body);

    bool is_get = strcmp(call->route->method, "GET") == 0;
    if (!is_get && MHD_get_connection_values(self->connection, MHD_GET_ARGUMENT_KIND, NULL, NULL))
        return api_refuse(call, HTTP_BAD_REQUEST, "a %s takes its arguments as a JSON body",
                          call->route->method);
    if (is_get || !self->body.count) {
        call->arguments = json_object();
        MHD_get_connection_values(self->connection, MHD_GET_ARGUMENT_KIND, add_query_argument,
                                  call);
        return !call->status;
    }
    json_error_t parse_error;
    call->arguments =
        json_loadb(self->body.items, self->body.count, JSON_REJECT_DUPLICATES, &parse_error);
    if (!call->arguments)
        return api_refuse(call, HTTP_BAD_REQUEST, "the body is not JSON: line %d: %s",
                          parse_error.line, parse_error.text);
    return json_is_object(call->arguments) ||
           api_refuse(call, HTTP_BAD_REQUEST, "the body must be a JSON object");
}

/* An oversized body is read and discarded, up to a limit, so that its sender receives the error. */
static bool append_body(http_request *self, const char *data, size_t size)
{
    self->received_bytes += size;
    if (self->received_bytes > self->max_body)
        return self->received_bytes <= MAX_DISCARDED_BYTES;
    if (!array_reserve(&self->body, self->received_bytes))
        return false;
    memcpy(self->body.items + self->body.count, data, size);
    self->body.count += (uint32_t)size;
    return true;
}

static http_request *request_create(admin *server, struct MHD_Connection *connection,
                                    const char *path)
{
    bool has_rules =
        strncmp(path, "/v1/rules", strlen("/v1/rules")) == 0 && rules_exist(server->sessions);
    http_request *self = server->closing ? NULL : malloc(sizeof *self);
    if (self)
        *self = (http_request){
            .call = { .sessions = server->sessions,
                      .may_edit_rules = server->config.edits_rules,
                      .work.loop = server->loop,
                      .on_response = on_response },
            .server = server,
            .connection = connection,
            .max_body = has_rules ? RULES_MAX_BYTES : ADMIN_MAX_BODY,
        };
    return self;
}

/* Whether to refuse an oversized body without reading it. */
static bool must_refuse_early(http_request *self)
{
    const char *length = header(self, "Content-Length");
    return length && strtoull(length, NULL, 10) > self->max_body &&
           (header(self, "Expect") || strtoull(length, NULL, 10) > MAX_DISCARDED_BYTES);
}

/* Called for the headers, for each part of the body, at the end of the body, and on resuming. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **request_context)
{
    (void)version;
    http_request *self = *request_context;
    if (!self) {
        *request_context = self = request_create(context, connection, path);
        if (!self || !must_refuse_early(self))
            return self ? MHD_YES : MHD_NO;
        self->received_bytes = SIZE_MAX;
    } else if (*upload_size) {
        bool accepted = append_body(self, upload, *upload_size);
        *upload_size = 0;
        return accepted ? MHD_YES : MHD_NO;
    }
    if (self->has_response)
        return send_response(self);
    if (self->server->closing)
        return MHD_NO;

    if (route_and_authorize(self, method, path) && read_arguments(self) &&
        routes_check_keys(&self->call))
        api_run(&self->call);
    else
        api_respond(&self->call);
    if (self->has_response)
        return send_response(self);
    self->suspended = true;
    MHD_suspend_connection(connection);
    return MHD_YES;
}

static void on_completed(void *context, struct MHD_Connection *connection, void **request_context,
                         enum MHD_RequestTerminationCode code)
{
    (void)context, (void)connection, (void)code;
    http_request *self = *request_context;
    if (!self)
        return;
    assert(self->has_response || !self->suspended); /* no other thread still uses the call */
    api_free(&self->call);
    array_free(&self->body);
    free(self);
}

/* Opening and closing the port. */

bool admin_check(const admin_config *config, error *problem)
{
    net_address address;
    return access_resolve(config, &address, problem);
}

/* Returns the socket, or -1. libmicrohttpd could create it, but would not say why that failed. */
static int listen_on(admin *self, error *problem)
{
    net_address address;
    if (!access_resolve(&self->config, &address, problem))
        return -1;
    int listener = socket_open_bound(&address, SOCK_STREAM);
    if (listener < 0 && self->config.any_port_if_taken) {
        address.port = 0;
        listener = socket_open_bound(&address, SOCK_STREAM);
    }
    if (listener >= 0 && listen(listener, ADMIN_MAX_CONNECTIONS) == 0) {
        self->port = address.port;
        return listener;
    }
    error_set(problem, "cannot open the admin port %.100s:%u: %s", self->config.listen.host,
              self->config.listen.port, strerror(errno));
    if (listener >= 0)
        close(listener);
    return -1;
}

static bool start_server(admin *self, error *problem)
{
    int listener = listen_on(self, problem);
    if (listener < 0)
        return false;
    self->http = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, self,
        MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)ADMIN_MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)IDLE_TIMEOUT_S, MHD_OPTION_END);
    if (!self->http)
        return error_fail(problem, "cannot start the admin port's server");

    int epoll_fd = MHD_get_daemon_info(self->http, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    int failure = uv_poll_init(self->loop, &self->poll, epoll_fd);
    if (failure)
        MHD_stop_daemon(self->http);
    return !failure || error_fail(problem, "cannot poll the admin port: %s", uv_strerror(failure));
}

admin *admin_open(uv_loop_t *loop, const admin_config *config, session_manager *sessions,
                  error *problem)
{
    admin *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    *self = (admin){ .loop = loop, .config = *config, .sessions = sessions };
    if (!start_server(self, problem)) {
        free(self);
        return NULL;
    }
    uv_timer_init(loop, &self->timer);
    self->timer.data = self->poll.data = self;
    uv_poll_start(&self->poll, UV_READABLE, on_readable);
    uv_unref((uv_handle_t *)&self->poll);
    uv_unref((uv_handle_t *)&self->timer);
    return self;
}

uint16_t admin_port(const admin *self)
{
    return self->port;
}

void admin_close(admin *self)
{
    if (!self)
        return;
    /* A call in progress keeps the loop alive, so by now every call has its response. */
    self->closing = true;
    MHD_run(self->http);
    MHD_run(self->http);
    uv_close((uv_handle_t *)&self->poll, NULL);
    uv_close((uv_handle_t *)&self->timer, NULL);
    uv_run(self->loop, UV_RUN_DEFAULT);
    MHD_stop_daemon(self->http);
    free(self);
}
