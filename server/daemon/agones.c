#include "server/daemon/agones.h"

#include "common/cli/clock.h"
#include "common/cli/log.h"
#include "protocol/wire/redirect.h"
#include "server/daemon/sidecar.h"

/* A GameServer that has this label drains. A Fleet can give it to those that an update replaces. */
#define DRAIN_LABEL "tickwire-drain"

enum { PERIOD_MS = 500, START_WAIT_S = 60, WARNING_PERIOD_S = 60, SHUTDOWN_ATTEMPTS = 5 };

/* What the loop and the thread tell each other. */
typedef struct shared_state {
    manager_report report;
    bool is_fresh; /* the loop has written the report since the thread last read it */
    bool is_in_fleet, is_allocated, must_drain, is_closing;
} shared_state;

typedef struct counter {
    uint32_t count, capacity;
} counter;

struct agones {
    session_manager *sessions;
    uv_thread_t thread;
    bool has_thread;
    char address[REDIRECT_MAX_ADDRESS + 1];

    /* The thread's own, while it runs. */
    sidecar api;
    enum { STARTING, READY, IN_USE } stage;
    counter sent_players, sent_sessions;
    double next_warning_s;

    uv_mutex_t lock;
    uv_cond_t closing;
    shared_state shared;
};

/* The thread. */

static json_t *ask(agones *self, const char *method, const char *path, const char *body)
{
    error problem;
    json_t *answer = sidecar_call(&self->api, method, path, body, &problem);
    if (!answer && clock_now_seconds() >= self->next_warning_s) {
        self->next_warning_s = clock_now_seconds() + WARNING_PERIOD_S;
        log_warning("Agones's sidecar failed: %s", problem.text);
    }
    return answer;
}

static bool tell(agones *self, const char *method, const char *path, const char *body)
{
    json_t *answer = ask(self, method, path, body);
    bool is_done = answer;
    json_decref(answer);
    return is_done;
}

/* Agones refuses a count above the capacity. */
static void send_counter(agones *self, const char *path, counter *sent, uint32_t count,
                         uint32_t capacity)
{
    counter now = { count < capacity ? count : capacity, capacity };
    char body[64];
    snprintf(body, sizeof body, "{\"count\":\"%u\",\"capacity\":\"%u\"}", now.count, now.capacity);
    if ((now.count != sent->count || now.capacity != sent->capacity) &&
        tell(self, "PATCH", path, body))
        *sent = now;
}

/* Agones may delete a GameServer that is Ready, but not one that is Allocated. */
static void send_stage(agones *self, const shared_state *state)
{
    const manager_report *report = &state->report;
    bool has_players = report->players || report->away;
    bool is_free = self->stage == STARTING || (self->stage == IN_USE && state->is_in_fleet &&
                                               !has_players && !report->config->exit_when_empty);
    if (report->starting || report->draining)
        return;
    if (is_free && tell(self, "POST", "/ready", "{}"))
        self->stage = READY;
    else if (self->stage == READY && has_players && tell(self, "POST", "/allocate", "{}"))
        self->stage = IN_USE;
}

static void send_report(agones *self, const shared_state *state)
{
    const manager_report *report = &state->report;
    if (!manager_is_stuck(report))
        tell(self, "POST", "/health", "{}");
    send_stage(self, state);
    send_counter(self, "/v1beta1/counters/players", &self->sent_players,
                 report->players + report->away, report->config->port.max_clients);
    send_counter(self, "/v1beta1/counters/sessions", &self->sent_sessions, report->sessions,
                 report->config->max_sessions);
}

static void read_game_server(agones *self)
{
    json_t *server = ask(self, "GET", "/gameserver", NULL);
    const char *state =
        json_string_value(json_object_get(json_object_get(server, "status"), "state"));
    json_t *labels = json_object_get(json_object_get(server, "object_meta"), "labels");
    uv_mutex_lock(&self->lock);
    self->shared.is_allocated |= state && strcmp(state, "Allocated") == 0;
    self->shared.must_drain |= json_object_get(labels, DRAIN_LABEL) != NULL;
    uv_mutex_unlock(&self->lock);
    json_decref(server);
}

static shared_state await_turn(agones *self)
{
    uv_mutex_lock(&self->lock);
    if (!self->shared.is_closing)
        (void)uv_cond_timedwait(&self->closing, &self->lock, PERIOD_MS * UINT64_C(1000000));
    shared_state state = self->shared;
    self->shared.is_fresh = false;
    uv_mutex_unlock(&self->lock);
    return state;
}

/* A loop that hangs makes no report, and so sends no sign of health. */
static void run(void *context)
{
    agones *self = context;
    for (shared_state state; !(state = await_turn(self)).is_closing;) {
        if (state.is_fresh)
            send_report(self, &state);
        read_game_server(self);
    }
}

/* The loop's side. */

static void exchange(uv_timer_t *timer)
{
    agones *self = timer->data;
    manager_report report = manager_describe(self->sessions);
    uv_mutex_lock(&self->lock);
    self->shared.report = report;
    self->shared.is_fresh = true;
    shared_state state = self->shared;
    uv_mutex_unlock(&self->lock);

    if (state.is_allocated)
        manager_expect_players(self->sessions);
    if (state.must_drain && !report.draining)
        manager_drain(self->sessions, report.config->drain_timeout_s);
}

/* The node's address comes only once the pod has been placed. The game's port is the first. */
static bool read_address(agones *self, error *problem)
{
    json_t *server = sidecar_call(&self->api, "GET", "/gameserver", NULL, problem);
    const char *host = "";
    int port;
    bool is_read = server && ((json_unpack(server, "{s{ss s[{si}]}}", "status", "address", &host,
                                           "ports", "port", &port) == 0 &&
                               *host) ||
                              error_fail(problem, "the GameServer has no address or no port"));
    if (is_read)
        snprintf(self->address, sizeof self->address, strchr(host, ':') ? "[%s]:%d" : "%s:%d", host,
                 port);
    json_decref(server);
    return is_read;
}

static bool await_sidecar(agones *self, error *problem)
{
    double deadline_s = clock_now_seconds() + START_WAIT_S;
    if (read_address(self, problem))
        return true;
    log_info("waiting for Agones's sidecar: %s", problem->text);
    while (clock_now_seconds() < deadline_s) {
        uv_sleep(PERIOD_MS);
        if (read_address(self, problem))
            return true;
    }
    return error_fail(problem, "gave up on Agones's sidecar after %d s: %s", START_WAIT_S,
                      problem->text);
}

static void release(agones *self)
{
    sidecar_free(&self->api);
    uv_cond_destroy(&self->closing);
    uv_mutex_destroy(&self->lock);
    free(self);
}

agones *agones_open(error *problem)
{
    agones *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    uv_mutex_init(&self->lock);
    uv_cond_init(&self->closing);
    if (sidecar_init(&self->api, problem) && await_sidecar(self, problem))
        return self;
    release(self);
    return NULL;
}

const char *agones_address(const agones *self)
{
    return self ? self->address : NULL;
}

bool agones_start(agones *self, uv_loop_t *loop, session_manager *sessions, error *problem)
{
    static uv_timer_t timer; /* never closed, since it runs for as long as the loop does */
    self->sessions = sessions;
    self->shared.is_in_fleet = manager_fleet(sessions);
    uv_timer_init(loop, &timer);
    timer.data = self;
    uv_unref((uv_handle_t *)&timer);
    uv_timer_start(&timer, exchange, 0, PERIOD_MS / 2);
    self->has_thread = uv_thread_create(&self->thread, run, self) == 0;
    return self->has_thread || error_fail(problem, "cannot start the thread for Agones");
}

void agones_close(agones *self)
{
    if (!self)
        return;
    uv_mutex_lock(&self->lock);
    self->shared.is_closing = true;
    uv_mutex_unlock(&self->lock);
    uv_cond_signal(&self->closing);
    if (self->has_thread)
        uv_thread_join(&self->thread);

    /* One that never became ready just exits, and Kubernetes keeps its log and tries again. */
    for (int attempt = 1; self->stage != STARTING && !tell(self, "POST", "/shutdown", "{}") &&
                          attempt < SHUTDOWN_ATTEMPTS;
         attempt++)
        uv_sleep(PERIOD_MS);
    release(self);
}
