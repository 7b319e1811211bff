/* A fuzzer's input as a list of commands, each a verb and its bytes. A marker separates them, since
 * lengths would not survive a mutation that inserts a byte. */
#ifndef TESTS_FUZZ_SCRIPT_H
#define TESTS_FUZZ_SCRIPT_H

#include "common/base/array.h"
#include "protocol/wire/message.h"
#include "tests/fuzz/target.h"

typedef ARRAY(uint8_t) script;

void script_add(script *self, uint8_t verb, const void *data, size_t size);
void script_add_text(script *self, uint8_t verb, const char *text);

/* For a command whose first byte is an argument. */
void script_add_with(script *self, uint8_t verb, uint8_t first, const void *rest, size_t size);

/* Emits the script as a seed, and empties it. */
void script_emit(script *self, seed_sink *emit);

/* Each copy is allocated to fit, so that ASan sees a read past its end. */
typedef struct command {
    uint8_t verb;
    uint8_t *data;
    size_t size;
    char *text; /* the same bytes, and a NUL */
} command;

/* Calls `execute` with each of the first few hundred commands. Their verbs are below `verbs`. */
void script_run(const uint8_t *data, size_t size, uint8_t verbs,
                void (*execute)(void *context, const command *next), void *context);

/* Writes a file in a temporary folder, which is removed at exit. The path lasts until the next
 * call.
 */
const char *script_write_file(const char *name, const void *data, size_t size);

/* Returns zero past the end of the data. */
static inline uint8_t command_byte(const command *self, size_t at)
{
    return at < self->size ? self->data[at] : 0;
}

/* All but the first byte, as a message of that kind. */
static inline message command_rest(const command *self, message_kind kind)
{
    size_t skipped = self->size > 0;
    return (message){ kind, .data = self->data + skipped, .size = self->size - skipped };
}

#endif
