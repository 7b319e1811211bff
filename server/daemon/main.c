/* tickwired: loads a game and hosts it until a signal says to stop. */
#include "protocol/base/array.h"
#include "server/cli/log.h"
#include "server/daemon/rooms.h"
#include "server/loader/loader.h"

#include <inttypes.h>
#include <signal.h>

enum { SHUTDOWN_TIMEOUT_S = 10 };

static const int stop_signals[] = { SIGINT, SIGTERM };

/* None of its handles keeps the loop alive, so the loop ends when the sessions and port have. */
typedef struct stopper {
    rooms *sessions; /* NULL once they have been told to stop */
    uv_signal_t signals[COUNT_OF(stop_signals)];
    uv_timer_t patience;
} stopper;

static void on_patience_spent(uv_timer_t *timer)
{
    (void)timer;
    log_error("a session has not ended after %d s; exiting without it", SHUTDOWN_TIMEOUT_S);
    _Exit(EXIT_FAILURE);
}

static void on_stop_signal(uv_signal_t *handle, int number)
{
    stopper *self = handle->data;
    if (!self->sessions)
        return;
    log_info("shutting down on %s", number == SIGINT ? "SIGINT" : "SIGTERM");
    rooms_close(self->sessions, "the server is shutting down");
    self->sessions = NULL;
    uv_timer_start(&self->patience, on_patience_spent, SHUTDOWN_TIMEOUT_S * 1000, 0);
}

static void stop_on_signals(stopper *self, uv_loop_t *loop)
{
    uv_timer_init(loop, &self->patience);
    uv_unref((uv_handle_t *)&self->patience);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        uv_signal_t *handle = &self->signals[i];
        uv_signal_init(loop, handle);
        handle->data = self;
        uv_signal_start(handle, on_stop_signal, stop_signals[i]);
        uv_unref((uv_handle_t *)handle);
    }
}

static void announce(const daemon_settings *settings, net_stats port)
{
    if (port.receive_buffer_bytes < NET_SOCKET_BUFFER_BYTES)
        log_warning("the system caps the receive buffer at %u bytes; for more than a few hundred "
                    "players, raise net.core.rmem_max to %d",
                    port.receive_buffer_bytes, NET_SOCKET_BUFFER_BYTES);
    log_info("hosting %s with seed %" PRIu64 ", open to anyone and unencrypted", settings->game,
             settings->seed);
    log_info("listening on %s:%u", settings->listen.host, port.port);
}

static bool host(const daemon_settings *settings, const tw_game *game, error *problem)
{
    /* Static, so that a late signal still finds its handler's data while the process exits. */
    static stopper stop;
    uv_loop_t *loop = uv_default_loop();
    if (!loop)
        return error_fail(problem, "cannot start the event loop");

    stop.sessions = rooms_open(loop, settings, game, problem);
    bool opened = stop.sessions;
    if (opened) {
        stop_on_signals(&stop, loop);
        announce(settings, rooms_net_statistics(stop.sessions));
    }
    uv_run(loop, UV_RUN_DEFAULT);
    return opened;
}

int main(int argc, char **argv)
{
    daemon_settings settings;
    settings_read(&settings, argc, argv);
    log_set_level(settings.log_level);
    signal(SIGPIPE, SIG_IGN); /* play goes on if the log's reader goes away */

    error problem;
    loaded_game game;
    bool hosted =
        loader_open(&game, settings.game, &problem) && host(&settings, game.description, &problem);
    if (!hosted)
        log_error("%s", problem.text);
    loader_close(&game);
    return hosted ? EXIT_SUCCESS : EXIT_FAILURE;
}
