/* libmicrohttpd on the loop. A connection is suspended while its call is under way. */
#include "server/admin/access.h"
#include "server/admin/routes.h"

#include <errno.h>
#include <microhttpd.h>
#include <string.h>
#include <unistd.h>

enum { IDLE_TIMEOUT_S = 10, MAX_DISCARDED_BYTES = 16 << 20 };

struct admin {
    uv_loop_t *loop;
    admin_config config;
    session_manager *sessions;
    uint16_t port;
    struct MHD_Daemon *http;
    uv_poll_t readable;
    uv_timer_t timer;
    bool closing;
};

typedef struct exchange {
    call call; /* first, so that one leads to the other */
    admin *server;
    struct MHD_Connection *connection;
    ARRAY(char) body;
    size_t received;
    bool suspended, answered;
} exchange;

/* Driving the library. */

static void on_timer(uv_timer_t *timer);

static bool is_full(admin *self)
{
    return MHD_get_daemon_info(self->http, MHD_DAEMON_INFO_CURRENT_CONNECTIONS)->num_connections >=
           ADMIN_MAX_CONNECTIONS;
}

static void serve(admin *self)
{
    bool was_full = is_full(self);
    MHD_run(self->http);
    /* A full library stops listening, and only a run that begins with room starts it again. */
    if (was_full && !is_full(self))
        MHD_run(self->http);
    /* Never at once: a timer that restarts itself with no wait starves the loop. */
    MHD_UNSIGNED_LONG_LONG wait_ms;
    if (MHD_get_timeout(self->http, &wait_ms) == MHD_YES)
        uv_timer_start(&self->timer, on_timer, wait_ms ? wait_ms : 1, 0);
}

static void on_timer(uv_timer_t *timer)
{
    serve(timer->data);
}

static void on_readable(uv_poll_t *handle, int status, int events)
{
    (void)status, (void)events;
    serve(handle->data);
}

/* One exchange. */

static void on_answer(call *answered)
{
    exchange *self = (exchange *)answered;
    self->answered = true;
    if (!self->suspended)
        return;
    MHD_resume_connection(self->connection);
    uv_timer_start(&self->server->timer, on_timer, 0, 0);
}

static enum MHD_Result send_answer(const exchange *self)
{
    const call *made = &self->call;
    const char *const headers[][2] = {
        { "Content-Type", made->content_type },
        { "Cache-Control", "no-store" },
        { "X-Content-Type-Options", "nosniff" },
        { "Content-Security-Policy",
          "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'" },
        { "Allow", made->status == HTTP_BAD_METHOD ? made->allow : NULL },
        { "WWW-Authenticate", made->status == HTTP_UNAUTHORIZED ? "Bearer" : NULL },
    };
    struct MHD_Response *response =
        MHD_create_response_from_buffer(made->size, (void *)made->bytes, MHD_RESPMEM_PERSISTENT);
    if (!response)
        return MHD_NO;
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (headers[i][1])
            MHD_add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result queued = MHD_queue_response(self->connection, made->status, response);
    MHD_destroy_response(response);
    return queued;
}

static const char *header(const exchange *self, const char *name)
{
    return MHD_lookup_connection_value(self->connection, MHD_HEADER_KIND, name);
}

static bool route_and_admit(exchange *self, const char *method, const char *path)
{
    const admin_config *config = &self->server->config;
    error refusal;
    if (!config->token && !access_is_local(header(self, "Host"), header(self, "Origin"), &refusal))
        return call_refuse(&self->call, HTTP_FORBIDDEN, "%s", refusal.text);
    if (!routes_match(&self->call, method, path))
        return false;
    return !config->token || self->call.route->is_open ||
           access_has_token(config, header(self, "Authorization")) ||
           call_refuse(&self->call, HTTP_UNAUTHORIZED,
                       "this needs the admin token, as 'Authorization: Bearer TOKEN'");
}

static enum MHD_Result take_parameter(void *context, enum MHD_ValueKind kind, const char *key,
                                      const char *value)
{
    (void)kind;
    call *made = context;
    if (!*key || (!json_object_get(made->arguments, key) &&
                  json_object_set_new(made->arguments, key, json_string(value ? value : "")) == 0))
        return MHD_YES;
    call_set_refusal(made, HTTP_BAD_REQUEST, "'%.64s' is given twice, or is not UTF-8", key);
    return MHD_NO;
}

static bool read_arguments(exchange *self)
{
    call *made = &self->call;
    if (self->received > ADMIN_MAX_BODY)
        return call_refuse(made, HTTP_TOO_LARGE, "a body is at most %d bytes", ADMIN_MAX_BODY);

    bool is_get = strcmp(made->route->method, "GET") == 0;
    if (!is_get && MHD_get_connection_values(self->connection, MHD_GET_ARGUMENT_KIND, NULL, NULL))
        return call_refuse(made, HTTP_BAD_REQUEST, "a %s takes its arguments as a JSON body",
                           made->route->method);
    if (is_get || !self->body.count) {
        made->arguments = json_object();
        MHD_get_connection_values(self->connection, MHD_GET_ARGUMENT_KIND, take_parameter, made);
        return !made->status;
    }
    json_error_t fault;
    made->arguments =
        json_loadb(self->body.items, self->body.count, JSON_REJECT_DUPLICATES, &fault);
    if (!made->arguments)
        return call_refuse(made, HTTP_BAD_REQUEST, "the body is not JSON: line %d: %s", fault.line,
                           fault.text);
    return json_is_object(made->arguments) ||
           call_refuse(made, HTTP_BAD_REQUEST, "the body must be a JSON object");
}

/* A body that is too long is read and dropped, up to a point, so that its sender hears why. */
static bool take_upload(exchange *self, const char *data, size_t size)
{
    self->received += size;
    if (self->received > ADMIN_MAX_BODY)
        return self->received <= MAX_DISCARDED_BYTES;
    if (!array_reserve(&self->body, self->received))
        return false;
    memcpy(self->body.items + self->body.count, data, size);
    self->body.count += (uint32_t)size;
    return true;
}

static exchange *exchange_create(admin *server, struct MHD_Connection *connection)
{
    exchange *self = server->closing ? NULL : calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->server = server;
    self->connection = connection;
    self->call.sessions = server->sessions;
    self->call.work.loop = server->loop;
    self->call.on_answer = on_answer;
    return self;
}

static bool claims_too_much(exchange *self)
{
    const char *length = header(self, "Content-Length");
    return length && strtoull(length, NULL, 10) > ADMIN_MAX_BODY &&
           (header(self, "Expect") || strtoull(length, NULL, 10) > MAX_DISCARDED_BYTES);
}

/* Called for the headers, for each part of the body, at the body's end and after a resumption. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **slot)
{
    (void)version;
    exchange *self = *slot;
    if (!self) {
        *slot = self = exchange_create(context, connection);
        if (!self || !claims_too_much(self))
            return self ? MHD_YES : MHD_NO;
        self->received = SIZE_MAX;
    } else if (*upload_size) {
        bool taken = take_upload(self, upload, *upload_size);
        *upload_size = 0;
        return taken ? MHD_YES : MHD_NO;
    }
    if (self->answered)
        return send_answer(self);
    if (self->server->closing)
        return MHD_NO;

    if (route_and_admit(self, method, path) && read_arguments(self) &&
        routes_check_keys(&self->call))
        call_run(&self->call);
    else
        call_finish_now(&self->call);
    if (self->answered)
        return send_answer(self);
    self->suspended = true;
    MHD_suspend_connection(connection);
    return MHD_YES;
}

static void on_completed(void *context, struct MHD_Connection *connection, void **slot,
                         enum MHD_RequestTerminationCode code)
{
    (void)context, (void)connection, (void)code;
    exchange *self = *slot;
    if (!self)
        return;
    call_free(&self->call);
    array_free(&self->body);
    free(self);
}

/* The port. */

bool admin_check(const admin_config *config, error *problem)
{
    struct sockaddr_in address;
    return access_resolve(config, &address, problem);
}

static bool bind_to(int descriptor, struct sockaddr_in address)
{
    return bind(descriptor, (struct sockaddr *)&address, sizeof address) == 0;
}

/* Our own socket, since the library would not say why it failed. Returns it, or -1. */
static int listen_on(admin *self, error *problem)
{
    struct sockaddr_in address;
    if (!access_resolve(&self->config, &address, problem))
        return -1;
    struct sockaddr_in any_port = { .sin_family = AF_INET, .sin_addr = address.sin_addr };
    int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor >= 0 &&
        setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) == 0 &&
        (bind_to(descriptor, address) ||
         (self->config.may_move && bind_to(descriptor, any_port))) &&
        listen(descriptor, ADMIN_MAX_CONNECTIONS) == 0 &&
        getsockname(descriptor, (struct sockaddr *)&address, &(socklen_t){ sizeof address }) == 0) {
        self->port = ntohs(address.sin_port);
        return descriptor;
    }
    error_set(problem, "cannot open the admin port %.100s:%u: %s", self->config.listen.host,
              self->config.listen.port, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

static bool start_library(admin *self, error *problem)
{
    int descriptor = listen_on(self, problem);
    if (descriptor < 0)
        return false;
    self->http = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, self,
        MHD_OPTION_LISTEN_SOCKET, descriptor, MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)ADMIN_MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)IDLE_TIMEOUT_S, MHD_OPTION_END);
    if (!self->http)
        return error_fail(problem, "cannot start the admin port's server");

    int events = MHD_get_daemon_info(self->http, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    int failure = uv_poll_init(self->loop, &self->readable, events);
    if (failure)
        MHD_stop_daemon(self->http);
    return !failure || error_fail(problem, "cannot poll the admin port: %s", uv_strerror(failure));
}

admin *admin_open(uv_loop_t *loop, const admin_config *config, session_manager *sessions,
                  error *problem)
{
    admin *self = malloc(sizeof *self);
    if (!self) {
        error_set(problem, "out of memory");
        return NULL;
    }
    *self = (admin){ .loop = loop, .config = *config, .sessions = sessions };
    if (!start_library(self, problem)) {
        free(self);
        return NULL;
    }
    uv_timer_init(loop, &self->timer);
    self->timer.data = self->readable.data = self;
    uv_poll_start(&self->readable, UV_READABLE, on_readable);
    uv_unref((uv_handle_t *)&self->readable);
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
    /* A call that is under way keeps the loop alive, so by now each has its answer. */
    self->closing = true;
    MHD_run(self->http);
    MHD_run(self->http);
    uv_close((uv_handle_t *)&self->readable, NULL);
    uv_close((uv_handle_t *)&self->timer, NULL);
    uv_run(self->loop, UV_RUN_DEFAULT);
    MHD_stop_daemon(self->http);
    free(self);
}
