/* Passes calls from the loop's thread to a service's own. The service wakes that thread. */
#ifndef SERVER_SERVICES_CALL_INBOX_H
#define SERVER_SERVICES_CALL_INBOX_H

#include "server/services/service.h"

#include <pthread.h>

typedef struct call_inbox {
    pthread_mutex_t lock;
    call_queue calls;
    bool is_closed;
} call_inbox;

#define CALL_INBOX_EMPTY ((call_inbox){ .lock = PTHREAD_MUTEX_INITIALIZER })

/* Returns whether it was empty, and so whether the thread needs waking. */
bool call_inbox_put(call_inbox *self, service_call *call);

/* Takes all its calls. False once it is closed, and these are the last. */
bool call_inbox_take(call_inbox *self, call_queue *taken);

void call_inbox_close(call_inbox *self);

#endif
