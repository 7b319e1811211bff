/* Decides when one transport is polled. Waking for each datagram is costly. So a busy transport is
 * read in batches on a timer, and only a quiet one is watched. */
#ifndef SERVER_NET_POLLER_H
#define SERVER_NET_POLLER_H

#include "server/net/server_transport.h"

#include <uv.h>

typedef struct poller poller;
typedef void poller_callback(poller *self);

struct poller {
    server_transport server;
    void *context;
    poller_callback *on_due; /* should call poller_poll */
    poller_callback *on_closed;

    uv_poll_t watcher;
    uv_timer_t timer;
    bool batching; /* the timer is set for the next batch, and the watcher is off */
    uint64_t polled_us;
};

/* Set the first four members beforehand. After a failure there is nothing to close. */
bool poller_start(poller *self, uv_loop_t *loop, error *problem);

void poller_poll(poller *self, uint64_t now_us);

/* Call it whenever the transport may have been given messages. The unreliable ones leave now, and
 * the rest with the next batch. */
void poller_after_sending(poller *self);

/* Leaves the transport alone. */
void poller_close(poller *self);

static inline transport_status poller_status(const poller *self)
{
    return self->server.ops->status(self->server.via);
}

#endif
