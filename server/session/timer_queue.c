#include "server/session/timer_queue.h"

#include <assert.h>

static bool precedes(const queued_timer *a, const queued_timer *b)
{
    return a->due_tick != b->due_tick ? a->due_tick < b->due_tick : a->sequence < b->sequence;
}

bool timer_queue_push(timer_queue *self, queued_timer timer)
{
    if (!array_push(self, timer))
        return false;
    uint32_t at = self->count - 1;
    for (; at && precedes(&timer, &self->items[(at - 1) / 2]); at = (at - 1) / 2)
        self->items[at] = self->items[(at - 1) / 2];
    self->items[at] = timer;
    return true;
}

queued_timer timer_queue_pop(timer_queue *self)
{
    assert(self->count);
    queued_timer first = self->items[0], last = self->items[--self->count];
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < self->count; at = child) {
        child += child + 1 < self->count && precedes(&self->items[child + 1], &self->items[child]);
        if (!precedes(&self->items[child], &last))
            break;
        self->items[at] = self->items[child];
    }
    self->items[at] = last;
    return first;
}
