#include "protocol/codec/layout.h"

#include "protocol/schema/walk.h"

#include <stdio.h>

void layout_free(layout *self)
{
    array_free(&self->leaves);
}

bool layout_capture(const layout *self, const void *data, uint64_t *block)
{
    bool is_valid = true;
    memset(block, 0, self->word_count * sizeof *block);
    for (uint32_t i = 0; i < self->leaves.count; i++) {
        const leaf *each = &self->leaves.items[i];
        is_valid &=
            (each->held == HELD_SAME ? leaf_capture : conversion_capture)(each, data, block);
    }
    return is_valid;
}

void layout_store(const layout *self, const uint64_t *block, uint64_t elapsed, void *data)
{
    for (uint32_t i = 0; i < self->leaves.count; i++)
        layout_store_leaf(&self->leaves.items[i], block, elapsed, data);
}

const leaf *layout_find_store_misfit(const layout *self, const uint64_t *block, void *scratch)
{
    for (uint32_t i = 0; self->converts && i < self->leaves.count; i++) {
        const leaf *each = &self->leaves.items[i];
        if (each->held != HELD_SAME && !conversion_store(each, block, 0, scratch))
            return each;
    }
    return NULL;
}

const leaf *layout_find_capture_misfit(const layout *self, const void *data, uint64_t *block)
{
    for (uint32_t i = 0; self->converts && i < self->leaves.count; i++) {
        const leaf *each = &self->leaves.items[i];
        if (each->held != HELD_SAME && !conversion_capture(each, data, block))
            return each;
    }
    return NULL;
}

void layout_advance(const layout *self, const uint64_t *from, uint64_t elapsed, uint64_t *to)
{
    memcpy(to, from, self->word_count * sizeof *to);
    for (uint32_t i = 0; self->trajectory_count && i < self->leaves.count; i++) {
        const leaf *each = &self->leaves.items[i];
        if (each->kind == LEAF_TRAJECTORY)
            to[each->word + TRAJECTORY_VALUE] = trajectory_at(from + each->word, elapsed);
    }
}

void layout_name_leaf(const tw_component *component, uint32_t offset, char *name, size_t capacity)
{
    snprintf(name, capacity, "%s", component->name);
    for (field_walk at = { .owner = component }; at.owner && walk_next(&at);) {
        size_t used = strlen(name);
        if (at.field.count_type && offset == at.field.count_offset)
            snprintf(name + used, capacity - used, ".%s", at.field.count_name);
        if (offset < at.field.offset || offset - at.field.offset >= at.field.size)
            continue;
        uint32_t index = (offset - at.field.offset) / description_element_size(&at.field);
        if (walk_length(&at.field) > 1 || at.field.count_type)
            snprintf(name + used, capacity - used, ".%s[%u]", at.field.name, index);
        else
            snprintf(name + used, capacity - used, ".%s", at.field.name);
        at = (field_walk){ .owner = at.field.of, .base = walk_element(&at.field, index).offset };
    }
}
