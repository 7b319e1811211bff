/* A room is either with a worker or waiting on its timer, never both. When a worker is done, the
 * loop thread sends the room's mail and decides its next job. */
#include "server/daemon/rooms.h"

#include "protocol/base/random.h"
#include "server/cli/clock.h"
#include "server/cli/log.h"
#include "server/daemon/room.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

#define DEFAULT_SESSION "default"

enum { HANDSHAKE_TIMEOUT_MS = 5000, LATENESS_REPORT_INTERVAL_US = 10000000 };

struct rooms {
    uv_loop_t *loop;
    const daemon_settings *settings;
    const tw_game *game;
    net *net; /* NULL once closing */
    workers *pool;

    ARRAY(room *) listed; /* those that can be joined */
    uint32_t alive;       /* with those that are being destroyed */
    uint32_t started;     /* ever */
    uint32_t ticking;     /* right now */

    _Atomic(room *) done; /* a stack that the workers push onto */
    uv_async_t done_signal;
};

/* Handing rooms to the workers. */

static void work(void *context)
{
    room *item = context;
    rooms *self = item->table;
    room_work(item);

    item->next_done = atomic_load(&self->done);
    while (!atomic_compare_exchange_weak(&self->done, &item->next_done, item))
        continue;
    uv_async_send(&self->done_signal);
}

static void submit(room *item, room_job job)
{
    item->busy = true;
    item->job = job;
    item->task = (workers_task){ .run = work, .context = item };
    workers_submit(item->table->pool, &item->task);
}

static void on_deadline(uv_timer_t *timer)
{
    room *item = timer->data;
    net_collect(item->table->net);
    room_take_arrivals(item);
    item->table->ticking++;
    submit(item, ROOM_TICK);
}

static void await_deadline(room *item, uint64_t now_us)
{
    uint64_t deadline_us = pacer_deadline_us(&item->pacer);
    uint64_t wait_us = deadline_us > now_us ? deadline_us - now_us : 0;
    uv_update_time(item->table->loop);
    uv_timer_start(&item->timer, on_deadline, (wait_us + 999) / 1000, 0);
}

/* Beginning. */

static bool is_default(const char *name)
{
    return strcmp(name, DEFAULT_SESSION) == 0;
}

/* The same seed and name give the same world, in whatever order sessions are created. */
static uint64_t seed_for(uint64_t seed, const char *name)
{
    for (const char *at = is_default(name) ? "" : name; *at; at++)
        seed = random_mix(seed + (unsigned char)*at);
    return seed;
}

static room *add_room(rooms *self, const char *name, error *problem)
{
    session_config config = { .game = self->game,
                              .settings = self->settings->game_settings.items,
                              .seed = seed_for(self->settings->seed, name),
                              .max_players = self->settings->max_players,
                              .executor = workers_executor(self->pool) };
    room *item = room_create(name, &config);
    if (!item || !array_push(&self->listed, item)) {
        free(item);
        error_set(problem, "the server is out of memory");
        return NULL;
    }
    item->table = self;
    item->occupied_us = clock_now_us();
    uv_timer_init(self->loop, &item->timer);
    item->timer.data = item;
    self->alive++;
    return item;
}

static void start_ticking(rooms *self, room *item)
{
    uint64_t now_us = clock_now_us();
    uint32_t tick_rate = session_statistics(item->session).tick_rate;
    log_info("session %s started, at %u ticks a second", item->name, tick_rate);
    item->pacer = pacer_start(tick_rate, self->started++, now_us);
    await_deadline(item, now_us);
}

static room *find_or_create(rooms *self, const char *name, error *refusal)
{
    for (uint32_t i = 0; i < self->listed.count; i++)
        if (strcmp(self->listed.items[i]->name, name) == 0)
            return self->listed.items[i];

    if (!room_name_is_valid(name)) {
        error_set(refusal, "a session's name is a letter or digit, then any of those and . _ -");
        return NULL;
    }
    if (self->alive >= self->settings->max_sessions) {
        error_set(refusal, "the server has no room for another session (its limit is %u)",
                  self->settings->max_sessions);
        return NULL;
    }
    room *item = add_room(self, name, refusal);
    if (item)
        submit(item, ROOM_CREATE);
    return item;
}

static void *admit(void *context, const net_applicant *applicant, error *refusal)
{
    const char *name = applicant->session;
    room *item = find_or_create(context, *name ? name : DEFAULT_SESSION, refusal);
    return item && room_admit(item, applicant, refusal) ? item : NULL;
}

/* Ending. */

static void on_done_signal_closed(uv_handle_t *signal)
{
    rooms *self = signal->data;
    array_free(&self->listed);
    free(self);
}

static void finish_if_closed(rooms *self)
{
    if (self->net || self->alive)
        return;
    /* First, since a worker may still be raising the signal. */
    workers_destroy(self->pool);
    uv_close((uv_handle_t *)&self->done_signal, on_done_signal_closed);
}

static void on_room_closed(uv_handle_t *timer)
{
    room *item = timer->data;
    rooms *self = item->table;
    room_free(item);
    self->alive--;
    finish_if_closed(self);
}

/* For a room that has no clients and is not busy. */
static void retire(rooms *self, room *item)
{
    uint32_t at = 0;
    while (self->listed.items[at] != item)
        at++;
    self->listed.items[at] = self->listed.items[--self->listed.count];

    if (item->session)
        log_info("session %s ended after %" PRIu64 " ticks, with %" PRIu64 " dropped", item->name,
                 session_statistics(item->session).tick, item->dropped_ticks);
    uv_timer_stop(&item->timer);
    submit(item, ROOM_DESTROY);
}

/* The cause may say more about the game than its players should know, so it goes to the log. */
static void fail(rooms *self, room *item)
{
    log_error("session %s failed: %s", item->name,
              item->failed ? item->problem.text : "out of memory");
    if (self->net)
        net_dismiss(self->net, item, "the session failed; the server's log says why");
    retire(self, item);
}

static bool has_stood_empty(const rooms *self, const room *item, uint64_t now_us)
{
    /* Mail that is waiting holds the last player's CLOSE, which the game should still hear. */
    return !item->clients && !item->arrivals.bytes.count && !is_default(item->name) &&
           (double)(now_us - item->occupied_us) >= self->settings->empty_timeout_s * 1e6;
}

/* Taking rooms back from the workers. */

static void report_lateness(room *item, uint64_t now_us)
{
    if (item->dropped_ticks == item->reported_ticks ||
        (item->reported_us && now_us - item->reported_us < LATENESS_REPORT_INTERVAL_US))
        return;
    log_warning("session %s cannot keep up: dropped %" PRIu64 " ticks (%" PRIu64 " in all)",
                item->name, item->dropped_ticks - item->reported_ticks, item->dropped_ticks);
    item->reported_ticks = item->dropped_ticks;
    item->reported_us = now_us;
}

static void follow_tick(rooms *self, room *item)
{
    net_send(self->net, &item->outbox);

    uint64_t now_us = clock_now_us();
    item->dropped_ticks += pacer_advance(&item->pacer, now_us);
    report_lateness(item, now_us);
    if (has_stood_empty(self, item, now_us))
        retire(self, item);
    else
        await_deadline(item, now_us);
}

static void take_back(rooms *self, room *item)
{
    item->busy = false;
    self->ticking -= item->job == ROOM_TICK;
    if (item->job == ROOM_DESTROY)
        uv_close((uv_handle_t *)&item->timer, on_room_closed);
    else if (item->failed || item->mail_lost)
        fail(self, item);
    else if (!self->net)
        retire(self, item);
    else if (item->job == ROOM_CREATE)
        start_ticking(self, item);
    else
        follow_tick(self, item);
}

static void on_done_signal(uv_async_t *signal)
{
    rooms *self = signal->data;
    for (room *item = atomic_exchange(&self->done, NULL), *next; item; item = next) {
        next = item->next_done;
        take_back(self, item);
    }
    /* While other ticks are about to end, their packets can share the net's next batch. */
    if (self->net && !self->ticking)
        net_flush(self->net);
}

/* The table itself. */

static bool open_port(rooms *self, error *problem)
{
    net_config config = { .listen = self->settings->listen,
                          .max_clients = self->settings->max_players,
                          .handshake_timeout_ms = HANDSHAKE_TIMEOUT_MS,
                          .idle_timeout_ms = (uint32_t)(self->settings->client_timeout_s * 1000),
                          .admit = admit,
                          .context = self,
                          .deliver = room_deliver };
    self->net = net_open(self->loop, &config, problem);
    return self->net;
}

/* On this thread and before any client comes, so that a wrong game or setting fails at once. */
static bool create_default_session(rooms *self, error *problem)
{
    self->pool = workers_create(self->settings->workers, problem);
    room *item = self->pool ? add_room(self, DEFAULT_SESSION, problem) : NULL;
    if (!item)
        return false;
    item->job = ROOM_CREATE;
    room_work(item);
    if (item->failed)
        return error_fail(problem, "cannot start the game: %s", item->problem.text);
    start_ticking(self, item);
    return true;
}

rooms *rooms_open(uv_loop_t *loop, const daemon_settings *settings, const tw_game *game,
                  error *problem)
{
    rooms *self = calloc(1, sizeof *self);
    int failure = self ? uv_async_init(loop, &self->done_signal, on_done_signal) : UV_ENOMEM;
    if (failure) {
        error_set(problem, "cannot start: %s", uv_strerror(failure));
        free(self);
        return NULL;
    }
    self->loop = loop;
    self->settings = settings;
    self->game = game;
    self->done_signal.data = self;

    if (open_port(self, problem) && create_default_session(self, problem))
        return self;
    rooms_close(self, "the server failed to start");
    return NULL;
}

void rooms_close(rooms *self, const char *reason)
{
    if (self->net)
        net_close(self->net, reason);
    self->net = NULL;

    /* Backwards, since retiring moves the last room into the gap. */
    for (uint32_t i = self->listed.count; i-- > 0;)
        if (!self->listed.items[i]->busy)
            retire(self, self->listed.items[i]);
    finish_if_closed(self);
}

net_stats rooms_net_statistics(const rooms *self)
{
    return net_statistics(self->net);
}
