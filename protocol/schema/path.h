/* Finds one element of a described struct by its path, such as "items[3].count". */
#ifndef PROTOCOL_SCHEMA_PATH_H
#define PROTOCOL_SCHEMA_PATH_H

#include <tickwire/schema.h>

typedef struct path_step {
    tw_field list;
    uint32_t index;
} path_step;

/* All offsets are in the whole struct. */
typedef struct path_target {
    tw_field element;
    tw_field counted; /* if the element is a count, its list; otherwise zero */
    uint32_t list_count;
    path_step lists[TW_MAX_NESTING + 1]; /* that the path goes through, outermost first */
} path_target;

/* False if there is no such element. The component and the path may be NULL. */
bool path_locate(const tw_component *component, const char *path, path_target *found);

/* False if the element is past the end of a list. */
bool path_is_in_use(const path_target *self, const void *data);

#endif
