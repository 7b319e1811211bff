/* Reads and writes one element of a described struct by its path, such as "items[3].count". */
#include "protocol/schema/scalar.h"
#include "protocol/schema/walk.h"

static bool parse_name(const char **path, field_walk *at)
{
    size_t length = strcspn(*path, ".[");
    while (walk_next(at)) {
        if (strncmp(at->field.name, *path, length) == 0 && at->field.name[length] == '\0') {
            *path += length;
            return true;
        }
    }
    return false;
}

/* The index is optional only for a field of one element. */
static bool parse_index(const char **path, uint32_t count, uint32_t *index)
{
    *index = 0;
    if (**path != '[')
        return count == 1;
    const char *first = *path + 1;
    const char *digit = first;
    for (; *digit >= '0' && *digit <= '9' && *index < count; digit++)
        *index = *index * 10 + (uint32_t)(*digit - '0');
    *path = digit + 1;
    return digit > first && *digit == ']' && *index < count;
}

static bool locate(const tw_component *component, const char *path, tw_field *element)
{
    for (uint32_t base = 0; component && path; component = element->of, base = element->offset) {
        field_walk at = { .owner = component, .base = base };
        uint32_t index;
        if (!parse_name(&path, &at) || !parse_index(&path, walk_length(&at.field), &index))
            return false;
        *element = walk_element(&at.field, index);
        if (element->type != TW_STRUCT)
            return *path == '\0';
        if (*path++ != '.')
            return false;
    }
    return false;
}

bool tw_field_get(const tw_component *component, const void *data, const char *path,
                  tw_value *value)
{
    tw_field element;
    return data && value && locate(component, path, &element) && scalar_get(&element, data, value);
}

bool tw_field_set(const tw_component *component, void *data, const char *path,
                  const tw_value *value)
{
    tw_field element;
    return data && value && locate(component, path, &element) && scalar_set(&element, data, value);
}
