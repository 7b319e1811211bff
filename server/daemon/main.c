/* tickwired: loads a game and hosts it until it is told to stop. */
#include "common/cli/log.h"
#include "server/daemon/settings.h"
#include "server/hosting/crash.h"

#include <inttypes.h>
#include <libgen.h>
#include <signal.h>

/* Triggers: a signal, or a change to the game's file, starts a shutdown, a drain or a reload. None
 * of their handles keeps the loop alive. */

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

static void triggers_start(uv_loop_t *loop, session_manager *sessions,
                           const daemon_settings *settings)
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

/* Running. */

static void log_listening(const manager_report *state)
{
    const manager_config *config = state->config;
    if (state->port.receive_buffer_bytes < NET_SOCKET_BUFFER_BYTES)
        log_warning("the system caps the receive buffer at %u bytes; for more than a few hundred "
                    "players, raise net.core.rmem_max to %d",
                    state->port.receive_buffer_bytes, NET_SOCKET_BUFFER_BYTES);
    log_info("hosting %s with seed %" PRIu64 ", %s", config->game, config->seed,
             config->port.secret ? "for players with tickets" : "open to anyone");
    log_info("listening on %s:%u", config->listen.host, state->port.port);
}

static void log_admin_address(const admin_config *config, uint16_t port)
{
    if (config->listen.port && port != config->listen.port)
        log_warning("the admin port %u is taken, so this daemon's is %u", config->listen.port,
                    port);
    log_info("explorer and admin API at http://%s:%u/", config->listen.host, port);
}

static bool run_server(const daemon_settings *settings, error *problem)
{
    uv_loop_t *loop = uv_default_loop();
    if (!loop)
        return error_fail(problem, "cannot start the event loop");
    session_manager *sessions = manager_open(loop, &settings->sessions, problem);
    admin *admin_server = sessions && settings->has_admin
                              ? admin_open(loop, &settings->admin_port, sessions, problem)
                              : NULL;

    bool started =
        sessions && (admin_server || !settings->has_admin) && manager_start(sessions, problem);
    if (started) {
        triggers_start(loop, sessions, settings);
        if (admin_server)
            log_admin_address(&settings->admin_port, admin_port(admin_server));
        manager_report state = manager_describe(sessions);
        log_listening(&state);
    } else if (sessions) {
        manager_close(sessions, "the server failed to start");
    }
    uv_run(loop, UV_RUN_DEFAULT);
    admin_close(admin_server);
    bool saved_all = !sessions || manager_free(sessions);
    return started && (saved_all || error_fail(problem, "not every session was saved"));
}

static bool check_config(const daemon_settings *settings, error *problem)
{
    if (!manager_check(&settings->sessions, problem))
        return false;
    puts("The configuration is sound.");
    return true;
}

int main(int argc, char **argv)
{
    daemon_settings settings;
    settings_read(&settings, argc, argv);
    /* Keep running if the log's reader exits, or a save exceeds the file size limit. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    crash_watch();

    error problem;
    if (settings_read_secret_files(&settings, &problem) &&
        (!settings.has_admin || admin_check(&settings.admin_port, &problem)) &&
        (settings.check_only ? check_config : run_server)(&settings, &problem))
        return EXIT_SUCCESS;
    log_error("%s", problem.text);
    return EXIT_FAILURE;
}
