/* What sets off a stop, a drain or a reload from outside: signals, and the game's file changing. */
#ifndef SERVER_DAEMON_TRIGGERS_H
#define SERVER_DAEMON_TRIGGERS_H

#include "server/daemon/settings.h"

typedef struct triggers {
    session_manager *sessions;
    double drain_timeout_s;
    uv_signal_t signals[4];
    uv_fs_poll_t watcher;
    uv_fs_event_t modules; /* the folder of a script */
    uv_timer_t settling;
} triggers;

/* None of the handles keeps the loop alive, and none is ever closed, so that a late signal cannot
 * kill the process as it exits. `self` must therefore be static. */
void triggers_start(triggers *self, uv_loop_t *loop, session_manager *sessions,
                    const daemon_settings *settings);

#endif
