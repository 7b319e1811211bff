#include "protocol/codec/layout.h"

#include "protocol/schema/walk.h"

#include <stdio.h>

typedef struct builder {
    layout *built;
    const char *component_name;
    audience to;
    bool exact;
    error *problem;
} builder;

static bool can_hold(const tw_component *component, const tw_field *held, const tw_field *sent,
                     error *problem)
{
    if (held->type != sent->type)
        return error_fail(problem, "%s.%s is %s here and %s on the server", component->name,
                          sent->name, description_type_name(held->type),
                          description_type_name(sent->type));
    bool is_text = sent->type == TW_STRING;
    uint32_t here = is_text ? held->size : walk_length(held);
    uint32_t there = is_text ? sent->size : walk_length(sent);
    return (is_text ? here >= there : here == there) ||
           error_fail(problem, "%s.%s has a length of %u here and %u on the server",
                      component->name, sent->name, here, there);
}

static bool add_leaf(builder *self, leaf added, bool is_held)
{
    layout *built = self->built;
    added.word = built->word_count;
    built->word_count += leaf_word_count(&added);
    built->byte_count += added.size;
    built->trajectory_count += is_held && added.kind == LEAF_TRAJECTORY;
    if (built->byte_count > TW_MAX_SYNCED_BYTES)
        return error_fail(self->problem, "%s has more than %d bytes of synced fields",
                          self->component_name, TW_MAX_SYNCED_BYTES);
    return !is_held || array_push(&built->leaves, added) ||
           error_fail(self->problem, "out of memory");
}

static bool add_struct(builder *self, const tw_component *sent, field_walk held);

/* `held` is at the start of the struct that holds the field. Its owner is NULL if none does. */
static bool add_field(builder *self, const tw_field *sent, field_walk held)
{
    bool is_held = held.owner && walk_find(&held, sent->name);
    if (is_held && !can_hold(held.owner, &held.field, sent, self->problem))
        return false;
    leaf added = sent->of ? (leaf){ 0 } : leaf_make(sent);
    for (uint32_t i = 0; i < walk_length(sent); i++) {
        added.offset = is_held ? walk_element(&held.field, i).offset : 0;
        field_walk inner = { .owner = is_held ? held.field.of : NULL, .base = added.offset };
        if (!(sent->of ? add_struct(self, sent->of, inner) : add_leaf(self, added, is_held)))
            return false;
    }
    return true;
}

static bool add_struct(builder *self, const tw_component *sent, field_walk held)
{
    for (field_walk at = held; at.owner && at.owner != sent && walk_next(&at);) {
        field_walk server = { .owner = sent };
        if (at.field.sync != TW_SYNC_NONE && !walk_find(&server, at.field.name))
            return error_fail(self->problem, "the server sends no field %s.%s", at.owner->name,
                              at.field.name);
    }
    for (field_walk at = { .owner = sent }; walk_next(&at);) {
        if (self->exact) {
            at.field.precision = 0;
            at.field.motion = TW_STEP;
        }
        if (layout_reaches(at.field.sync, self->to) && !add_field(self, &at.field, held))
            return false;
    }
    return true;
}

bool layout_build(layout *built, const tw_component *sent, const tw_component *held, audience to,
                  error *problem)
{
    *built = (layout){ 0 };
    builder state = { built, sent->name, to, sent->predicted && to == AUDIENCE_OWNER, problem };
    return add_struct(&state, sent, (field_walk){ .owner = held });
}

bool layout_build_exact(layout *built, const tw_component *sent, const tw_component *held,
                        error *problem)
{
    *built = (layout){ 0 };
    builder state = { built, sent->name, AUDIENCE_OWNER, true, problem };
    return add_struct(&state, sent, (field_walk){ .owner = held });
}

void layout_free(layout *self)
{
    array_free(&self->leaves);
}

bool layout_capture(const layout *self, const void *data, uint64_t *block)
{
    bool is_valid = true;
    memset(block, 0, self->word_count * sizeof *block);
    for (uint32_t i = 0; i < self->leaves.count; i++)
        is_valid &= leaf_capture(&self->leaves.items[i], data, block);
    return is_valid;
}

void layout_store(const layout *self, const uint64_t *block, uint64_t elapsed, void *data)
{
    for (uint32_t i = 0; i < self->leaves.count; i++)
        leaf_store(&self->leaves.items[i], block, elapsed, data);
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
        if (offset < at.field.offset || offset - at.field.offset >= at.field.size)
            continue;
        uint32_t index = (offset - at.field.offset) / description_element_size(&at.field);
        size_t used = strlen(name);
        if (walk_length(&at.field) > 1)
            snprintf(name + used, capacity - used, ".%s[%u]", at.field.name, index);
        else
            snprintf(name + used, capacity - used, ".%s", at.field.name);
        at = (field_walk){ .owner = at.field.of, .base = walk_element(&at.field, index).offset };
    }
}
