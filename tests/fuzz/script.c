#include "tests/fuzz/script.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { MAX_COMMANDS = 400 };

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

void script_add_with(script *self, uint8_t verb, uint8_t first, const void *rest, size_t size)
{
    append(self, &verb, 1);
    script_add(self, first, rest, size);
}

void script_emit(script *self, seed_sink *emit)
{
    emit(self->items, self->count);
    array_free(self);
}

static void *copy_of(const uint8_t *bytes, size_t size, size_t zeros)
{
    void *copy = calloc(size + zeros, 1); /* NOLINT(*.UnixAPI): the size may be zero */
    REQUIRE(copy);
    return memcpy(copy, bytes, size);
}

void script_run(const uint8_t *data, size_t size, uint8_t verbs,
                void (*execute)(void *context, const command *next), void *context)
{
    for (size_t at = 0, count = 0; at < size && count < MAX_COMMANDS; count++) {
        command next = { .verb = data[at++] % verbs };
        const uint8_t *end = memmem(data + at, size - at, marker, sizeof marker);
        next.size = end ? (size_t)(end - data) - at : size - at;
        next.data = copy_of(data + at, next.size, 0);
        next.text = copy_of(data + at, next.size, 1);
        execute(context, &next);
        free(next.data);
        free(next.text);
        at += next.size + sizeof marker;
    }
}

static char folder[] = "/tmp/tickwire-fuzz-XXXXXX", path[PATH_MAX];

static void remove_folder(void)
{
    unlink(path);
    rmdir(folder);
}

const char *script_write_file(const char *name, const void *data, size_t size)
{
    if (*path)
        unlink(path);
    else
        REQUIRE(mkdtemp(folder) && atexit(remove_folder) == 0);
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
    return path;
}
