#include "server/session/replay/serializer.h"

#include "protocol/schema/scalar.h"

uint64_t serialize_number(serializer *self, uint64_t value, uint64_t max)
{
    if (!self->writer)
        return bytes_get_number(&self->reader, max);
    bytes_put_number(self->writer, value);
    return value;
}

uint32_t serialize_count(serializer *self, uint32_t count)
{
    return self->writer ? (uint32_t)serialize_number(self, count, UINT32_MAX)
                        : bytes_get_count(&self->reader);
}

double serialize_real(serializer *self, double value)
{
    uint64_t word = scalar_word_of_real(TW_F64, value);
    return scalar_real_of_word(TW_F64, serialize_number(self, word, UINT64_MAX));
}

void serialize_bytes(serializer *self, void *bytes, size_t size)
{
    const uint8_t *read = self->writer ? NULL : bytes_get(&self->reader, size);
    if (self->writer)
        bytes_put(self->writer, bytes, size);
    else if (read && size)
        memcpy(bytes, read, size);
}

void serialize_text(serializer *self, char *text, size_t capacity)
{
    if (self->writer)
        bytes_put_text(self->writer, text);
    else
        snprintf(text, capacity, "%s", bytes_get_text(&self->reader));
}

void serialize_error(serializer *self, error *reason)
{
    serialize_text(self, reason->text, sizeof reason->text);
    SERIALIZE(self, reason->cause, UINT8_MAX);
}

void serialize_array(serializer *self, byte_array *bytes)
{
    if (!self->writer)
        bytes->count = 0;
    SERIALIZE_LENGTH(self, bytes);
    serialize_bytes(self, bytes->items, bytes->count);
}

void serialize_keys(serializer *self, hash_map *set)
{
    uint32_t count = serialize_count(self, set->count);
    if (self->writer) {
        for (uint32_t at = 0; at < set->capacity; at++)
            if (set->cells[at].key)
                bytes_put_number(self->writer, set->cells[at].key);
        return;
    }
    for (map_free(set); count > 0; count--) {
        uint64_t key = bytes_get_number(&self->reader, UINT64_MAX);
        self->out_of_memory |= key && !map_put(set, key, 0);
    }
}
