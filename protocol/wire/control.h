/* MessagePack for control messages: each is a map with a "type", and keys that a reader does not
 * know are skipped. Wraps msgpack-c with the checks that it leaves to its caller. */
#ifndef PROTOCOL_WIRE_CONTROL_H
#define PROTOCOL_WIRE_CONTROL_H

#include "protocol/wire/message.h"

#include <msgpack.h>

typedef struct control_writer {
    ARRAY(uint8_t) bytes;
    bool out_of_memory;
    msgpack_packer packer; /* points at the writer, which therefore must not move */
} control_writer;

/* Empties the writer, for a value that is to become part of messages. */
void control_restart(control_writer *writer);
void control_put_encoded(control_writer *writer, const void *value, size_t size);

/* Starts a message whose map has "type" and then `keys` more entries. */
void control_begin(control_writer *writer, const char *type, uint32_t keys);
void control_put_text(control_writer *writer, const char *text);
void control_put_text_entry(control_writer *writer, const char *key, const char *text);
void control_put_number_entry(control_writer *writer, const char *key, uint64_t number);
void control_put_bytes_entry(control_writer *writer, const char *key, const void *bytes,
                             size_t size);
void control_writer_free(control_writer *writer);

/* What was written, as a reliable message that borrows the writer's bytes. */
static inline message control_as_message(const control_writer *writer)
{
    return (message){ MESSAGE_RELIABLE, .data = writer->bytes.items, .size = writer->bytes.count };
}

typedef struct control_message {
    msgpack_zone zone;
    msgpack_object root; /* its strings point into the bytes that were parsed */
    bool out_of_memory;  /* parsing failed for that reason, and not because of the bytes */
} control_message;

/* Accepts one map and nothing after it. Only a message that was parsed needs freeing. */
bool control_parse(control_message *parsed, const void *data, size_t size, error *problem);
void control_free(control_message *parsed);
bool control_is(const control_message *parsed, const char *type);
bool control_text_equals(const msgpack_object *object, const char *text);

/* The value under `key`, or NULL if `map` is no map, or holds no such value of that type. */
const msgpack_object *control_find(const msgpack_object *map, const char *key,
                                   msgpack_object_type type);

/* False unless the value is UTF-8 that fits. */
bool control_get_text(const msgpack_object *map, const char *key, char *text, size_t capacity);

/* False unless the value is a whole number from 0 to `max`. */
bool control_get_number(const msgpack_object *map, const char *key, uint64_t max, uint64_t *number);

/* Whether the value is 1. */
bool control_get_flag(const msgpack_object *map, const char *key);

/* The size of the binary under `key`, or zero if there is none. It is copied only if it fits. */
size_t control_get_bytes(const control_message *parsed, const char *key, void *bytes,
                         size_t capacity);

#endif
