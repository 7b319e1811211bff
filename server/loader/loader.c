#include "server/loader/loader.h"

#include "common/cli/installation.h"
#include "server/loader/lua/script.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_LIBRARY_BYTES = 1 << 30 };

static bool has_extension(const char *game, const char *expected)
{
    const char *extension = strrchr(game, '.');
    return extension && strcasecmp(extension, expected) == 0;
}

bool loader_is_script(const char *path)
{
    return has_extension(path, ".lua") || has_extension(path, ".json");
}

bool loader_is_bundled(const char *game)
{
    return !strchr(game, '/') && !has_extension(game, ".so") && !loader_is_script(game);
}

bool loader_locate(const char *game, char path[PATH_MAX], error *problem)
{
    int length;
    if (strchr(game, '/')) {
        length = snprintf(path, PATH_MAX, "%s", game);
    } else if (!loader_is_bundled(game)) {
        /* Given a bare file name, dlopen would search the system's directories. */
        length = snprintf(path, PATH_MAX, "./%s", game);
    } else {
        length =
            snprintf(path, PATH_MAX, "%s/lib/tickwire/games/%s.so", installation_prefix(), game);
    }
    return length < PATH_MAX || error_fail(problem, "the game's path is too long");
}

/* dlopen trusts the file, so one that a linker or a copy has not finished would crash the process.
 * The section headers come last, and one of them is a string table. */
static bool is_unfinished(const game_file *file)
{
    ElfW(Ehdr) header;
    ElfW(Shdr) names;
    if (file->size < sizeof header || memcmp(file->bytes, ELFMAG, SELFMAG) != 0)
        return false;
    memcpy(&header, file->bytes, sizeof header);
    if (header.e_shoff > file->size || header.e_shnum * sizeof names > file->size - header.e_shoff)
        return true;
    if (header.e_shstrndx == SHN_UNDEF || header.e_shstrndx >= header.e_shnum)
        return false;
    memcpy(&names, file->bytes + header.e_shoff + header.e_shstrndx * sizeof names, sizeof names);
    return names.sh_type != SHT_STRTAB;
}

/* Returns the descriptor of an in-memory file, or -1. */
static int make_memory_file(const game_file *file)
{
    int copy = memfd_create("game", MFD_CLOEXEC);
    if (copy < 0 || write(copy, file->bytes, file->size) == (ssize_t)file->size)
        return copy;
    close(copy);
    return -1;
}

/* Uses the process id instead of "self", so that a debugger can open the path to read symbols. */
static void descriptor_path(int descriptor, char name[PATH_MAX])
{
    char process[32] = "";
    ssize_t length = readlink("/proc/self", process, sizeof process - 1);
    snprintf(name, PATH_MAX, "/proc/%s/fd/%d", length > 0 ? process : "self", descriptor);
}

/* A core dump names each library as the dynamic linker does, and a descriptor's path means nothing
 * once the process has ended. So the name is overwritten with the file's own, for which a padded
 * descriptor's path has made space. */
static void *open_named(int descriptor, const char *path, char name[PATH_MAX])
{
    char absolute[PATH_MAX];
    size_t length = realpath(path, absolute) ? strlen(absolute) : 0;
    descriptor_path(descriptor, name);
    size_t padding = length > strlen(name) ? length - strlen(name) : 0;
    memmove(name + padding, name, strlen(name) + 1);
    memset(name, '/', padding);

    /* Not uv_dlopen, which binds lazily: a missing function would crash a running game. */
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    struct link_map *map;
    if (library && length && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 &&
        strlen(map->l_name) >= length)
        memcpy(map->l_name, absolute, length + 1);
    return library;
}

static bool load_library(loaded_game *loaded, const game_file *file, error *problem)
{
    if (is_unfinished(file))
        return error_fail(problem, "cannot load the game: the file is cut short: %s", file->path);
    loaded->copy = make_memory_file(file);
    if (loaded->copy < 0)
        return error_fail(problem, "cannot copy the game: %s: %s", strerror(errno), file->path);
    char name[PATH_MAX];
    loaded->library = open_named(loaded->copy, file->path, name);
    if (!loaded->library) {
        const char *cause = dlerror();
        if (strncmp(cause, name, strlen(name)) == 0)
            cause += strlen(name) + strlen(": ");
        close(loaded->copy);
        return error_fail(problem, "cannot load the game: %s: %s", cause, file->path);
    }
    loaded->description = dlsym(loaded->library, "tw_game_description");
    return loaded->description ||
           error_fail(problem, "this library has no TW_GAME, so it is not a game: %s", file->path);
}

static bool has_main_script(const char *folder)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/game.lua", folder);
    return length < (int)sizeof path && access(path, F_OK) == 0;
}

static bool load(loaded_game *loaded, const char *game, game_files *files, error *problem)
{
    char path[PATH_MAX];
    if (!loader_locate(game, path, problem))
        return false;
    if (loader_is_script(path)) {
        loaded->script = script_open(path, files, &loaded->description, problem);
        return loaded->script;
    }
    const game_file *file = game_files_read(files, path, MAX_LIBRARY_BYTES);
    if (file)
        return load_library(loaded, file, problem);
    int cause = errno;
    if (has_main_script(game))
        return error_fail(problem, "'%.60s' is a folder: give the path of its game.lua", game);
    if (cause == EISDIR || cause == EFBIG || cause == ENOMEM || cause == EIO)
        return error_fail(problem, "cannot read the game as a file: %s: %s", strerror(cause), path);
    return error_fail(problem, "cannot find the game '%.60s': %s: %s", game, strerror(cause), path);
}

bool loader_open_from(loaded_game *loaded, const char *game, game_files *files, error *problem)
{
    if (load(loaded, game, files, problem))
        return true;
    loader_close(loaded);
    return false;
}

bool loader_open(loaded_game *loaded, const char *game, error *problem)
{
    *loaded = (loaded_game){ 0 };
    return loader_open_from(loaded, game, &loaded->files, problem);
}

void loader_close(loaded_game *loaded)
{
    script_close(loaded->script);
    loaded->script = NULL;
    game_files_free(&loaded->files);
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

loaded_game *loader_open_shared(const char *game, game_files *files, error *problem)
{
    loaded_game *loaded = allocate_or_fail(sizeof *loaded, problem);
    if (!loaded)
        return NULL;
    loaded->files = *files;
    *files = (game_files){ 0 };
    if (!loader_open_from(loaded, game, &loaded->files, problem)) {
        free(loaded);
        return NULL;
    }
    loaded->files.complete = true;
    loaded->hash = game_files_hash(&loaded->files);
    return loader_retain(loaded);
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
