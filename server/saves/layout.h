/* Where a struct's fields lay when it was saved: the part of its description that a save keeps. */
#ifndef SERVER_SAVES_LAYOUT_H
#define SERVER_SAVES_LAYOUT_H

#include "protocol/wire/control.h"

#include <tickwire/schema.h>

void save_layout_write(control_writer *writer, const tw_component *description);

/* Takes memory from a zone, and remembers if there was none. */
typedef struct save_memory {
    msgpack_zone *zone;
    bool out_of_memory;
} save_memory;

void *save_allocate(save_memory *memory, size_t size);

/* A copy with a NUL at its end, or NULL if `object` is NULL or no string. */
const char *save_copy_text(save_memory *memory, const msgpack_object *object);

/* A description that passes description_check, or NULL. */
const tw_component *save_layout_read(save_memory *memory, const msgpack_object *map);

#endif
