#include "client_lib/core/input_buffer.h"

#include <math.h>

bool hands_bind(hands *self, const catalog *components, const tw_component *held, error *problem)
{
    self->bound = held;
    return layout_build(&self->bound_shape, components->input, held, AUDIENCE_OWNER, problem);
}

bool hands_prepare(hands *self, const catalog *components, uint32_t tick_rate)
{
    const tw_component *held = self->bound ? self->bound : components->input;
    return input_history_init(&self->recent, &components->input_layout, tick_rate) &&
           array_extend(&self->value, held ? held->size + 1 : 0);
}

void hands_free(hands *self)
{
    layout_free(&self->bound_shape);
    array_free(&self->value);
    input_history_free(&self->recent);
    *self = (hands){ 0 };
}

bool hands_set(hands *self, const catalog *components, const tw_component *component,
               const void *data, double seen_time)
{
    if (!component || (component != components->input && component != self->bound))
        return false;
    const layout *shape = component == self->bound ? &self->bound_shape : &components->input_layout;
    layout_capture(shape, data, self->current);
    for (uint32_t i = 0; i < shape->leaves.count; i++) {
        uint32_t word = shape->leaves.items[i].word;
        if (shape->leaves.items[i].type == TW_BOOL)
            self->pressed[word / 64] |= self->current[word] << word % 64;
    }
    self->seen_time = seen_time;
    self->active = true;
    return true;
}

uint32_t hands_stamp(hands *self, uint64_t until)
{
    /* Ticks that went by unnoticed, as at the start, are too late to make up for. */
    uint64_t first =
        self->tick && until - self->tick <= self->recent.lasts ? self->tick + 1 : until;
    if (until <= self->tick)
        return 0;
    self->tick = until;
    if (!self->active)
        return 0;

    for (uint64_t tick = first; tick <= until; tick++) {
        /* A press that began and ended between two ticks still counts. */
        uint64_t block[CATALOG_MAX_INPUT_BYTES];
        for (uint32_t word = 0; word < self->recent.word_count; word++)
            block[word] = self->current[word] | (self->pressed[word / 64] >> word % 64 & 1);
        memset(self->pressed, 0, sizeof self->pressed);
        double lag = fmax((double)tick - self->seen_time, 0) * INPUTS_LAG_PER_TICK;
        input_history_add(&self->recent, tick, (uint64_t)(lag + 0.5), block);
    }
    return (uint32_t)(until - first + 1);
}

const void *hands_recall(hands *self, const catalog *components, uint64_t tick)
{
    if (components->input)
        input_store(input_history_at(&self->recent, tick),
                    self->bound ? &self->bound_shape : &components->input_layout,
                    self->value.items);
    return self->value.items;
}
