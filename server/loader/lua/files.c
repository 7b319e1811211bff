/* Reads a script's source files and loads its C library, once for all of its VMs. */
#include "protocol/schema/description.h"
#include "server/loader/lua/internal.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { MAX_FILE_BYTES = 16 << 20 };

/* Returns the text, which the caller frees, or NULL. */
static char *read_text(FILE *stream, error *problem)
{
    char *buffer = malloc(MAX_FILE_BYTES + 1), *text = NULL;
    size_t size = buffer ? fread(buffer, 1, MAX_FILE_BYTES + 1, stream) : 0;
    if (ferror(stream))
        error_set(problem, "%s", strerror(errno));
    else if (size > MAX_FILE_BYTES)
        error_set(problem, "it is larger than %d MiB", MAX_FILE_BYTES >> 20);
    else if (buffer && memchr(buffer, '\0', size))
        error_set(problem, "it is not Lua source in UTF-8; it may be UTF-16 or bytecode");
    else if (!buffer || !(text = strndup(buffer, size)))
        error_set(problem, "out of memory");
    free(buffer);
    return text;
}

static bool add_file(script *self, const char *path, error *problem)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return errno != ENOENT && error_fail(problem, "%s", strerror(errno));
    script_file file = { .path = strdup(path), .text = read_text(stream, problem) };
    fclose(stream);
    if (file.text &&
        ((file.path && array_push(&self->files, file)) || error_fail(problem, "out of memory")))
        return true;
    free(file.path);
    free(file.text);
    return false;
}

const script_file *script_read(script *self, const char *path, error *problem)
{
    problem->text[0] = '\0';
    for (uint32_t i = 0; i < self->files.count; i++)
        if (strcmp(self->files.items[i].path, path) == 0)
            return &self->files.items[i];
    if (!self->first && add_file(self, path, problem))
        return &self->files.items[self->files.count - 1];
    if (problem->text[0])
        error_set(problem, "cannot read the script: %s: %s", problem->text, path);
    return NULL;
}

bool script_load_library(script *self, const char *name, error *problem)
{
    if (self->first || self->loaded_library.description)
        return self->loaded_library.description ||
               error_fail(problem, "the script named no library when it was loaded");
    if (!loader_open(&self->loaded_library, name, problem))
        return false;
    const tw_game *game = self->loaded_library.description;
    return description_upgrade(&self->library, sizeof self->library, game,
                               game->description_size) ||
           error_fail(problem, "the library " DESCRIPTION_IS_TOO_NEW);
}
