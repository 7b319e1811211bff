#include "tests/fuzz/script.h"

#include <string.h>

enum { MAX_CUES = 400 };

static const uint8_t marker[] = { '\n', '~', '~', '\n' };

uint64_t target_accepted;

static void append(script *self, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        REQUIRE(array_push(self, bytes[i]));
}

void script_add(script *self, uint8_t verb, const void *data, size_t size)
{
    append(self, &verb, 1);
    append(self, data, size);
    append(self, marker, sizeof marker);
}

void script_add_text(script *self, uint8_t verb, const char *text)
{
    script_add(self, verb, text, strlen(text));
}

void script_keep(script *self, seed_keeper *keep)
{
    keep(self->items, self->count);
    array_free(self);
}

static void *copy_of(const uint8_t *bytes, size_t size, size_t zeros)
{
    void *copy = calloc(size + zeros, 1); /* NOLINT(*.UnixAPI): no byte of it may be read then */
    REQUIRE(copy);
    return memcpy(copy, bytes, size);
}

void script_play(const uint8_t *data, size_t size, uint8_t verbs,
                 void (*perform)(void *context, const cue *next), void *context)
{
    for (size_t at = 0, count = 0; at < size && count < MAX_CUES; count++) {
        cue next = { .verb = data[at++] % verbs };
        const uint8_t *end = memmem(data + at, size - at, marker, sizeof marker);
        next.size = end ? (size_t)(end - data) - at : size - at;
        next.data = copy_of(data + at, next.size, 0);
        next.text = copy_of(data + at, next.size, 1);
        perform(context, &next);
        free(next.data);
        free(next.text);
        at += next.size + sizeof marker;
    }
}
