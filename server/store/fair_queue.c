#include "server/store/fair_queue.h"

typedef struct session_calls {
    call_queue calls;
    struct session_calls *next;
} session_calls;

static void append(fair_queue *self, session_calls *waiting)
{
    waiting->next = NULL;
    *(self->first ? &self->last->next : &self->first) = waiting;
    self->last = waiting;
}

/* By name, so that the order also holds from a session to the one that is restored after it. */
bool fair_queue_push(fair_queue *self, service_call *call)
{
    session_calls *own = self->first;
    while (own && strcmp(own->calls.first->session, call->session) != 0)
        own = own->next;
    if (!own) {
        own = calloc(1, sizeof *own);
        if (!own)
            return false;
        append(self, own);
    }
    call_queue_push(&own->calls, call);
    return true;
}

service_call *fair_queue_pop(fair_queue *self)
{
    session_calls *turn = self->first;
    if (!turn)
        return NULL;
    self->first = turn->next;
    service_call *call = call_queue_pop(&turn->calls);
    if (turn->calls.first)
        append(self, turn);
    else
        free(turn);
    return call;
}
