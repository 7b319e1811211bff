/* Reads and writes one element of a described struct by its path. */
#include "protocol/schema/list.h"
#include "protocol/schema/path.h"
#include "protocol/schema/scalar.h"
#include "protocol/schema/walk.h"

bool tw_field_get(const tw_component *component, const void *data, const char *path,
                  tw_value *value)
{
    static const tw_quat zeros; /* the largest scalar; as a string it is empty */
    path_target found;
    if (!data || !value || !path_locate(component, path, &found))
        return false;
    if (path_is_in_use(&found, data))
        return scalar_get(&found.element, data, value);

    /* A program from before lists takes one for an array, and expects every read to succeed. */
    tw_field element = { .type = found.element.type, .size = 1 };
    scalar_get(&element, &zeros, value);
    return false;
}

static void grow_lists(const path_target *self, void *data)
{
    for (uint32_t i = 0; i < self->list_count; i++)
        if (self->lists[i].index >= list_length(&self->lists[i].list, data))
            list_resize(&self->lists[i].list, data, self->lists[i].index + 1);
}

static bool set_length(const path_target *self, void *data, const tw_value *value)
{
    uint32_t length;
    if (!scalar_set(&(tw_field){ .type = TW_U32, .size = sizeof length }, &length, value) ||
        length > walk_length(&self->counted))
        return false;
    grow_lists(self, data);
    list_resize(&self->counted, data, length);
    return true;
}

bool tw_field_set(const tw_component *component, void *data, const char *path,
                  const tw_value *value)
{
    path_target found;
    if (!data || !value || !path_locate(component, path, &found))
        return false;
    if (found.counted.count_type)
        return set_length(&found, data, value);
    /* The first write finds out whether the value fits, before any list has grown. */
    if (!scalar_set(&found.element, data, value))
        return false;
    if (path_is_in_use(&found, data))
        return true;
    grow_lists(&found, data);
    return scalar_set(&found.element, data, value);
}
