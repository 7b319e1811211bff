/* Requests to the admin port of a host in this process, over loopback. Each response must be HTTP,
 * must not be an internal error, and must be valid JSON if its content type says so.
 * The host also gets notices, as from the other daemons of a fleet. */
#include "server/admin/admin.h"
#include "common/cli/log.h"
#include "tests/fuzz/notices.h"

#include <errno.h>
#include <jansson.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* A request is "METHOD PATH", and then maybe a line end and a body. */
enum { REQUEST, HEADERS, NOTICE, BATCH, VERBS };

/* The client disconnects after the timeout, which a step of many ticks can reach. */
enum { TIMEOUT_MS = 250, MAX_REQUESTS = 12 };

typedef struct http_client {
    uv_loop_t loop;
    uint16_t port;
    router notices;
    char headers[512]; /* for the requests that follow */
    uint32_t requests;
    bool done;
    char response[1 << 20];
    size_t size;
} http_client;

static int connect_to_admin(const http_client *self)
{
    struct sockaddr_in address;
    uv_ip4_addr("127.0.0.1", self->port, &address);
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    /* Ends with a reset, or every port would be left in TIME_WAIT. */
    setsockopt(connection, SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 }, sizeof(struct linger));
    REQUIRE(connect(connection, (struct sockaddr *)&address, sizeof address) == 0 ||
            errno == EINTR);
    return connection;
}

static void on_readable(uv_poll_t *handle, int status, int events)
{
    (void)status, (void)events;
    http_client *self = handle->data;
    uv_os_fd_t connection;
    uv_fileno((uv_handle_t *)handle, &connection);
    ssize_t size =
        read(connection, self->response + self->size, sizeof self->response - 1 - self->size);
    self->size += size > 0 ? (size_t)size : 0;
    self->done = size <= 0;
}

static void on_timeout(uv_timer_t *timer)
{
    http_client *self = timer->data;
    self->done = true;
    self->size = 0;
    uv_stop(timer->loop);
}

static void await_response(http_client *self, int connection)
{
    uv_poll_t readable = { .data = self };
    uv_timer_t timeout = { .data = self };
    uv_poll_init(&self->loop, &readable, connection);
    uv_poll_start(&readable, UV_READABLE, on_readable);
    uv_timer_init(&self->loop, &timeout);
    uv_timer_start(&timeout, on_timeout, TIMEOUT_MS, 0);
    for (self->done = false, self->size = 0; !self->done;)
        uv_run(&self->loop, UV_RUN_ONCE);
    uv_close((uv_handle_t *)&readable, NULL);
    uv_close((uv_handle_t *)&timeout, NULL);
    uv_run(&self->loop, UV_RUN_NOWAIT);
    self->response[self->size] = '\0';
}

/* Returns whether the request succeeded. */
static bool check_response(const char *response)
{
    const char *body = strstr(response, "\r\n\r\n"), *type = strstr(response, "application/json");
    REQUIRE(strncmp(response, "HTTP/1.", 7) == 0 && body);
    if (type && type < body && body[4]) {
        REQUIRE(strncmp(response + 9, "500", 3) != 0);
        json_t *parsed = json_loads(body, JSON_DISABLE_EOF_CHECK, NULL);
        REQUIRE(parsed);
        json_decref(parsed);
    }
    return response[9] == '2';
}

static void execute(void *context, const command *next)
{
    http_client *self = context;
    if (next->verb == HEADERS)
        snprintf(self->headers, sizeof self->headers, "%.500s\r\n", next->text);
    else if (next->verb == NOTICE)
        remote_calls_on_notice(&self->notices, next->text);
    else if (next->verb == BATCH)
        notices_send_batch(&self->notices, next);
    if (next->verb != REQUEST || self->requests++ >= MAX_REQUESTS)
        return;
    int first_line = (int)strcspn(next->text, "\n");
    const char *body = next->text + first_line + (next->text[first_line] != '\0');
    int connection = connect_to_admin(self);
    dprintf(connection, "%.*s HTTP/1.0\r\nContent-Length: %zu\r\n%s\r\n%s", first_line, next->text,
            strlen(body), self->headers, body);
    await_response(self, connection);
    close(connection);
    target_accepted += !self->size || check_response(self->response);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const no_settings[] = { NULL };
    static const manager_config config = { .game = "fuzzed",
                                           .settings = no_settings,
                                           .listen.host = "127.0.0.1",
                                           .port = { .max_clients = 1 },
                                           .program = TICKWIRED,
                                           .dry_run_timeout_s = 60,
                                           .workers = 1,
                                           .max_sessions = 4,
                                           .max_entities = 16,
                                           .empty_timeout_s = 60,
                                           .stuck_timeout_s = 60,
                                           .drain_timeout_s = 60 };
    static http_client self;
    self.headers[0] = '\0';
    self.requests = 0;
    signal(SIGPIPE, SIG_IGN);
    log_set_level(LOG_ERROR);

    error problem;
    REQUIRE(uv_loop_init(&self.loop) == 0);
    session_manager *sessions = manager_open(&self.loop, &config, &problem);
    if (!sessions || !manager_start(sessions, &problem)) {
        log_error("%s", problem.text);
        abort();
    }
    admin *port =
        admin_open(&self.loop, &(admin_config){ .listen.host = "127.0.0.1" }, sessions, &problem);
    REQUIRE(port);
    self.port = admin_port(port);
    notices_open(&self.notices, sessions);
    script_run(data, size, VERBS, execute, &self);
    notices_close(&self.notices);

    manager_close(sessions, "the input has ended");
    uv_run(&self.loop, UV_RUN_DEFAULT);
    admin_close(port);
    manager_free(sessions);
    REQUIRE(uv_loop_close(&self.loop) == 0);
    return 0;
}

#define SESSION " /v1/sessions/default"
#define LEADER "4294967296"

void target_make_seeds(seed_sink *emit)
{
    static const char *const seeds[][4] = {
        { "GET /healthz", "GET /readyz", "HEAD /", "GET /metrics" },
        { "GET /v1/status", "POST /v1/drain\n{\"timeout_s\":1.5}" },
        { "POST /v1/sessions\n{\"name\":\"lobby\",\"kept\":true,\"settings\":{\"acts\":\"3\"}}",
          "GET /v1/sessions", "DELETE /v1/sessions/lobby" },
        { "POST" SESSION "/pause", "POST" SESSION "/step\n{\"ticks\":1}",
          "POST" SESSION "/resume" },
        { "GET" SESSION "/players", "POST" SESSION "/kick\n{\"player\":\"ann\",\"reason\":\"no\"}",
          "POST" SESSION "/save" },
        { "POST" SESSION "/events\n{\"name\":\"Shout\",\"value\":{\"words\":\"hi\",\"mood\":-2,"
          "\"volume\":0.5,\"at\":\"" LEADER "\",\"from\":{\"1\":{\"x\":2}},\"twice\":true}}" },
        { "GET" SESSION "/schema", "GET" SESSION "/tables?cursor=0&limit=3",
          "GET" SESSION "/profile" },
        { "GET" SESSION "/map?min_x=-9&min_y=-9&max_x=9&max_y=9&axes=xy&limit=1&cells=4",
          "GET" SESSION "/map?axes=xz", "GET" SESSION "/map?player=" LEADER },
        { "GET" SESSION "/entities?with=Act,Spot&without=Lit&values=true&cursor=0&limit=2",
          "GET" SESSION "/entities?name=star", "GET" SESSION "/entities?parent=" LEADER },
        { "POST" SESSION "/entities\n{\"name\":\"cub\",\"parent\":\"" LEADER "\",\"components\":{"
          "\"Lit\":{},\"Spot\":{\"x\":1e3,\"y\":\"-Infinity\"},\"tw_owner\":{\"player\":\"" LEADER
          "\"},\"tw_visibility\":{\"scope\":1,\"importance\":2}}}",
          "GET" SESSION "/map", "POST /v1/reload" },
        { "PATCH" SESSION "/entities/" LEADER "\n{\"components\":{\"Spot\":null,\"Act\":{"
          "\"debt\":\"-5\",\"fans\":7,\"bowing\":true,\"pose\":{\"x\":1,\"y\":0,\"z\":0,\"w\":1},"
          "\"title\":\"clown\",\"balls\":[1,2,3],\"partner\":null,\"weight\":0.1}}}",
          "GET" SESSION "/entities/" LEADER },
        { "DELETE" SESSION "/entities/" LEADER },
        { "POST" SESSION "/messages\n{\"name\":\"Route\",\"value\":{\"legs\":[{\"tolls\":[1]}]}}",
          "GET /v1/calls", "GET" SESSION "/wire-schema", "GET" SESSION "/recording" },
        { "PUT /v1/store/value?collection=a&key=b\n{\"value\":{\"c\":[1]},\"score\":2}",
          "GET /v1/store/values?collection=a&limit=1", "GET /v1/store/ranks?collection=a&cursor=1",
          "DELETE /v1/store/value?collection=a&key=b&if_version=2" },
        { "GET /v1/store?limit=1", "GET /v1/store/character?id=ann",
          "GET /v1/directory?filter=%7B%22a%22:1%7D" },
        { "GET" SESSION "/retained?cursor=0&limit=2&entity=" LEADER,
          "DELETE" SESSION "/retained\n{\"name\":\"Spot.z\"}" },
    };
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        script seed = { 0 };
        if (i == 0)
            script_add_text(&seed, HEADERS, "Host: localhost:80\r\nOrigin: http://localhost:80");
        for (size_t j = 0; j < COUNT_OF(seeds[i]) && seeds[i][j]; j++)
            script_add_text(&seed, REQUEST, seeds[i][j]);
        script_emit(&seed, emit);
    }

    script seed = { 0 };
    script_add_text(&seed, NOTICE, "0 6 AgEB");
    script_add_text(&seed, NOTICE, "3 6 AQAA");
    notices_add_batches(&seed, BATCH);
    script_add_text(&seed, REQUEST, "POST /v1/sessions/cave/step\n{}");
    script_emit(&seed, emit);
}
