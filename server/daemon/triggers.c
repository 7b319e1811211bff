#include "server/daemon/triggers.h"

#include "common/cli/log.h"
#include "server/loader/loader.h"

#include <libgen.h>
#include <signal.h>

/* A linker writes its file over some time, so a change counts once the file has stood still. */
enum { WATCH_PERIOD_MS = 100, SETTLING_MS = 250 };

static void on_signal(uv_signal_t *handle, int number)
{
    triggers *self = handle->data;
    if (number == SIGHUP) {
        log_info("reloading on SIGHUP");
        manager_reload(self->sessions, NULL);
    } else if (number == SIGUSR1) {
        manager_drain(self->sessions, self->drain_timeout_s);
    } else {
        log_info("shutting down on %s", number == SIGINT ? "SIGINT" : "SIGTERM");
        manager_close(self->sessions, "the server is shutting down");
    }
}

static void on_settled(uv_timer_t *timer)
{
    triggers *self = timer->data;
    log_info("reloading, since the game's file has changed");
    manager_reload(self->sessions, NULL);
}

static void on_change(uv_fs_poll_t *watcher, int status, const uv_stat_t *before,
                      const uv_stat_t *after)
{
    (void)before, (void)after;
    triggers *self = watcher->data;
    if (status == 0)
        uv_timer_start(&self->settling, on_settled, SETTLING_MS, 0);
    else
        uv_timer_stop(&self->settling);
}

/* Editors keep their locks and drafts under names that start with a dot. */
static void on_module_change(uv_fs_event_t *watcher, const char *name, int events, int status)
{
    (void)events;
    triggers *self = watcher->data;
    if (status == 0 && name && name[0] != '.' && loader_is_script(name))
        uv_timer_start(&self->settling, on_settled, SETTLING_MS, 0);
}

static void adopt(triggers *self, void *handle)
{
    uv_handle_set_data(handle, self);
    uv_unref(handle);
}

static void watch(triggers *self, uv_loop_t *loop, const char *game)
{
    char path[PATH_MAX];
    error problem;
    uv_timer_init(loop, &self->settling);
    uv_fs_poll_init(loop, &self->watcher);
    adopt(self, &self->settling);
    adopt(self, &self->watcher);
    if (!loader_locate(game, path, &problem) ||
        uv_fs_poll_start(&self->watcher, on_change, path, WATCH_PERIOD_MS) != 0) {
        log_error("cannot watch the game's file");
        return;
    }
    log_info("watching %s", path);
    if (!loader_is_script(path))
        return;
    uv_fs_event_init(loop, &self->modules);
    adopt(self, &self->modules);
    if (uv_fs_event_start(&self->modules, on_module_change, dirname(path), 0) != 0)
        log_error("cannot watch the script's folder");
}

void triggers_start(triggers *self, uv_loop_t *loop, session_manager *sessions,
                    const daemon_settings *settings)
{
    static const int numbers[COUNT_OF(self->signals)] = { SIGINT, SIGTERM, SIGUSR1, SIGHUP };
    self->sessions = sessions;
    self->drain_timeout_s = settings->sessions.drain_timeout_s;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uv_signal_init(loop, &self->signals[i]);
        adopt(self, &self->signals[i]);
        uv_signal_start(&self->signals[i], on_signal, numbers[i]);
    }
    if (settings->watch)
        watch(self, loop, settings->sessions.game);
}
