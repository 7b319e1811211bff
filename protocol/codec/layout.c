#include "protocol/codec/layout.h"

#include "protocol/schema/description.h"

#include <stdio.h>

/* Where a struct lies in the held component, or that it has no place there. */
typedef struct place {
    const tw_component *held;
    uint32_t offset;
} place;

typedef struct builder {
    layout *built;
    const char *component_name;
    audience to;
    bool exact;
    error *problem;
} builder;

static bool find_field(const tw_component *component, const char *name, tw_field *field)
{
    for (uint32_t i = 0; i < component->field_count; i++) {
        *field = description_field(component, i);
        if (strcmp(field->name, name) == 0)
            return true;
    }
    return false;
}

static uint32_t element_count(const tw_field *field)
{
    return field->size / description_element_size(field);
}

static bool can_hold(const tw_component *component, const tw_field *held, const tw_field *sent,
                     error *problem)
{
    bool is_text = sent->type == TW_STRING;
    if (held->type != sent->type)
        return error_fail(problem, "%s.%s is %s here and %s on the server", component->name,
                          sent->name, description_type_name(held->type),
                          description_type_name(sent->type));
    if (is_text ? held->size >= sent->size : element_count(held) == element_count(sent))
        return true;
    return error_fail(problem, "%s.%s has a length of %u here and %u on the server",
                      component->name, sent->name, is_text ? held->size : element_count(held),
                      is_text ? sent->size : element_count(sent));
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

static bool add_struct(builder *self, const tw_component *sent, place at);

static bool add_field(builder *self, const tw_field *sent, place at)
{
    tw_field held;
    bool is_held = at.held && find_field(at.held, sent->name, &held);
    if (is_held && !can_hold(at.held, &held, sent, self->problem))
        return false;

    leaf element = sent->of ? (leaf){ 0 } : leaf_make(sent);
    for (uint32_t i = 0; i < element_count(sent); i++) {
        element.offset =
            is_held ? at.offset + held.offset + i * description_element_size(&held) : 0;
        place inner = { is_held ? held.of : NULL, element.offset };
        if (!(sent->of ? add_struct(self, sent->of, inner) : add_leaf(self, element, is_held)))
            return false;
    }
    return true;
}

static bool add_struct(builder *self, const tw_component *sent, place at)
{
    for (uint32_t i = 0; at.held && at.held != sent && i < at.held->field_count; i++) {
        tw_field held = description_field(at.held, i);
        tw_field unused;
        if (held.sync != TW_SYNC_NONE && !find_field(sent, held.name, &unused))
            return error_fail(self->problem, "the server sends no field %s.%s", at.held->name,
                              held.name);
    }
    for (uint32_t i = 0; i < sent->field_count; i++) {
        tw_field field = description_field(sent, i);
        if (self->exact) {
            field.precision = 0;
            field.motion = TW_STEP;
        }
        if (layout_reaches(field.sync, self->to) && !add_field(self, &field, at))
            return false;
    }
    return true;
}

bool layout_build(layout *built, const tw_component *sent, const tw_component *held, audience to,
                  error *problem)
{
    *built = (layout){ 0 };
    bool exact = sent->predicted && to == AUDIENCE_OWNER;
    return add_struct(&(builder){ built, sent->name, to, exact, problem }, sent,
                      (place){ held, 0 });
}

bool layout_build_exact(layout *built, const tw_component *sent, const tw_component *held,
                        error *problem)
{
    *built = (layout){ 0 };
    return add_struct(&(builder){ built, sent->name, AUDIENCE_OWNER, true, problem }, sent,
                      (place){ held, 0 });
}

void layout_free(layout *self)
{
    array_free(&self->leaves);
}

bool layout_capture(const layout *self, const void *data, uint64_t *block)
{
    bool sound = true;
    memset(block, 0, self->word_count * sizeof *block);
    for (uint32_t i = 0; i < self->leaves.count; i++)
        sound &= leaf_capture(&self->leaves.items[i], data, block);
    return sound;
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

static tw_field field_at_offset(const tw_component *component, uint32_t offset)
{
    for (uint32_t i = 0;; i++) {
        tw_field field = description_field(component, i);
        if (offset >= field.offset && offset - field.offset < field.size)
            return field;
    }
}

void layout_name_leaf(const tw_component *component, uint32_t offset, char *name, size_t capacity)
{
    snprintf(name, capacity, "%s", component->name);
    while (component) {
        tw_field field = field_at_offset(component, offset);
        uint32_t element_size = description_element_size(&field);
        size_t used = strlen(name);
        offset -= field.offset;
        if (field.size > element_size)
            snprintf(name + used, capacity - used, ".%s[%u]", field.name, offset / element_size);
        else
            snprintf(name + used, capacity - used, ".%s", field.name);
        offset %= element_size;
        component = field.of;
    }
}
