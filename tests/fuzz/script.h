/* A fuzzer's input as a list of cues, each a verb and its bytes. A marker parts them, since lengths
 * would not survive a mutation that inserts a byte. */
#ifndef TESTS_FUZZ_SCRIPT_H
#define TESTS_FUZZ_SCRIPT_H

#include "common/base/array.h"
#include "tests/fuzz/target.h"

typedef ARRAY(uint8_t) script;

void script_add(script *self, uint8_t verb, const void *data, size_t size);
void script_add_text(script *self, uint8_t verb, const char *text);

/* Hands it over as a seed, and empties it. */
void script_keep(script *self, seed_keeper *keep);

/* Each copy is allocated to fit, so that ASan sees a read past its end. */
typedef struct cue {
    uint8_t verb;
    uint8_t *data;
    size_t size;
    char *text; /* the same bytes, and a NUL */
} cue;

/* Calls `perform` with each of the first few hundred cues, whose verbs are below `verbs`. */
void script_play(const uint8_t *data, size_t size, uint8_t verbs,
                 void (*perform)(void *context, const cue *next), void *context);

/* Zero past its end. */
static inline uint8_t cue_byte(const cue *self, size_t at)
{
    return at < self->size ? self->data[at] : 0;
}

#endif
