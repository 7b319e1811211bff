/* Where a struct's fields lay when it was saved: the part of its description that a save keeps. */
#ifndef SERVER_SAVES_LAYOUT_H
#define SERVER_SAVES_LAYOUT_H

#include "protocol/wire/message.h"

#include <tickwire/schema.h>

/* "u8", "f32", "string" and so on, for an enum tw_type. */
const char *layout_type_name(uint32_t type);

void layout_write(message_writer *writer, const tw_component *description);

/* Takes memory from a zone, and remembers if there was none. */
typedef struct layout_reader {
    msgpack_zone *zone;
    bool out_of_memory;
} layout_reader;

void *layout_allocate(layout_reader *reader, size_t size);

/* A copy with a NUL at its end, or NULL if `object` is NULL or no string. */
const char *layout_read_text(layout_reader *reader, const msgpack_object *object);

/* A description that passes description_check, or NULL. */
const tw_component *layout_read(layout_reader *reader, const msgpack_object *map);

#endif
