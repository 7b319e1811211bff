#include "server/web/connection_queue.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

void web_connection_close(web_connection *self)
{
    tcp_stream_destroy(self->stream);
    certificate_release(self->presented);
    *self = (web_connection){ 0 };
}

bool connection_queue_init(connection_queue *self, error *problem)
{
    *self = (connection_queue){ eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC),
                                .lock = PTHREAD_MUTEX_INITIALIZER };
    return self->descriptor >= 0 || error_fail(problem, "%s", strerror(errno));
}

void connection_queue_free(connection_queue *self)
{
    for (web_connection left; connection_queue_take(self, &left);)
        web_connection_close(&left);
    if (self->descriptor >= 0)
        close(self->descriptor);
    pthread_mutex_destroy(&self->lock);
}

void connection_queue_put(connection_queue *self, web_connection *item)
{
    pthread_mutex_lock(&self->lock);
    if (self->count < CONNECTION_QUEUE_CAPACITY) {
        self->ring[(self->first + self->count++) % CONNECTION_QUEUE_CAPACITY] = *item;
        *item = (web_connection){ 0 };
        eventfd_write(self->descriptor, 1);
    }
    pthread_mutex_unlock(&self->lock);
    web_connection_close(item);
}

bool connection_queue_take(connection_queue *self, web_connection *item)
{
    pthread_mutex_lock(&self->lock);
    bool found = self->count;
    if (found) {
        *item = self->ring[self->first];
        self->first = (self->first + 1) % CONNECTION_QUEUE_CAPACITY;
        if (!--self->count)
            eventfd_read(self->descriptor, &(eventfd_t){ 0 });
    }
    pthread_mutex_unlock(&self->lock);
    return found;
}
