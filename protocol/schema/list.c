#include "protocol/schema/list.h"

#include "protocol/schema/scalar.h"
#include "protocol/schema/walk.h"

uint32_t list_count_size(const tw_field *list)
{
    return description_element_size(&(tw_field){ .type = list->count_type });
}

uint32_t list_length(const tw_field *field, const void *data)
{
    uint32_t bound = walk_length(field);
    if (!field->count_type)
        return bound;
    uint64_t count = scalar_load((const char *)data + field->count_offset, field->count_type,
                                 list_count_size(field));
    if (scalar_is_signed(field->count_type) && (int64_t)count < 0)
        return 0;
    return count < bound ? (uint32_t)count : bound;
}

void list_set_count(const tw_field *list, void *data, uint32_t count)
{
    assert(list->count_type && count <= walk_length(list));
    scalar_store((char *)data + list->count_offset, list_count_size(list), count);
}

static void zero_elements(const tw_field *list, char *data, uint32_t first, uint32_t end)
{
    size_t size = description_element_size(list);
    if (first < end)
        memset(data + list->offset + first * size, 0, (end - first) * size);
}

void list_resize(const tw_field *list, void *data, uint32_t length)
{
    zero_elements(list, data, list_length(list, data), length);
    list_set_count(list, data, length);
}

uint32_t list_extent(const tw_field *array, const void *data)
{
    const char *bytes = (const char *)data + array->offset;
    uint32_t end = array->size, size = description_element_size(array);
    while (end && !bytes[end - 1])
        end--;
    return (end + size - 1) / size;
}

bool list_find_count(tw_field *array, const tw_component *owner, uint32_t base,
                     const tw_field *list)
{
    field_walk at = { .owner = owner, .base = base };
    if (!walk_find(&at, list->count_name) || !scalar_is_integer(at.field.type) ||
        walk_length(&at.field) != 1 || at.field.count_type || at.field.offset == array->offset)
        return false;
    array->count_name = at.field.name;
    array->count_type = at.field.type;
    array->count_offset = at.field.offset;
    return true;
}

bool list_is_within(const tw_component *description)
{
    for (field_walk at = { .owner = description }; walk_next(&at);)
        if (at.field.count_type || (at.field.of && list_is_within(at.field.of)))
            return true;
    return false;
}

void list_tidy_all(const tw_component *description, void *data)
{
    for (field_walk at = { .owner = description }; walk_next(&at);) {
        const tw_field *field = &at.field;
        uint32_t length = list_length(field, data);
        if (field->count_type) {
            list_set_count(field, data, length);
            zero_elements(field, data, length, walk_length(field));
        }
        if (field->of && length && list_is_within(field->of))
            for (uint32_t i = 0; i < length; i++)
                list_tidy_all(field->of, (char *)data + walk_element(field, i).offset);
    }
}

void list_cover_all(const tw_component *description, void *data)
{
    for (field_walk at = { .owner = description }; walk_next(&at);) {
        const tw_field *field = &at.field;
        if (field->count_type && list_extent(field, data) > list_length(field, data))
            list_set_count(field, data, list_extent(field, data));
        for (uint32_t i = 0; field->of && i < list_length(field, data); i++)
            list_cover_all(field->of, (char *)data + walk_element(field, i).offset);
    }
}
