/* Walks the fields of a checked description, and the elements of a field:
 *
 *     for (field_walk at = { .owner = component }; walk_next(&at);)
 *         for (uint32_t i = 0; i < walk_length(&at.field); i++)
 *             use(walk_element(&at.field, i));
 *
 * For a nested struct, start a walk over `at.field.of` with the element's offset as `base`. */
#ifndef PROTOCOL_SCHEMA_WALK_H
#define PROTOCOL_SCHEMA_WALK_H

#include "protocol/schema/description.h"

#include <assert.h>
#include <string.h>

typedef struct field_walk {
    const tw_component *owner;
    uint32_t base; /* added to each field's offsets */
    uint32_t next;
    tw_field field; /* the current one */
} field_walk;

static inline bool walk_next(field_walk *at)
{
    if (at->next == at->owner->field_count)
        return false;
    at->field = description_field(at->owner, at->next++);
    assert(at->field.name);
    at->field.offset += at->base;
    at->field.count_offset += at->base;
    return true;
}

/* Advances to the field with this name. False if there is none. */
static inline bool walk_find(field_walk *at, const char *name)
{
    while (walk_next(at))
        if (strcmp(at->field.name, name) == 0)
            return true;
    return false;
}

/* The number of elements: 1 unless the field is an array, and for a list its bound. A string is
 * one element. */
static inline uint32_t walk_length(const tw_field *field)
{
    return field->size / description_element_size(field);
}

/* One element, as a field with its own offset and size. */
static inline tw_field walk_element(const tw_field *field, uint32_t index)
{
    tw_field element = *field;
    element.count_type = 0;
    element.size = description_element_size(field);
    element.offset += index * element.size;
    return element;
}

#endif
