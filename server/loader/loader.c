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

static bool has_extension(const char *game, const char *expected)
{
    const char *extension = strrchr(game, '.');
    return extension && strcasecmp(extension, expected) == 0;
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

/* dlopen does not check the file's length, so a truncated library would crash the process. */
static bool is_truncated(int file)
{
    ElfW(Ehdr) header;
    off_t size = lseek(file, 0, SEEK_END);
    return pread(file, &header, sizeof header, 0) == sizeof header &&
           memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
           header.e_shoff + (size_t)header.e_shnum * header.e_shentsize > (size_t)size;
}

/* Returns the descriptor of an in-memory copy, or -1. */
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

/* Uses the process id instead of "self", so that a debugger can open the path to read symbols. */
static void descriptor_path(int descriptor, char name[PATH_MAX])
{
    char process[32] = "";
    ssize_t length = readlink("/proc/self", process, sizeof process - 1);
    snprintf(name, PATH_MAX, "/proc/%s/fd/%d", length > 0 ? process : "self", descriptor);
}

static bool load_copy(loaded_game *loaded, const char *path, error *problem)
{
    if (is_truncated(loaded->copy))
        return error_fail(problem, "cannot load the game: the file is cut short: %s", path);
    char name[PATH_MAX];
    descriptor_path(loaded->copy, name);

    /* Not uv_dlopen, which binds lazily: a missing function would crash a running game. */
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
        loaded->script = script_open(path, &loaded->description, problem);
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

    /* Some libraries cannot be unloaded. Their descriptor stays open, because dlopen would return
     * the old library for a later game with the same path. */
    char name[PATH_MAX];
    descriptor_path(loaded->copy, name);
    if (!dlopen(name, RTLD_NOW | RTLD_NOLOAD))
        close(loaded->copy);
    *loaded = (loaded_game){ 0 };
}

loaded_game *loader_open_shared(const char *game, error *problem)
{
    loaded_game *loaded = allocate_or_fail(sizeof *loaded, problem);
    if (loaded && loader_open(loaded, game, problem))
        return loader_retain(loaded);
    free(loaded);
    return NULL;
}

loaded_game *loader_retain(loaded_game *loaded)
{
    loaded->references++;
    return loaded;
}

void loader_release(loaded_game *loaded)
{
    if (!loaded || --loaded->references)
        return;
    loader_close(loaded);
    free(loaded);
}

session *loader_create_session(const loaded_game *loaded, const session_config *config,
                               error *problem)
{
    session_config completed = *config;
    completed.game = loaded->description;
    if (loaded->script && !vm_open(loaded->script, &completed, problem))
        return NULL;
    session *game_session = session_create(&completed, problem);
    if (!game_session)
        vm_close(completed.game_context);
    return game_session;
}

void loader_destroy_session(session *game_session)
{
    script_vm *lua = game_session ? session_game_context(session_world(game_session)) : NULL;
    session_destroy(game_session);
    vm_close(lua);
}
