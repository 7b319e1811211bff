#include "client_lib/core/column.h"

#include "protocol/schema/description.h"

#include <assert.h>

bool column_set_add(column_set *self, const catalog *components, uint32_t number,
                    enum column_side side, const tw_component *description, error *problem)
{
    if (!array_extend(&self->all, components->components.count * COLUMN_SIDES) ||
        !map_put(&self->indices, (uintptr_t)description, number * COLUMN_SIDES + side) ||
        !array_reserve(&self->scratch, description->size))
        return error_fail(problem, "out of memory");

    const tw_component *sent = components->components.items[number].description;
    column *added = column_at(self, number, side);
    *added = (column){ .description = description, .number = number };
    for (audience to = 0; to < AUDIENCE_COUNT; to++)
        if (!layout_build(&added->layouts[to], sent, description, to, problem))
            return false;
    return true;
}

void column_deactivate(column *self)
{
    self->active = false;
    array_free(&self->row_plus_one);
    array_free(&self->rows);
    array_free(&self->entities);
    array_free(&self->values);
}

void column_set_free(column_set *self)
{
    for (uint32_t i = 0; i < self->all.count; i++) {
        column_deactivate(&self->all.items[i]);
        for (audience to = 0; to < AUDIENCE_COUNT; to++)
            layout_free(&self->all.items[i].layouts[to]);
    }
    array_free(&self->all);
    map_free(&self->indices);
    array_free(&self->scratch);
}

column *column_set_find(column_set *self, const catalog *components, const tw_component *component,
                        error *problem)
{
    uint32_t index = map_get(&self->indices, (uintptr_t)component);
    if (index != MAP_ABSENT)
        return &self->all.items[index];

    const char *name = component->name;
    uint32_t number = catalog_find(components, name);
    if (number < components->components.count &&
        column_at(self, number, COLUMN_CLIENT)->description)
        error_set(problem, "cannot read %s: " DESCRIPTION_IS_A_COPY, name);
    else
        error_set(problem, "%s is not among the synced components in the client's options", name);
    return NULL;
}

static bool add_row(column *self, uint32_t slot, tw_entity entity)
{
    size_t count = (size_t)self->rows.count + 1;
    /* The extra byte gives a tag's values an address. */
    if (!array_extend(&self->row_plus_one, slot + 1) || !array_reserve(&self->rows, count) ||
        !array_reserve(&self->values, count * self->description->size + 1) ||
        !array_push(&self->entities, entity))
        return false;
    self->rows.items[self->rows.count++] = (column_row){ COLUMN_STALE, slot };
    self->row_plus_one.items[slot] = self->rows.count;
    return true;
}

static void remove_row(column *self, uint32_t slot)
{
    uint32_t row = self->row_plus_one.items[slot] - 1;
    uint32_t last = self->entities.count = --self->rows.count;
    self->rows.items[row] = self->rows.items[last];
    self->entities.items[row] = self->entities.items[last];
    memmove(column_value(self, row), column_value(self, last), self->description->size);
    self->row_plus_one.items[self->rows.items[row].slot] = row + 1;
    self->row_plus_one.items[slot] = 0;
}

bool column_apply(column *self, uint32_t slot, tw_entity entity, enum tw_change_kind kind)
{
    if (!self->active)
        return true;
    assert((column_row_of(self, slot) == COLUMN_NO_ROW) == (kind == TW_ADDED));
    if (kind == TW_ADDED)
        return add_row(self, slot, entity);
    if (kind == TW_REMOVED)
        remove_row(self, slot);
    else
        self->rows.items[self->row_plus_one.items[slot] - 1].valid_until = COLUMN_STALE;
    return true;
}
