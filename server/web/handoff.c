#include "server/web/handoff.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

void web_socket_close(web_socket *self)
{
    tcp_stream_destroy(self->stream);
    certificate_release(self->presented);
    *self = (web_socket){ 0 };
}

bool handoff_init(handoff *self, error *problem)
{
    *self = (handoff){ eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), .lock = PTHREAD_MUTEX_INITIALIZER };
    return self->descriptor >= 0 || error_fail(problem, "%s", strerror(errno));
}

void handoff_free(handoff *self)
{
    for (web_socket left; handoff_take(self, &left);)
        web_socket_close(&left);
    if (self->descriptor >= 0)
        close(self->descriptor);
    pthread_mutex_destroy(&self->lock);
}

void handoff_put(handoff *self, web_socket *item)
{
    pthread_mutex_lock(&self->lock);
    if (self->count < HANDOFF_CAPACITY) {
        self->ring[(self->first + self->count++) % HANDOFF_CAPACITY] = *item;
        *item = (web_socket){ 0 };
        eventfd_write(self->descriptor, 1);
    }
    pthread_mutex_unlock(&self->lock);
    web_socket_close(item);
}

bool handoff_take(handoff *self, web_socket *item)
{
    pthread_mutex_lock(&self->lock);
    bool found = self->count;
    if (found) {
        *item = self->ring[self->first];
        self->first = (self->first + 1) % HANDOFF_CAPACITY;
        if (!--self->count)
            eventfd_read(self->descriptor, &(eventfd_t){ 0 });
    }
    pthread_mutex_unlock(&self->lock);
    return found;
}
