/* Writes and reads descriptions. One table says which attributes of a field each format has. */
#ifndef PROTOCOL_CODEC_ATTRIBUTES_H
#define PROTOCOL_CODEC_ATTRIBUTES_H

#include "protocol/wire/control.h"

#include <tickwire/schema.h>

/* docs/protocol.md, docs/formats.md and docs/admin.md specify these. */
typedef enum schema_format { FORMAT_WELCOME = 1, FORMAT_SAVE = 2, FORMAT_ADMIN = 4 } schema_format;

/* Returns the key of the field's next attribute, or NULL after the last. Start `cursor` at zero.
 * A value of the type TW_STRUCT stands for `field->of`. */
const char *attributes_next(const tw_field *field, schema_format format, size_t *cursor,
                            tw_value *value);

/* As MessagePack, for a welcome or a save. A welcome has only the synced fields, and no offsets. */
void attributes_write(control_writer *writer, const tw_component *component, schema_format format);

/* A checked description that lives in `zone`, or NULL. `map` may be NULL. */
const tw_component *attributes_read(const msgpack_object *map, schema_format format,
                                    msgpack_zone *zone, error *problem);

/* Zeroed and aligned for any type. NULL, with errno set to ENOMEM, when memory runs out. */
void *zone_allocate(msgpack_zone *zone, size_t size);

/* A C string. Also NULL if `object` is NULL, is not a string, or contains a NUL. */
const char *zone_copy_text(msgpack_zone *zone, const msgpack_object *object);

#endif
