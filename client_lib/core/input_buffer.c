#include "client_lib/core/input_buffer.h"

#include <math.h>

bool input_buffer_init(input_buffer *self, const catalog *components, uint32_t tick_rate)
{
    const tw_component *description = self->bound ? self->bound : components->input;
    return input_history_init(&self->history, &components->input_layout, tick_rate) &&
           array_extend(&self->step_input, description ? description->size + 1 : 0);
}

void input_buffer_free(input_buffer *self)
{
    layout_free(&self->bound_layout);
    array_free(&self->step_input);
    input_history_free(&self->history);
    *self = (input_buffer){ 0 };
}

bool input_buffer_restart(input_buffer *self, const catalog *components, uint32_t tick_rate)
{
    self->tick = self->steered_tick = 0;
    input_history_free(&self->history);
    return input_history_init(&self->history, &components->input_layout, tick_rate);
}

bool input_buffer_set(input_buffer *self, const catalog *components, const tw_component *component,
                      const void *data, double render_tick, misfit_log *misfits, error *problem)
{
    if (component != components->input && component != self->bound)
        return error_fail(problem, "%s is not the game's input, or is not in the client's options",
                          component->name);
    const layout *fields =
        component == self->bound ? &self->bound_layout : &components->input_layout;
    if (!data && fields->leaves.count)
        return error_fail(problem, "no data was given for %s", component->name);
    layout_capture(fields, data, self->current);
    misfit_log_add(misfits, FROM_CLIENT, component,
                   layout_find_capture_misfit(fields, data, self->current));
    for (uint32_t i = 0; i < fields->leaves.count; i++) {
        const leaf *each = &fields->leaves.items[i];
        if (each->type == TW_BOOL && each->kind == LEAF_INTEGER && self->current[each->word] == 1)
            self->pressed[each->word / 64] |= (uint64_t)1 << each->word % 64;
    }
    self->render_tick = render_tick;
    self->active = true;
    return true;
}

uint32_t input_buffer_stamp(input_buffer *self, uint64_t until)
{
    if (until <= self->tick)
        return 0;
    /* At the start, or after a long pause, it is too late to send inputs for the missed ticks. */
    bool continues = self->tick && until - self->tick <= self->history.reuse_ticks;
    uint64_t first = continues ? self->tick + 1 : until;
    self->tick = until;
    if (!self->active)
        return 0;

    for (uint64_t tick = first; tick <= until; tick++) {
        /* A press that began and ended between two ticks still counts. */
        uint64_t block[CATALOG_MAX_INPUT_BYTES];
        for (uint32_t word = 0; word < self->history.word_count; word++)
            block[word] = self->current[word] | (self->pressed[word / 64] >> word % 64 & 1);
        memset(self->pressed, 0, sizeof self->pressed);
        double lag = fmax((double)tick - self->render_tick, 0) * INPUTS_LAG_PER_TICK;
        input_history_add(&self->history, tick, (uint64_t)(lag + 0.5), block);
        if (!input_history_is_zero(&self->history, input_history_at(&self->history, tick)))
            self->steered_tick = tick;
    }
    return (uint32_t)(until - first + 1);
}

const void *input_buffer_get(input_buffer *self, const catalog *components, uint64_t tick)
{
    const layout *fields = self->bound ? &self->bound_layout : &components->input_layout;
    if (components->input)
        input_store(input_history_at(&self->history, tick), fields, self->step_input.items);
    return self->step_input.items;
}
