/* What a service implements: it takes calls on the loop's thread, and finishes each exactly once,
 * from any thread. */
#ifndef SERVER_SERVICES_SERVICE_H
#define SERVER_SERVICES_SERVICE_H

#include "server/calls/call.h"

typedef struct service service;
typedef struct services services;
typedef struct service_caller service_caller;

enum { CALL_OUTCOMES = TW_OUTCOME_UNKNOWN + 1 };

typedef struct service_call {
    /* From `start` until it finishes the call, these two belong to the service. */
    control_message request;
    struct service_call *next;

    /* For operators, so it must hold no secret. Only `start` may write it. */
    char summary[160];

    char session[TW_MAX_NAME + 1];
    tw_entity id;
    uint64_t started_us;
    service *kind;
    service_caller *caller; /* only for the loop's thread; NULL once it has gone */

    /* These are services.c's own. */
    services *owner;
    struct service_call *newer, *older;
    control_writer reply;
    uint32_t outcome;
    size_t size;
    uint8_t bytes[];
} service_call;

/* The first member of each service. */
struct service {
    const char *name; /* the type of its calls */
    void (*start)(service *self, service_call *call);

    /* Finishes whatever calls it still has, and frees the service. */
    void (*destroy)(service *self);

    bool is_unlimited;       /* its calls must not be refused, and are bounded in some other way */
    bool takes_remote_calls; /* from the other daemons of a fleet */

    /* Kept by services.c. */
    uint32_t under_way;
    uint64_t finished[CALL_OUTCOMES];
    uint64_t total_us; /* that the finished calls took */
};

/* Any thread. The reply is copied, and its `call` is filled in. */
void service_call_finish(service_call *call, const tw_reply *reply);
void service_call_fail(service_call *call, enum tw_outcome outcome, const char *format, ...)
    PRINTF_LIKE(3);

/* A first-in, first-out list of calls, linked by `next`. It is empty when zeroed. */
typedef struct call_queue {
    service_call *first, *last;
} call_queue;

static inline void call_queue_push(call_queue *self, service_call *call)
{
    call->next = NULL;
    *(self->first ? &self->last->next : &self->first) = call;
    self->last = call;
}

static inline service_call *call_queue_pop(call_queue *self)
{
    service_call *call = self->first;
    if (call)
        self->first = call->next;
    return call;
}

#endif
