#include "tools/bot/timeline.h"

void timeline_offer(timeline *self, const moment *now)
{
    if (self->offered++ % (UINT64_C(1) << self->halvings))
        return;
    if (self->count == TIMELINE_CAPACITY) {
        self->count /= 2;
        self->halvings++;
        for (uint32_t i = 1; i < self->count; i++)
            self->moments[i] = self->moments[2 * i];
    }
    self->moments[self->count++] = *now;
}
