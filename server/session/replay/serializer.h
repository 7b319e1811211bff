/* Writes a checkpoint or reads one. One function then serves both directions for each part of the
 * state, so that they cannot disagree. */
#ifndef SERVER_SESSION_REPLAY_SERIALIZER_H
#define SERVER_SESSION_REPLAY_SERIALIZER_H

#include "common/base/bytes.h"
#include "common/base/error.h"
#include "common/base/map.h"

typedef struct serializer {
    byte_writer *writer; /* NULL when reading */
    byte_reader reader;
    bool out_of_memory;
} serializer;

static inline bool serializer_is_sound(const serializer *self)
{
    return !self->reader.failed && !self->out_of_memory;
}

/* Each writes the value and returns it, or returns what it reads. */
uint64_t serialize_number(serializer *self, uint64_t value, uint64_t max);
uint32_t serialize_count(serializer *self, uint32_t count);
double serialize_real(serializer *self, double value);

/* For a member of any integer, boolean or enumerated type. */
#define SERIALIZE(self, member, max) \
    ((member) = (__typeof__(member))serialize_number(self, (uint64_t)(member), max))

/* Gives an empty array its length, with items of zero. */
#define SERIALIZE_LENGTH(self, array)                            \
    do {                                                         \
        uint32_t length = serialize_count(self, (array)->count); \
        (self)->out_of_memory |= !array_extend(array, length);   \
    } while (0)

void serialize_bytes(serializer *self, void *bytes, size_t size);
void serialize_text(serializer *self, char *text, size_t capacity);
void serialize_error(serializer *self, error *reason);

/* Reading replaces what these hold. */
void serialize_array(serializer *self, byte_array *bytes);
void serialize_keys(serializer *self, hash_map *set); /* in any order */

#endif
