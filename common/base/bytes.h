/* Writes and reads plain bytes and LEB128 numbers. A failure is sticky: later calls do nothing or
 * give zero, so a caller checks once, at the end. */
#ifndef COMMON_BASE_BYTES_H
#define COMMON_BASE_BYTES_H

#include "common/base/array.h"

enum { BYTES_MAX_NUMBER = 10 };

typedef ARRAY(uint8_t) byte_array;

/* The zero value is empty. */
typedef struct byte_writer {
    byte_array bytes;
    bool failed; /* memory ran out */
} byte_writer;

typedef struct byte_reader {
    const uint8_t *at;
    size_t left;
    bool failed;
} byte_reader;

/* Returns how many bytes it stored. */
static inline uint32_t bytes_store_number(uint8_t *to, uint64_t number)
{
    uint32_t size = 0;
    for (; number > 127; number >>= 7)
        to[size++] = (uint8_t)(number | 128);
    to[size] = (uint8_t)number;
    return size + 1;
}

void bytes_put_number(byte_writer *self, uint64_t number);
void bytes_put(byte_writer *self, const void *data, size_t size);

/* A block is its size and then its bytes. A text is a block that ends with its NUL. */
void bytes_put_block(byte_writer *self, const void *data, size_t size);
void bytes_put_text(byte_writer *self, const char *text);

/* Fails above `max`. */
uint64_t bytes_get_number(byte_reader *self, uint64_t max);

/* The number of items that follow. Each takes a byte at least, which bounds a loop over them. */
uint32_t bytes_get_count(byte_reader *self);

/* Copies as much of what is left as fits, and returns its size. */
size_t bytes_read_some(byte_reader *self, void *into, size_t capacity);

/* These three borrow the reader's bytes. On failure they give NULL, an empty reader, and "". */
const uint8_t *bytes_get(byte_reader *self, size_t size);
byte_reader bytes_get_block(byte_reader *self);
const char *bytes_get_text(byte_reader *self);

#endif
