/* The stage's columns, and the values in them at the stage's time. */
#include "client_lib/core/stage.h"

#include "protocol/codec/blend.h"
#include "protocol/schema/description.h"

#include <math.h>

static bool add_column(stage *self, uint32_t number, bool bound, const tw_component *held,
                       error *problem)
{
    column_pair *pair = &self->columns.items[number];
    if (!map_put(&self->column_places, (uintptr_t)held, 2 * number + bound) ||
        !array_reserve(&self->towards, held->size))
        return error_fail(problem, "out of memory");
    return column_init(bound ? &pair->bound : &pair->described, self->components, number, held,
                       problem);
}

bool stage_describe_columns(stage *self, error *problem)
{
    if (!array_extend(&self->columns, self->components->components.count))
        return error_fail(problem, "out of memory");
    for (uint32_t i = 0; i < self->columns.count; i++)
        if (!add_column(self, i, false, self->components->components.items[i].description, problem))
            return false;
    return true;
}

bool stage_bind(stage *self, const tw_component *held, error *problem)
{
    return add_column(self, catalog_find(self->components, held->name), true, held, problem);
}

void stage_free_columns(stage *self)
{
    for (uint32_t i = 0; i < self->columns.count; i++) {
        column_free(&self->columns.items[i].described);
        column_free(&self->columns.items[i].bound);
    }
    array_free(&self->columns);
    map_free(&self->column_places);
    array_free(&self->towards);
}

static void explain_absence(const stage *self, const tw_component *component, error *problem)
{
    const char *name = component ? component->name : "NULL";
    uint32_t number = catalog_find(self->components, name);
    if (number < self->columns.count && self->columns.items[number].bound.held)
        error_set(problem, "cannot read %s: " DESCRIPTION_IS_A_COPY, name);
    else
        error_set(problem, "%s is not among the synced components in the client's options", name);
}

column *stage_find_column(stage *self, const tw_component *component, error *problem)
{
    uint32_t place = map_get(&self->column_places, (uintptr_t)component);
    if (place == MAP_ABSENT) {
        explain_absence(self, component, problem);
        return NULL;
    }
    column_pair *pair = &self->columns.items[place / 2];
    return place % 2 ? &pair->bound : &pair->described;
}

column *stage_column(stage *self, const tw_component *component, error *problem)
{
    column *values = stage_find_column(self, component, problem);
    if (!values || values->in_use)
        return values;

    values->in_use = true;
    for (uint32_t number = 0; number < self->actors.count; number++) {
        const actor *who = &self->actors.items[number];
        if (version_block(self->components, who->shown, values->number) &&
            !column_follow(values, number, self->ids.items[who->place], TW_ADDED)) {
            column_empty(values);
            error_set(problem, "out of memory");
            return NULL;
        }
    }
    return values;
}

/* The block that the value is on its way to, or NULL if it is not on its way. */
static const uint64_t *next_block(const stage *self, const actor *who, uint32_t number)
{
    const cue *next = who->first_cue;
    bool slides = next && next->state && self->time > next->from &&
                  next->state->teleports == who->shown->teleports &&
                  next->state->audience == who->shown->audience;
    return slides ? version_block(self->components, next->state, number) : NULL;
}

void *stage_refresh(stage *self, column *values, uint32_t row)
{
    column_row *state = &values->rows.items[row];
    const actor *who = &self->actors.items[state->actor];
    void *value = column_value(values, row);
    if (self->time <= state->holds_until && !who->first_cue)
        return value;

    const uint64_t *block = version_block(self->components, who->shown, values->number);
    const layout *shape = &values->layouts[who->shown->audience];
    const uint64_t *target = next_block(self, who, values->number);
    if (state->holds_until == COLUMN_CHANGED)
        memset(value, 0, values->held->size);
    blend_store(shape, block,
                actor_elapsed(who, who->shown, target ? who->first_cue->from : self->time), value);
    state->holds_until = target ? 0 : part_moves(shape, block) ? self->time : INFINITY;
    if (!target)
        return value;

    const cue *next = who->first_cue;
    layout_store(shape, target, next->tick - next->state->tick, self->towards.items);
    blend_towards(shape, value, self->towards.items,
                  (self->time - next->from) / ((double)next->tick - next->from));
    return value;
}
