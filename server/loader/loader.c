#include "server/loader/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

static bool is_library_file(const char *game)
{
    const char *extension = strrchr(game, '.');
    return extension && strcmp(extension, ".so") == 0;
}

static bool locate(const char *game, char path[PATH_MAX], error *problem)
{
    int length;
    if (strchr(game, '/')) {
        length = snprintf(path, PATH_MAX, "%s", game);
    } else if (is_library_file(game)) {
        /* Given a bare file name, dlopen would search the system's directories. */
        length = snprintf(path, PATH_MAX, "./%s", game);
    } else {
        char program[PATH_MAX];
        int failure = uv_exepath(program, &(size_t){ sizeof program });
        if (failure)
            return error_fail(problem, "cannot find this program's directory: %s",
                              uv_strerror(failure));
        length = snprintf(path, PATH_MAX, "%s/lib/tickwire/games/%s.so", dirname(dirname(program)),
                          game);
    }
    return length < PATH_MAX || error_fail(problem, "the game's path is too long");
}

bool loader_open(loaded_game *loaded, const char *game, error *problem)
{
    *loaded = (loaded_game){ 0 };
    char path[PATH_MAX];
    if (!locate(game, path, problem))
        return false;
    if (access(path, R_OK) != 0)
        return error_fail(problem, "cannot find the game '%.60s': %s: %s", game, strerror(errno),
                          path);

    /* Not uv_dlopen, which binds lazily: a missing function would end the process in mid-game. */
    loaded->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!loaded->library)
        return error_fail(problem, "cannot load the game: %s", dlerror());

    loaded->description = dlsym(loaded->library, "tw_game_description");
    if (!loaded->description) {
        loader_close(loaded);
        return error_fail(problem, "this library has no TW_GAME, so it is not a game: %s", path);
    }
    return true;
}

void loader_close(loaded_game *loaded)
{
    if (loaded->library)
        dlclose(loaded->library);
    *loaded = (loaded_game){ 0 };
}
