#include "common/base/bytes.h"

#include <string.h>

void bytes_put_number(byte_writer *self, uint64_t number)
{
    if (array_reserve(&self->bytes, (size_t)self->bytes.count + BYTES_MAX_NUMBER))
        self->bytes.count += bytes_store_number(self->bytes.items + self->bytes.count, number);
    else
        self->failed = true;
}

void bytes_put(byte_writer *self, const void *data, size_t size)
{
    self->failed |= !array_append(&self->bytes, data, size);
}

void bytes_put_block(byte_writer *self, const void *data, size_t size)
{
    bytes_put_number(self, size);
    bytes_put(self, data, size);
}

void bytes_put_text(byte_writer *self, const char *text)
{
    bytes_put_block(self, text, strlen(text) + 1);
}

static uint64_t fail(byte_reader *self)
{
    self->failed = true;
    self->left = 0;
    return 0;
}

uint64_t bytes_get_number(byte_reader *self, uint64_t max)
{
    uint64_t number = 0;
    for (uint32_t shift = 0; shift < 64 && self->left && !self->failed; shift += 7) {
        uint8_t byte = *self->at++;
        self->left--;
        number |= (uint64_t)(byte & 127) << shift;
        if (byte < 128)
            return number <= max ? number : fail(self);
    }
    return fail(self);
}

uint32_t bytes_get_count(byte_reader *self)
{
    uint64_t count = bytes_get_number(self, UINT32_MAX);
    return (uint32_t)(count <= self->left ? count : fail(self));
}

const uint8_t *bytes_get(byte_reader *self, size_t size)
{
    if (size > self->left || self->failed) {
        fail(self);
        return NULL;
    }
    self->at += size;
    self->left -= size;
    return self->at - size;
}

size_t bytes_read_some(byte_reader *self, void *into, size_t capacity)
{
    size_t size = capacity < self->left ? capacity : self->left;
    if (size)
        memcpy(into, bytes_get(self, size), size);
    return size;
}

byte_reader bytes_get_block(byte_reader *self)
{
    uint32_t size = bytes_get_count(self);
    const uint8_t *data = bytes_get(self, size);
    return (byte_reader){ data, data ? size : 0, self->failed };
}

const char *bytes_get_text(byte_reader *self)
{
    byte_reader block = bytes_get_block(self);
    if (block.left && !block.at[block.left - 1])
        return (const char *)block.at;
    fail(self);
    return "";
}
