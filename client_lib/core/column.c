#include "client_lib/core/column.h"

bool column_init(column *self, const catalog *components, uint32_t number, const tw_component *held,
                 error *problem)
{
    const tw_component *sent = components->components.items[number].description;
    *self = (column){ .held = held, .number = number };

    for (audience to = 0; to < AUDIENCE_COUNT; to++)
        if (!layout_build(&self->layouts[to], sent, held, to, problem))
            return false;
    return true;
}

void column_empty(column *self)
{
    self->in_use = false;
    array_free(&self->row_after);
    array_free(&self->rows);
    array_free(&self->entities);
    array_free(&self->values);
}

void column_free(column *self)
{
    column_empty(self);
    for (audience to = 0; to < AUDIENCE_COUNT; to++)
        layout_free(&self->layouts[to]);
}

static bool add(column *self, uint32_t actor, tw_entity entity)
{
    size_t count = (size_t)self->rows.count + 1;
    /* The extra byte gives a tag's values an address. */
    if (!array_extend(&self->row_after, actor + 1) || !array_reserve(&self->rows, count) ||
        !array_reserve(&self->values, count * self->held->size + 1) ||
        !array_push(&self->entities, entity))
        return false;
    self->rows.items[self->rows.count++] = (column_row){ COLUMN_CHANGED, actor };
    self->row_after.items[actor] = self->rows.count;
    return true;
}

static void take_out(column *self, uint32_t actor)
{
    uint32_t row = self->row_after.items[actor] - 1;
    uint32_t last = self->entities.count = --self->rows.count;
    self->rows.items[row] = self->rows.items[last];
    self->entities.items[row] = self->entities.items[last];
    memmove(column_value(self, row), column_value(self, last), self->held->size);
    self->row_after.items[self->rows.items[row].actor] = row + 1;
    self->row_after.items[actor] = 0;
}

bool column_follow(column *self, uint32_t actor, tw_entity entity, enum tw_change_kind kind)
{
    if (!self->in_use)
        return true;
    if (kind == TW_ADDED)
        return add(self, actor, entity);
    if (kind == TW_REMOVED)
        take_out(self, actor);
    else
        self->rows.items[self->row_after.items[actor] - 1].holds_until = COLUMN_CHANGED;
    return true;
}
