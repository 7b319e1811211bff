#include "server/daemon/signals.h"

#include "common/cli/log.h"

#include <signal.h>

static const int signal_numbers[] = { SIGINT, SIGTERM, SIGUSR1, SIGHUP };

/* Static because the handles are never closed: a late signal would kill the process as it exits. */
static struct {
    session_manager *sessions;
    double drain_timeout_s;
    uv_signal_t handles[COUNT_OF(signal_numbers)];
} signals;

static const char *name_of_stop(int number)
{
    return number == SIGINT ? "SIGINT" : "SIGTERM";
}

/* No session exists yet, so nothing is lost, and a game that loops as it loads can be stopped. */
static void on_early_stop(int number)
{
    log_from_signal(NULL, (const char *const[]){ "stopped by ", name_of_stop(number),
                                                 " while starting", NULL });
    _Exit(EXIT_FAILURE);
}

static void mask_deferred_signals(int how)
{
    sigset_t deferred;
    sigemptyset(&deferred);
    sigaddset(&deferred, SIGUSR1);
    sigaddset(&deferred, SIGHUP);
    pthread_sigmask(how, &deferred, NULL);
}

void signals_hold(void)
{
    struct sigaction stop = { .sa_handler = on_early_stop };
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    mask_deferred_signals(SIG_BLOCK);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)handle;
    if (number == SIGHUP) {
        log_info("reloading on SIGHUP");
        manager_reload(signals.sessions, NULL);
    } else if (number == SIGUSR1) {
        manager_drain(signals.sessions, signals.drain_timeout_s);
    } else {
        log_info("shutting down on %s", name_of_stop(number));
        manager_close(signals.sessions, "the server is shutting down");
    }
}

void signals_start(uv_loop_t *loop, session_manager *sessions, double drain_timeout_s)
{
    signals.sessions = sessions;
    signals.drain_timeout_s = drain_timeout_s;
    for (size_t i = 0; i < COUNT_OF(signal_numbers); i++) {
        uv_signal_init(loop, &signals.handles[i]);
        uv_unref((uv_handle_t *)&signals.handles[i]);
        uv_signal_start(&signals.handles[i], on_signal, signal_numbers[i]);
    }
    mask_deferred_signals(SIG_UNBLOCK);
}
