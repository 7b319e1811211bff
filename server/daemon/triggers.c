#include "server/daemon/triggers.h"

#include "common/cli/log.h"
#include "server/loader/loader.h"

#include <libgen.h>
#include <signal.h>

/* A linker takes time to write its file, so a reload waits until the file has stopped changing. */
enum { WATCH_PERIOD_MS = 100, DEBOUNCE_MS = 250 };

static const int signal_numbers[] = { SIGINT, SIGTERM, SIGUSR1, SIGHUP };

/* Static because the handles are never closed: a late signal would kill the process as it exits. */
static struct {
    session_manager *sessions;
    double drain_timeout_s;
    uv_signal_t signals[COUNT_OF(signal_numbers)];
    uv_fs_poll_t game_file;
    uv_fs_event_t script_folder;
    uv_timer_t debounce;
} triggers;

static void on_signal(uv_signal_t *handle, int number)
{
    (void)handle;
    if (number == SIGHUP) {
        log_info("reloading on SIGHUP");
        manager_reload(triggers.sessions, NULL);
    } else if (number == SIGUSR1) {
        manager_drain(triggers.sessions, triggers.drain_timeout_s);
    } else {
        log_info("shutting down on %s", number == SIGINT ? "SIGINT" : "SIGTERM");
        manager_close(triggers.sessions, "the server is shutting down");
    }
}

static void on_debounced(uv_timer_t *timer)
{
    (void)timer;
    log_info("reloading, since the game's file has changed");
    manager_reload(triggers.sessions, NULL);
}

static void on_file_change(uv_fs_poll_t *watcher, int status, const uv_stat_t *before,
                           const uv_stat_t *after)
{
    (void)watcher, (void)before, (void)after;
    if (status == 0)
        uv_timer_start(&triggers.debounce, on_debounced, DEBOUNCE_MS, 0);
    else
        uv_timer_stop(&triggers.debounce);
}

/* Names that start with a dot are skipped, because editors use them for lock and swap files. */
static void on_folder_change(uv_fs_event_t *watcher, const char *name, int events, int status)
{
    (void)watcher, (void)events;
    if (status == 0 && name && name[0] != '.' && loader_is_script(name))
        uv_timer_start(&triggers.debounce, on_debounced, DEBOUNCE_MS, 0);
}

static void watch_game(uv_loop_t *loop, const char *game)
{
    char path[PATH_MAX];
    error problem;
    uv_timer_init(loop, &triggers.debounce);
    uv_fs_poll_init(loop, &triggers.game_file);
    uv_unref((uv_handle_t *)&triggers.debounce);
    uv_unref((uv_handle_t *)&triggers.game_file);
    if (!loader_locate(game, path, &problem) ||
        uv_fs_poll_start(&triggers.game_file, on_file_change, path, WATCH_PERIOD_MS) != 0) {
        log_error("cannot watch the game's file");
        return;
    }
    log_info("watching %s", path);
    if (!loader_is_script(path))
        return;
    uv_fs_event_init(loop, &triggers.script_folder);
    uv_unref((uv_handle_t *)&triggers.script_folder);
    if (uv_fs_event_start(&triggers.script_folder, on_folder_change, dirname(path), 0) != 0)
        log_error("cannot watch the script's folder");
}

void triggers_start(uv_loop_t *loop, session_manager *sessions, const daemon_settings *settings)
{
    triggers.sessions = sessions;
    triggers.drain_timeout_s = settings->sessions.drain_timeout_s;
    for (size_t i = 0; i < COUNT_OF(signal_numbers); i++) {
        uv_signal_init(loop, &triggers.signals[i]);
        uv_unref((uv_handle_t *)&triggers.signals[i]);
        uv_signal_start(&triggers.signals[i], on_signal, signal_numbers[i]);
    }
    if (settings->watch)
        watch_game(loop, settings->sessions.game);
}
