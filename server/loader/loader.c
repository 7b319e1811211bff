#include "server/loader/loader.h"

#include "server/loader/lua/script.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>
#include <uv.h>

static bool has_extension(const char *game, const char *wanted)
{
    const char *extension = strrchr(game, '.');
    return extension && strcasecmp(extension, wanted) == 0;
}

bool loader_is_script(const char *path)
{
    return has_extension(path, ".lua");
}

bool loader_locate(const char *game, char path[PATH_MAX], error *problem)
{
    int length;
    if (strchr(game, '/')) {
        length = snprintf(path, PATH_MAX, "%s", game);
    } else if (has_extension(game, ".so") || loader_is_script(game)) {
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

/* dlopen maps a library without a look at its length, and a short one ends the process. */
static bool is_cut_short(int file)
{
    ElfW(Ehdr) header;
    off_t size = lseek(file, 0, SEEK_END);
    return pread(file, &header, sizeof header, 0) == sizeof header &&
           memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
           header.e_shoff + (size_t)header.e_shnum * header.e_shentsize > (size_t)size;
}

/* The descriptor of a copy in memory, or -1. */
static int copy_file(int original)
{
    int copy = memfd_create("game", MFD_CLOEXEC);
    ssize_t sent = copy < 0 ? -1 : 1;
    while (sent > 0 || (sent < 0 && copy >= 0 && errno == EINTR))
        sent = sendfile(copy, original, NULL, INT_MAX);
    if (sent < 0 && copy >= 0)
        close(copy);
    return sent < 0 ? -1 : copy;
}

/* By process id and not "self", so that a debugger finds the symbols too. */
static void name_copy(int copy, char name[PATH_MAX])
{
    char process[32] = "";
    ssize_t length = readlink("/proc/self", process, sizeof process - 1);
    snprintf(name, PATH_MAX, "/proc/%s/fd/%d", length > 0 ? process : "self", copy);
}

static bool load_copy(loaded_game *loaded, const char *path, error *problem)
{
    if (is_cut_short(loaded->copy))
        return error_fail(problem, "cannot load the game: the file is cut short: %s", path);
    char name[PATH_MAX];
    name_copy(loaded->copy, name);

    /* Not uv_dlopen, which binds lazily: a missing function would end the process in mid-game. */
    loaded->library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (loaded->library)
        return true;
    const char *cause = dlerror();
    if (strncmp(cause, name, strlen(name)) == 0)
        cause += strlen(name) + strlen(": ");
    return error_fail(problem, "cannot load the game: %s: %s", cause, path);
}

bool loader_open(loaded_game *loaded, const char *game, error *problem)
{
    *loaded = (loaded_game){ 0 };
    char path[PATH_MAX];
    if (!loader_locate(game, path, problem))
        return false;
    if (loader_is_script(path)) {
        loaded->script = script_open(path, problem);
        loaded->description = loaded->script ? script_game(loaded->script) : NULL;
        return loaded->script;
    }
    int original = open(path, O_RDONLY | O_CLOEXEC);
    if (original < 0)
        return error_fail(problem, "cannot find the game '%.60s': %s: %s", game, strerror(errno),
                          path);
    loaded->copy = copy_file(original);
    if (loaded->copy < 0)
        error_set(problem, "cannot read the game as a file: %s: %s", strerror(errno), path);
    close(original);
    if (loaded->copy < 0)
        return false;
    if (!load_copy(loaded, path, problem)) {
        close(loaded->copy);
        return false;
    }

    loaded->description = dlsym(loaded->library, "tw_game_description");
    if (!loaded->description) {
        loader_close(loaded);
        return error_fail(problem, "this library has no TW_GAME, so it is not a game: %s", path);
    }
    return true;
}

void loader_close(loaded_game *loaded)
{
    script_close(loaded->script);
    loaded->script = NULL;
    if (!loaded->library)
        return;
    dlclose(loaded->library);

    /* Some libraries never unload. Such a one keeps its name, or a later game would be taken for
     * it. */
    char name[PATH_MAX];
    name_copy(loaded->copy, name);
    if (!dlopen(name, RTLD_NOW | RTLD_NOLOAD))
        close(loaded->copy);
    *loaded = (loaded_game){ 0 };
}

session *loader_create_session(const loaded_game *loaded, const session_config *config,
                               error *problem)
{
    session_config completed = *config;
    completed.game = loaded->description;
    if (loaded->script && !machine_open(loaded->script, &completed, problem))
        return NULL;
    session *made = session_create(&completed, problem);
    if (!made)
        machine_close(completed.game_context);
    return made;
}

void loader_destroy_session(session *made)
{
    machine *lua = made ? session_game_context(session_world(made)) : NULL;
    session_destroy(made);
    machine_close(lua);
}
