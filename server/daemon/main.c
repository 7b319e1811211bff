/* tickwired: loads a game and hosts it until it is told to stop. */
#include "common/cli/descriptors.h"
#include "common/cli/log.h"
#include "server/daemon/advertise.h"
#include "server/daemon/agones.h"
#include "server/daemon/check.h"
#include "server/daemon/heap.h"
#include "server/daemon/import.h"
#include "server/daemon/settings.h"
#include "server/daemon/signals.h"
#include "server/daemon/watch.h"
#include "server/hosting/runner/dry_run.h"
#include "server/store/database/address.h"
#include "server/workers/workers.h"

#include <inttypes.h>
#include <signal.h>

static void log_listening(const manager_report *state)
{
    const manager_config *config = state->config;
    if (state->port.receive_buffer_bytes < NET_SOCKET_BUFFER_BYTES)
        log_warning("the system caps the receive buffer at %u bytes; for more than a few hundred "
                    "players, raise net.core.rmem_max to %d",
                    state->port.receive_buffer_bytes, NET_SOCKET_BUFFER_BYTES);
    const char *access = config->port.secret ? "for players with tickets" : "open to anyone";
    if (config->replay.file)
        log_info("showing a replay of %s, %s", config->game, access);
    else
        log_info("hosting %s with seed %" PRIu64 ", %s", config->game, config->seed, access);
    log_info("listening on %s:%u", config->listen.host, state->port.port);
}

static void log_admin_address(const admin_config *config, uint16_t port)
{
    if (config->listen.port && port != config->listen.port)
        log_warning("the admin port %u is taken, so this daemon's is %u", config->listen.port,
                    port);
    log_info("explorer and admin API at http://%s:%u/", config->listen.host, port);
}

static void log_web_address(const web_config *config, uint16_t port)
{
    const char *host = config->listen.host;
    if (address_is_wildcard(&config->listen))
        host = "localhost";
    log_info("play in a browser at %s://%s:%u/", config->cert_file ? "https" : "http", host, port);
    if (!config->root)
        log_warning("there is no page to serve: start with a folder web beside the game, or with "
                    "--web-root");
}

static void do_nothing(uv_work_t *work)
{
    (void)work;
}

/* libuv starts its pool's threads on first use, and aborts if it cannot. So check that there is
 * memory for them, and start them now. */
static bool start_libuv_pool(uv_loop_t *loop, error *problem)
{
    enum { LIBUV_THREADS = 4 };
    static uv_work_t work;
    workers *probe = workers_create(LIBUV_THREADS, problem);
    workers_destroy(probe);
    return probe && uv_queue_work(loop, &work, do_nothing, NULL) == 0;
}

static bool run_server(const daemon_settings *settings, agones *reporter, error *problem)
{
    uv_loop_t *loop = uv_default_loop();
    if (!loop)
        return error_fail(problem, "cannot start the event loop");
    if (!start_libuv_pool(loop, problem))
        return false;
    session_manager *sessions = manager_open(loop, &settings->sessions, problem);
    admin *admin_server = sessions && settings->has_admin
                              ? admin_open(loop, &settings->admin_port, sessions, problem)
                              : NULL;

    web *web_server = NULL;
    bool started = sessions && (admin_server || !settings->has_admin) &&
                   (!settings->web.address ||
                    web_open(&web_server, &settings->web.port, manager_net(sessions), problem));
    if (started) {
        advertise_apply(settings, sessions, web_server ? web_port(web_server) : 0,
                        agones_address(reporter));
        signals_start(loop, sessions, settings->sessions.drain_timeout_s);
        started = (!reporter || agones_start(reporter, loop, sessions, problem)) &&
                  manager_start(sessions, problem);
    }
    if (started && !manager_describe(sessions).draining) {
        heap_start_trimming(loop);
        if (settings->watch)
            watch_start(loop, sessions, settings->sessions.game);
        if (admin_server)
            log_admin_address(&settings->admin_port, admin_port(admin_server));
        if (web_server)
            log_web_address(&settings->web.port, web_port(web_server));
        manager_report state = manager_describe(sessions);
        log_listening(&state);
    } else if (!started && sessions) {
        manager_close(sessions, "the server failed to start");
    }
    uv_run(loop, UV_RUN_DEFAULT);
    web_close(web_server);
    admin_close(admin_server);
    bool saved_all = !sessions || manager_free(sessions);
    return started && (saved_all || error_fail(problem, "not every session was saved"));
}

static bool serve(const daemon_settings *settings, error *problem)
{
    agones *reporter = settings->agones ? agones_open(problem) : NULL;
    bool succeeded = (reporter || !settings->agones) && run_server(settings, reporter, problem);
    agones_close(reporter);
    return succeeded;
}

static bool check_ports(const daemon_settings *settings, error *problem)
{
    const char *const secrets[] = {
        settings->web.port.key_file,          settings->ticket_secret_file,
        settings->admin_token_file,           settings->backend_token_file,
        settings->sessions.http.secrets_file, settings->sessions.state_dir,
        settings->sessions.record_dir,        store_file(settings->sessions.store)
    };
    return (!settings->has_admin || admin_check(&settings->admin_port, problem)) &&
           (!settings->web.address ||
            web_check(&settings->web.port, secrets, COUNT_OF(secrets), problem));
}

static bool run_command(const daemon_settings *settings, error *problem)
{
    if (settings->import)
        return import_state(settings->import, settings->sessions.store, problem);
    if (settings->check_replay)
        return check_replay(&settings->sessions, problem);
    if (!settings->check_only && !settings->check_saves)
        return serve(settings, problem);
    if (settings->check_saves)
        return check_saves(&settings->sessions, problem);
    if (!check_game(&settings->sessions, problem))
        return false;
    puts("The configuration is sound.");
    return true;
}

int main(int argc, char **argv)
{
    descriptors_open_standard();
    if (argc == 2 && strcmp(argv[1], DRY_RUN_ARGUMENT) == 0)
        dry_run_child_main();
    signals_hold();
    error problem;
    if (!log_start(&problem)) {
        log_error("%s", problem.text);
        return EXIT_FAILURE;
    }
    daemon_settings settings;
    settings_read(&settings, argc, argv);
    /* Keep running if the log's reader exits, or a save exceeds the file size limit. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    crash_watch(crash_record_and_log);

    if (settings_read_secret_files(&settings, &problem) && check_ports(&settings, &problem) &&
        run_command(&settings, &problem))
        return EXIT_SUCCESS;
    log_error("%s", problem.text);
    return EXIT_FAILURE;
}
