/* Calls that wait for the store. Each session's stay in order, and the sessions take turns. One
 * whose calls are slow misses turns, so that all get about the same time: this is deficit round
 * robin. It is empty when zeroed. */
#ifndef SERVER_STORE_FAIR_QUEUE_H
#define SERVER_STORE_FAIR_QUEUE_H

#include "server/services/service.h"

enum { FAIR_QUEUE_BUCKETS = 1024 };

typedef struct fair_queue {
    struct session_calls *first, *last; /* in the order of their turns; none is empty */
    struct session_calls *by_name[FAIR_QUEUE_BUCKETS];
} fair_queue;

/* False when memory runs out. */
bool fair_queue_push(fair_queue *self, service_call *call);

/* NULL if it is empty. */
service_call *fair_queue_pop(fair_queue *self);

/* Notes how long a call took. It counts only against calls that its session has waiting. */
void fair_queue_charge(fair_queue *self, const service_call *call, uint64_t work_us);

#endif
