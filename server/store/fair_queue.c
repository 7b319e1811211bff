#include "server/store/fair_queue.h"

#include "common/base/random.h"

/* A turn pays for one quantum. The debt is bounded, since a call may be slow by another's fault. */
enum { QUANTUM_US = 200, MAX_DEBT_US = 100 * QUANTUM_US };

typedef struct session_calls {
    call_queue calls;
    uint64_t debt_us;
    struct session_calls *next, *next_in_bucket;
} session_calls;

static void append(fair_queue *self, session_calls *waiting)
{
    waiting->next = NULL;
    *(self->first ? &self->last->next : &self->first) = waiting;
    self->last = waiting;
}

/* By name, so that the order also holds from a session to the one that is restored after it. */
static session_calls **find_link(fair_queue *self, const char *name)
{
    session_calls **link = &self->by_name[random_hash(0, name, strlen(name)) % FAIR_QUEUE_BUCKETS];
    while (*link && strcmp((*link)->calls.first->session, name) != 0)
        link = &(*link)->next_in_bucket;
    return link;
}

bool fair_queue_push(fair_queue *self, service_call *call)
{
    session_calls **link = find_link(self, call->session);
    if (!*link) {
        *link = calloc(1, sizeof **link);
        if (!*link)
            return false;
        append(self, *link);
    }
    call_queue_push(&(*link)->calls, call);
    return true;
}

static session_calls *take_turn(fair_queue *self)
{
    for (;;) {
        session_calls *turn = self->first;
        self->first = turn->next;
        if (turn->debt_us <= QUANTUM_US || !self->first) {
            turn->debt_us = 0;
            return turn;
        }
        turn->debt_us -= QUANTUM_US;
        append(self, turn);
    }
}

service_call *fair_queue_pop(fair_queue *self)
{
    if (!self->first)
        return NULL;
    session_calls *turn = take_turn(self);
    session_calls **link = find_link(self, turn->calls.first->session);
    service_call *call = call_queue_pop(&turn->calls);
    if (turn->calls.first) {
        append(self, turn);
    } else {
        *link = turn->next_in_bucket;
        free(turn);
    }
    return call;
}

void fair_queue_charge(fair_queue *self, const service_call *call, uint64_t work_us)
{
    session_calls *own = *find_link(self, call->session);
    if (own)
        own->debt_us = work_us < MAX_DEBT_US ? work_us : MAX_DEBT_US;
}
