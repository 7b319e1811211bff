#include "protocol/wire/control.h"

#include "common/base/text.h"

#include <errno.h>
#include <string.h>

static int append(void *context, const char *data, size_t size)
{
    control_writer *writer = context;
    if (array_append(&writer->bytes, data, size))
        return 0;
    writer->out_of_memory = true;
    return -1;
}

void control_restart(control_writer *writer)
{
    writer->bytes.count = 0;
    writer->out_of_memory = false;
    msgpack_packer_init(&writer->packer, writer, append);
}

void control_put_encoded(control_writer *writer, const void *value, size_t size)
{
    append(writer, value, size);
}

void control_begin(control_writer *writer, const char *type, uint32_t keys)
{
    control_restart(writer);
    msgpack_pack_map(&writer->packer, keys + 1);
    control_put_text_entry(writer, "type", type);
}

void control_put_text(control_writer *writer, const char *text)
{
    msgpack_pack_str_with_body(&writer->packer, text, strlen(text));
}

void control_put_text_entry(control_writer *writer, const char *key, const char *text)
{
    control_put_text(writer, key);
    control_put_text(writer, text);
}

void control_put_number_entry(control_writer *writer, const char *key, uint64_t number)
{
    control_put_text(writer, key);
    msgpack_pack_uint64(&writer->packer, number);
}

void control_put_bytes_entry(control_writer *writer, const char *key, const void *bytes,
                             size_t size)
{
    control_put_text(writer, key);
    msgpack_pack_bin_with_body(&writer->packer, bytes, size);
}

void control_writer_free(control_writer *writer)
{
    array_free(&writer->bytes);
}

/* What a first byte announces: a big-endian length of `length_bytes`, which counts bytes or
 * `values_each` values, and `fixed` more bytes. */
typedef struct format {
    uint8_t length_bytes, values_each, fixed;
} format;

static const format formats[0x20] = {
    [0x04] = { 1, 0, 0 }, [0x05] = { 2, 0, 0 },  [0x06] = { 4, 0, 0 }, /* bin */
    [0x07] = { 1, 0, 1 }, [0x08] = { 2, 0, 1 },  [0x09] = { 4, 0, 1 }, /* ext */
    [0x0a] = { 0, 0, 4 }, [0x0b] = { 0, 0, 8 },                        /* float */
    [0x0c] = { 0, 0, 1 }, [0x0d] = { 0, 0, 2 },  [0x0e] = { 0, 0, 4 }, [0x0f] = { 0, 0, 8 },
    [0x10] = { 0, 0, 1 }, [0x11] = { 0, 0, 2 },  [0x12] = { 0, 0, 4 }, [0x13] = { 0, 0, 8 },
    [0x14] = { 0, 0, 2 }, [0x15] = { 0, 0, 3 },  [0x16] = { 0, 0, 5 }, /* fixext */
    [0x17] = { 0, 0, 9 }, [0x18] = { 0, 0, 17 },                       /* fixext */
    [0x19] = { 1, 0, 0 }, [0x1a] = { 2, 0, 0 },  [0x1b] = { 4, 0, 0 }, /* str */
    [0x1c] = { 2, 1, 0 }, [0x1d] = { 4, 1, 0 },                        /* array */
    [0x1e] = { 2, 2, 0 }, [0x1f] = { 4, 2, 0 },                        /* map */
};

/* msgpack-c allocates whatever a header claims, so first check that the bytes hold exactly one
 * value, with all that it claims. */
static bool is_one_whole_value(const uint8_t *bytes, size_t size)
{
    uint64_t at = 0;
    for (uint64_t remaining = 1; remaining > 0; remaining--) {
        if (at >= size)
            return false;
        uint8_t first = bytes[at++];
        if (first >= 0x80 && first < 0xa0) {
            remaining += (first & 0x0fU) * (first < 0x90 ? 2U : 1U);
        } else if (first >= 0xa0 && first < 0xc0) {
            at += first & 0x1fU;
        } else if (first >= 0xc0 && first < 0xe0) {
            format announced = formats[first - 0xc0];
            if (at + announced.length_bytes > size)
                return false;
            uint64_t length = 0;
            for (int i = 0; i < announced.length_bytes; i++)
                length = length << 8 | bytes[at++];
            remaining += length * announced.values_each;
            at += announced.fixed + (announced.values_each ? 0 : length);
        }
    }
    return at == size;
}

bool control_parse(control_message *parsed, const void *data, size_t size, error *problem)
{
    parsed->out_of_memory = false;
    if (!is_one_whole_value(data, size))
        return error_fail(problem, "a control message is not one MessagePack value");
    parsed->out_of_memory = !msgpack_zone_init(&parsed->zone, 1024);
    if (parsed->out_of_memory)
        return error_fail(problem, "out of memory");

    size_t offset = 0;
    errno = 0;
    if (msgpack_unpack(data, size, &offset, &parsed->zone, &parsed->root) ==
            MSGPACK_UNPACK_SUCCESS &&
        control_find(&parsed->root, "type", MSGPACK_OBJECT_STR))
        return true;
    /* msgpack-c's own result says the same of a value that is nested too deeply. */
    parsed->out_of_memory = errno == ENOMEM;
    control_free(parsed);
    return error_fail(problem, parsed->out_of_memory
                                   ? "out of memory"
                                   : "a control message is not a map with a type");
}

void control_free(control_message *parsed)
{
    msgpack_zone_destroy(&parsed->zone);
}

bool control_text_equals(const msgpack_object *object, const char *text)
{
    return object->type == MSGPACK_OBJECT_STR && object->via.str.size == strlen(text) &&
           memcmp(object->via.str.ptr, text, object->via.str.size) == 0;
}

bool control_is(const control_message *parsed, const char *type)
{
    return control_text_equals(control_find(&parsed->root, "type", MSGPACK_OBJECT_STR), type);
}

const msgpack_object *control_find(const msgpack_object *map, const char *key,
                                   msgpack_object_type type)
{
    for (uint32_t i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++) {
        const msgpack_object_kv *entry = &map->via.map.ptr[i];
        if (control_text_equals(&entry->key, key))
            return entry->val.type == type ? &entry->val : NULL;
    }
    return NULL;
}

bool control_get_text(const msgpack_object *map, const char *key, char *text, size_t capacity)
{
    const msgpack_object *value = control_find(map, key, MSGPACK_OBJECT_STR);
    if (!value)
        return false;
    msgpack_object_str found = value->via.str;
    if (found.size >= capacity || text_valid_length(found.ptr, found.size) != found.size)
        return false;
    if (found.size)
        memcpy(text, found.ptr, found.size);
    text[found.size] = '\0';
    return true;
}

bool control_get_number(const msgpack_object *map, const char *key, uint64_t max, uint64_t *number)
{
    const msgpack_object *value = control_find(map, key, MSGPACK_OBJECT_POSITIVE_INTEGER);
    if (!value || value->via.u64 > max)
        return false;
    *number = value->via.u64;
    return true;
}

bool control_get_flag(const msgpack_object *map, const char *key)
{
    uint64_t number;
    return control_get_number(map, key, 1, &number) && number;
}

size_t control_get_bytes(const control_message *parsed, const char *key, void *bytes,
                         size_t capacity)
{
    const msgpack_object *value = control_find(&parsed->root, key, MSGPACK_OBJECT_BIN);
    size_t size = value ? value->via.bin.size : 0;
    if (size && size <= capacity)
        memcpy(bytes, value->via.bin.ptr, size);
    return size;
}
