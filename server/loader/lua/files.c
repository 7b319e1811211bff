/* Reads a script's source files and loads its C library, once for all of its VMs. */
#include "protocol/schema/description.h"
#include "server/loader/lua/internal.h"

#include <errno.h>
#include <string.h>

enum { MAX_FILE_BYTES = 16 << 20 };

const game_file *script_read(script *self, const char *path, error *problem)
{
    const game_file *file = game_files_read(self->files, path, MAX_FILE_BYTES);
    problem->text[0] = '\0';
    if (file && !memchr(file->bytes, '\0', file->size))
        return file;
    if (file)
        error_set(problem, "it is not Lua source in UTF-8; it may be UTF-16 or bytecode");
    else if (errno == EFBIG)
        error_set(problem, "it is larger than %d MiB", MAX_FILE_BYTES >> 20);
    else if (errno != ENOENT)
        error_set(problem, "%s", errno == ENOMEM ? "out of memory" : strerror(errno));
    if (problem->text[0])
        error_set(problem, "cannot read the script: %s: %s", problem->text, path);
    return NULL;
}

bool script_load_library(script *self, const char *name, error *problem)
{
    if (self->first || self->loaded_library.description)
        return self->loaded_library.description ||
               error_fail(problem, "the script named no library when it was loaded");
    if (!loader_open_from(&self->loaded_library, name, self->files, problem))
        return false;
    const tw_game *game = self->loaded_library.description;
    return description_upgrade(&self->library, sizeof self->library, game,
                               game->description_size) ||
           error_fail(problem, "the library " DESCRIPTION_IS_TOO_NEW);
}
