#include "tools/bot/script/watchdog.h"

#include <stdlib.h>
#include <uv.h>

/* It counts its own rounds and not the time, so a process that was suspended is not blamed. */
enum { ROUNDS_IN_TIMEOUT = 10 };

typedef struct watched_call {
    uv_mutex_t lock;
    bool running;
    uint32_t rounds; /* that have seen it running */
    const script_player *player;
} watched_call;

struct script_watchdog {
    script_config config;
    uv_thread_t thread;
    uv_mutex_t lock; /* guards `stopping` */
    uv_cond_t stop;
    bool stopping;
    watched_call calls[]; /* one for each thread */
};

static _Noreturn void give_up(const script_config *config, const script_player *player)
{
    fprintf(stderr, "tickwire-bot: %s has run for %g s ", config->path, config->timeout_ms / 1e3);
    if (player)
        fprintf(stderr,
                "without waiting, for bot-%u, since %s: a loop must call bot:sleep or bot:await\n",
                player->index + 1, *player->waits_at ? player->waits_at : "it joined");
    else
        fputs("without returning its function\n", stderr);
    _Exit(EXIT_FAILURE);
}

static void check_call(const script_watchdog *self, watched_call *call)
{
    uv_mutex_lock(&call->lock);
    if (call->running && ++call->rounds > ROUNDS_IN_TIMEOUT)
        give_up(&self->config, call->player);
    uv_mutex_unlock(&call->lock);
}

static void watch(void *argument)
{
    script_watchdog *self = argument;
    uint64_t round_ns = (uint64_t)self->config.timeout_ms * 1000000 / ROUNDS_IN_TIMEOUT;
    uv_mutex_lock(&self->lock);
    while (!self->stopping) {
        uv_cond_timedwait(&self->stop, &self->lock, round_ns);
        for (uint32_t i = 0; i < self->config.threads; i++)
            check_call(self, &self->calls[i]);
    }
    uv_mutex_unlock(&self->lock);
}

static void free_watchdog(script_watchdog *self)
{
    for (uint32_t i = 0; i < self->config.threads; i++)
        uv_mutex_destroy(&self->calls[i].lock);
    uv_cond_destroy(&self->stop);
    uv_mutex_destroy(&self->lock);
    free(self);
}

script_watchdog *script_watchdog_start(const script_config *config, error *problem)
{
    script_watchdog *self =
        allocate_or_fail(sizeof *self + config->threads * sizeof *self->calls, problem);
    if (!self)
        return NULL;
    self->config = *config;
    /* On Linux these cannot fail. */
    uv_mutex_init(&self->lock);
    uv_cond_init(&self->stop);
    for (uint32_t i = 0; i < config->threads; i++)
        uv_mutex_init(&self->calls[i].lock);

    int status = uv_thread_create(&self->thread, watch, self);
    if (status == 0)
        return self;
    error_set(problem, "cannot start a thread: %s", uv_strerror(status));
    free_watchdog(self);
    return NULL;
}

void script_watchdog_stop(script_watchdog *self)
{
    if (!self)
        return;
    uv_mutex_lock(&self->lock);
    self->stopping = true;
    uv_cond_signal(&self->stop);
    uv_mutex_unlock(&self->lock);
    uv_thread_join(&self->thread);
    free_watchdog(self);
}

static void set_call(watched_call *call, bool running, const script_player *player)
{
    uv_mutex_lock(&call->lock);
    call->running = running;
    call->rounds = 0;
    call->player = player;
    uv_mutex_unlock(&call->lock);
}

void script_watchdog_enter(script_watchdog *self, uint32_t thread, const script_player *player)
{
    set_call(&self->calls[thread], true, player);
}

void script_watchdog_leave(script_watchdog *self, uint32_t thread)
{
    set_call(&self->calls[thread], false, NULL);
}
