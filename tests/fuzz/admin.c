/* Requests to the admin port of a host in this process, over loopback. Each answer must be HTTP,
 * must not blame the server, and must be JSON if it says so. */
#include "server/admin/admin.h"
#include "common/cli/log.h"
#include "tests/fuzz/script.h"

#include <errno.h>
#include <jansson.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* A request is "METHOD PATH", and then maybe a line end and a body. */
enum { REQUEST, HEADERS, VERBS };

/* After this the caller hangs up, as on a step of many ticks. */
enum { PATIENCE_MS = 250, MAX_REQUESTS = 12 };

typedef struct scene {
    uv_loop_t loop;
    uint16_t port;
    char headers[512]; /* for the requests that follow */
    uint32_t requests;
    bool over;
    char answer[1 << 20];
    size_t size;
} scene;

static int dial(const scene *self)
{
    struct sockaddr_in address;
    uv_ip4_addr("127.0.0.1", self->port, &address);
    int line = socket(AF_INET, SOCK_STREAM, 0);
    /* Ends with a reset, or the ports would all be left waiting. */
    setsockopt(line, SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 }, sizeof(struct linger));
    REQUIRE(connect(line, (struct sockaddr *)&address, sizeof address) == 0 || errno == EINTR);
    return line;
}

static void on_readable(uv_poll_t *handle, int status, int events)
{
    (void)status, (void)events;
    scene *self = handle->data;
    uv_os_fd_t line;
    uv_fileno((uv_handle_t *)handle, &line);
    ssize_t size = read(line, self->answer + self->size, sizeof self->answer - 1 - self->size);
    self->size += size > 0 ? (size_t)size : 0;
    self->over = size <= 0;
}

static void on_patience_lost(uv_timer_t *timer)
{
    scene *self = timer->data;
    self->over = true;
    self->size = 0;
    uv_stop(timer->loop);
}

static void await_answer(scene *self, int line)
{
    uv_poll_t readable = { .data = self };
    uv_timer_t patience = { .data = self };
    uv_poll_init(&self->loop, &readable, line);
    uv_poll_start(&readable, UV_READABLE, on_readable);
    uv_timer_init(&self->loop, &patience);
    uv_timer_start(&patience, on_patience_lost, PATIENCE_MS, 0);
    for (self->over = false, self->size = 0; !self->over;)
        uv_run(&self->loop, UV_RUN_ONCE);
    uv_close((uv_handle_t *)&readable, NULL);
    uv_close((uv_handle_t *)&patience, NULL);
    uv_run(&self->loop, UV_RUN_NOWAIT);
    self->answer[self->size] = '\0';
}

/* Says whether the request was granted. */
static bool check_answer(const char *answer)
{
    const char *body = strstr(answer, "\r\n\r\n"), *type = strstr(answer, "application/json");
    REQUIRE(strncmp(answer, "HTTP/1.", 7) == 0 && body);
    if (type && type < body && body[4]) {
        REQUIRE(strncmp(answer + 9, "500", 3) != 0);
        json_t *parsed = json_loads(body, JSON_DISABLE_EOF_CHECK, NULL);
        REQUIRE(parsed);
        json_decref(parsed);
    }
    return answer[9] == '2';
}

static void perform(void *context, const cue *next)
{
    scene *self = context;
    if (next->verb == HEADERS)
        snprintf(self->headers, sizeof self->headers, "%.500s\r\n", next->text);
    if (next->verb == HEADERS || self->requests++ >= MAX_REQUESTS)
        return;
    int first_line = (int)strcspn(next->text, "\n");
    const char *body = next->text + first_line + (next->text[first_line] != '\0');
    int line = dial(self);
    dprintf(line, "%.*s HTTP/1.0\r\nContent-Length: %zu\r\n%s\r\n%s", first_line, next->text,
            strlen(body), self->headers, body);
    await_answer(self, line);
    close(line);
    target_accepted += !self->size || check_answer(self->answer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const no_settings[] = { NULL };
    static const manager_config config = { .game = "fuzzed",
                                           .settings = no_settings,
                                           .port = { .listen.host = "127.0.0.1", .max_clients = 1 },
                                           .workers = 1,
                                           .max_sessions = 4,
                                           .max_entities = 16,
                                           .empty_timeout_s = 60,
                                           .stuck_timeout_s = 60,
                                           .drain_timeout_s = 60 };
    static scene self;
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
    script_play(data, size, VERBS, perform, &self);

    manager_close(sessions, "the input has ended");
    uv_run(&self.loop, UV_RUN_DEFAULT);
    admin_close(port);
    manager_free(sessions);
    REQUIRE(uv_loop_close(&self.loop) == 0);
    return 0;
}

#define SESSION " /v1/sessions/default"
#define STAR "4294967296"

void target_sow(seed_keeper *keep)
{
    static const char *const seeds[][4] = {
        { "GET /healthz", "GET /readyz", "HEAD /", "GET /metrics" },
        { "GET /v1/status", "POST /v1/drain\n{\"timeout_s\":1.5}" },
        { "POST /v1/sessions\n{\"name\":\"tent\",\"kept\":true,\"settings\":{\"acts\":\"3\"}}",
          "GET /v1/sessions", "DELETE /v1/sessions/tent" },
        { "POST" SESSION "/pause", "POST" SESSION "/step\n{\"ticks\":1}",
          "POST" SESSION "/resume" },
        { "GET" SESSION "/players", "POST" SESSION "/kick\n{\"player\":\"ann\",\"reason\":\"no\"}",
          "POST" SESSION "/save" },
        { "POST" SESSION "/events\n{\"name\":\"Shout\",\"value\":{\"words\":\"hi\",\"mood\":-2,"
          "\"volume\":0.5,\"at\":\"" STAR "\",\"from\":{\"1\":{\"x\":2}},\"twice\":true}}" },
        { "GET" SESSION "/schema", "GET" SESSION "/tables?cursor=0&limit=3",
          "GET" SESSION "/profile" },
        { "GET" SESSION "/map?min_x=-9&min_y=-9&max_x=9&max_y=9&axes=xy&limit=1&cells=4",
          "GET" SESSION "/map?axes=xz", "GET" SESSION "/map?player=" STAR },
        { "GET" SESSION "/entities?with=Act,Spot&without=Lit&values=true&cursor=0&limit=2",
          "GET" SESSION "/entities?name=star", "GET" SESSION "/entities?parent=" STAR },
        { "POST" SESSION "/entities\n{\"name\":\"cub\",\"parent\":\"" STAR "\",\"components\":{"
          "\"Lit\":{},\"Spot\":{\"x\":1e3,\"y\":\"-Infinity\"},\"tw_owner\":{\"player\":\"" STAR
          "\"},\"tw_visibility\":{\"scope\":1,\"importance\":2}}}",
          "GET" SESSION "/map", "POST /v1/reload" },
        { "PATCH" SESSION "/entities/" STAR "\n{\"components\":{\"Spot\":null,\"Act\":{"
          "\"debt\":\"-5\",\"fans\":7,\"bowing\":true,\"pose\":{\"x\":1,\"y\":0,\"z\":0,\"w\":1},"
          "\"title\":\"clown\",\"balls\":[1,2,3],\"partner\":null,\"weight\":0.1}}}",
          "GET" SESSION "/entities/" STAR },
        { "DELETE" SESSION "/entities/" STAR },
    };
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        script seed = { 0 };
        if (i == 0)
            script_add_text(&seed, HEADERS, "Host: localhost:80\r\nOrigin: http://localhost:80");
        for (size_t j = 0; j < COUNT_OF(seeds[i]) && seeds[i][j]; j++)
            script_add_text(&seed, REQUEST, seeds[i][j]);
        script_keep(&seed, keep);
    }
}
