#include "server/services/call_inbox.h"

bool call_inbox_put(call_inbox *self, service_call *call)
{
    pthread_mutex_lock(&self->lock);
    bool was_empty = !self->calls.first;
    call_queue_push(&self->calls, call);
    pthread_mutex_unlock(&self->lock);
    return was_empty;
}

bool call_inbox_take(call_inbox *self, call_queue *taken)
{
    pthread_mutex_lock(&self->lock);
    bool is_open = !self->is_closed;
    *taken = self->calls;
    self->calls = (call_queue){ 0 };
    pthread_mutex_unlock(&self->lock);
    return is_open;
}

void call_inbox_close(call_inbox *self)
{
    pthread_mutex_lock(&self->lock);
    self->is_closed = true;
    pthread_mutex_unlock(&self->lock);
}
