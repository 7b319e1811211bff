#include "tools/bot/timeline.h"

void timeline_add(timeline *self, const timeline_sample *now)
{
    if (self->added++ % (UINT64_C(1) << self->halvings))
        return;
    if (self->count == TIMELINE_CAPACITY) {
        self->count /= 2;
        self->halvings++;
        for (uint32_t i = 1; i < self->count; i++)
            self->samples[i] = self->samples[2 * i];
    }
    self->samples[self->count++] = *now;
}
