#include "protocol/schema/description.h"
#include "server/loader/lua/state.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { MAX_FILE_BYTES = 16 << 20 };

static bool read_whole(FILE *stream, script_file *file, error *problem)
{
    char *text = malloc(MAX_FILE_BYTES + 1);
    if (!text)
        return error_fail(problem, "out of memory");
    file->size = fread(text, 1, MAX_FILE_BYTES + 1, stream);
    if (ferror(stream))
        error_set(problem, "%s", strerror(errno));
    else if (file->size > MAX_FILE_BYTES)
        error_set(problem, "it is larger than %d MiB", MAX_FILE_BYTES >> 20);
    else if (memchr(text, '\0', file->size))
        error_set(problem, "it is not Lua source in UTF-8; it may be UTF-16 or bytecode");
    else if (!(file->text = strndup(text, file->size)))
        error_set(problem, "out of memory");
    free(text);
    return file->text;
}

static bool add_file(script *self, const char *path, FILE *stream, error *problem)
{
    script_file file = { .path = strdup(path) };
    if (read_whole(stream, &file, problem) &&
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
    if (self->first)
        return NULL;

    FILE *stream = fopen(path, "rbe");
    if (!stream && errno == ENOENT)
        return NULL;
    bool added =
        stream ? add_file(self, path, stream, problem) : error_fail(problem, "%s", strerror(errno));
    if (stream)
        fclose(stream);
    if (added)
        return &self->files.items[self->files.count - 1];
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

script *script_open(const char *path, error *problem)
{
    script *self = calloc(1, sizeof *self);
    if (!self) {
        error_set(problem, "out of memory");
        return NULL;
    }
    snprintf(self->path, sizeof self->path, "%s", path);
    if (script_read(self, path, problem))
        self->first = machine_open(self, &(session_config){ 0 }, problem);
    else if (!problem->text[0])
        error_set(problem, "cannot find the game: %s: %s", strerror(ENOENT), path);
    if (self->first)
        return self;
    script_close(self);
    return NULL;
}

void script_close(script *self)
{
    if (!self)
        return;
    machine_close(self->first);
    loader_close(&self->loaded_library);
    for (uint32_t i = 0; i < self->files.count; i++) {
        free(self->files.items[i].path);
        free(self->files.items[i].text);
    }
    array_free(&self->files);
    free(self);
}

const tw_game *script_game(const script *self)
{
    return &self->first->bridge.game;
}
