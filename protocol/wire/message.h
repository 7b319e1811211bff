/* MessagePack for control messages: each is a map with a "type", and keys that a reader does not
 * know are skipped. Wraps msgpack-c with the checks that it leaves to its caller. */
#ifndef PROTOCOL_WIRE_MESSAGE_H
#define PROTOCOL_WIRE_MESSAGE_H

#include "common/base/array.h"
#include "common/base/error.h"

#include <msgpack.h>

typedef struct message_writer {
    ARRAY(uint8_t) bytes;
    bool out_of_memory;
    msgpack_packer packer; /* points at the writer, which therefore must not move */
} message_writer;

/* Empties the writer, for a value that is to become part of messages. */
void message_restart(message_writer *writer);
void message_put_encoded(message_writer *writer, const void *value, size_t size);

/* Starts a message whose map has "type" and then `keys` more entries. */
void message_begin(message_writer *writer, const char *type, uint32_t keys);
void message_put_text(message_writer *writer, const char *text);
void message_put_text_entry(message_writer *writer, const char *key, const char *text);
void message_put_number_entry(message_writer *writer, const char *key, uint64_t number);
void message_writer_free(message_writer *writer);

typedef struct message {
    msgpack_zone zone;
    msgpack_object root; /* its strings point into the bytes that were parsed */
    bool out_of_memory;  /* why it was not parsed, if the bytes are not to blame */
} message;

/* Accepts one map and nothing after it. Only a message that was parsed needs freeing. */
bool message_parse(message *parsed, const void *data, size_t size, error *problem);
void message_free(message *parsed);
bool message_is(const message *parsed, const char *type);

/* The value under `key`, or NULL if `map` is no map, or holds no such value of that type. */
const msgpack_object *message_find(const msgpack_object *map, const char *key,
                                   msgpack_object_type type);

/* False unless the value is UTF-8 that fits. */
bool message_get_text(const msgpack_object *map, const char *key, char *text, size_t capacity);

/* False unless the value is a whole number from 0 to `max`. */
bool message_get_number(const msgpack_object *map, const char *key, uint64_t max, uint64_t *number);

#endif
