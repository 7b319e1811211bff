#include "protocol/schema/path.h"

#include "protocol/schema/list.h"
#include "protocol/schema/walk.h"

static bool parse_word(const char **path, const char *name)
{
    size_t length = strcspn(*path, ".[");
    bool matches = strncmp(name, *path, length) == 0 && name[length] == '\0';
    *path += matches ? length : 0;
    return matches;
}

static bool parse_name(const char **path, field_walk *at, tw_field *counted)
{
    while (walk_next(at)) {
        if (parse_word(path, at->field.name))
            return true;
        if (at->field.count_type && parse_word(path, at->field.count_name)) {
            *counted = at->field;
            at->field = description_count_field(counted);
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

bool path_locate(const tw_component *component, const char *path, path_target *found)
{
    tw_field *element = &found->element;
    found->counted = (tw_field){ 0 };
    found->list_count = 0;
    for (uint32_t base = 0; component && path; component = element->of, base = element->offset) {
        field_walk at = { .owner = component, .base = base };
        uint32_t index;
        if (!parse_name(&path, &at, &found->counted) ||
            !parse_index(&path, walk_length(&at.field), &index) ||
            found->list_count == sizeof found->lists / sizeof *found->lists)
            return false;
        if (at.field.count_type)
            found->lists[found->list_count++] = (path_step){ at.field, index };
        *element = walk_element(&at.field, index);
        if (element->type != TW_STRUCT)
            return *path == '\0';
        if (*path++ != '.')
            return false;
    }
    return false;
}

bool path_is_in_use(const path_target *self, const void *data)
{
    for (uint32_t i = 0; i < self->list_count; i++)
        if (self->lists[i].index >= list_length(&self->lists[i].list, data))
            return false;
    return true;
}
