#include "server/daemon/watch.h"

#include "common/cli/log.h"
#include "server/loader/lua/script.h"

#include <libgen.h>
#include <string.h>
#include <strings.h>

/* A linker takes time to write its file, so a reload waits until the file has stopped changing. */
enum { POLL_PERIOD_MS = 100, DEBOUNCE_MS = 250, MAX_FILES = 1024 };

typedef struct watched_file {
    uv_fs_poll_t poll;
    char path[];
} watched_file;

/* Static because the handles are never closed. */
static struct {
    session_manager *sessions;
    ARRAY(watched_file *) files;
    uv_fs_event_t script_folder;
    uv_timer_t debounce;
    bool has_changed_script; /* which may not be among the files yet */
} watch;

/* The editor of rules writes its file only as that code begins to run, which needs no reload. */
static bool runs_the_rules_on_disk(void)
{
    const loaded_game *code = manager_code(watch.sessions);
    if (!script_find_rules(code->script).file)
        return false;
    game_files on_disk = { 0 };
    for (uint32_t i = 0; i < code->files.all.count; i++)
        game_files_read(&on_disk, code->files.all.items[i].path, SIZE_MAX);
    bool is_same = game_files_hash(&on_disk) == code->hash;
    game_files_free(&on_disk);
    return is_same;
}

static void on_debounced(uv_timer_t *timer)
{
    if (manager_describe(watch.sessions).reloading) {
        uv_timer_start(timer, on_debounced, DEBOUNCE_MS, 0);
        return;
    }
    if (!watch.has_changed_script && runs_the_rules_on_disk())
        return;
    watch.has_changed_script = false;
    log_info("reloading, since the game's file has changed");
    manager_reload(watch.sessions, NULL);
}

/* A file that has been removed is about to be written again, so that is waited for. */
static void on_file_change(uv_fs_poll_t *poll, int status, const uv_stat_t *before,
                           const uv_stat_t *after)
{
    (void)poll, (void)after;
    if (status == 0)
        uv_timer_start(&watch.debounce, on_debounced, DEBOUNCE_MS, 0);
    else if (before->st_ino)
        uv_timer_stop(&watch.debounce);
}

/* For the modules that a script requires only later. Editors' lock and swap files start with a dot.
 */
static void on_folder_change(uv_fs_event_t *watcher, const char *name, int events, int status)
{
    (void)watcher, (void)events;
    const char *extension = status == 0 && name && name[0] != '.' ? strrchr(name, '.') : NULL;
    if (!extension || strcasecmp(extension, ".lua") != 0)
        return;
    watch.has_changed_script = true;
    uv_timer_start(&watch.debounce, on_debounced, DEBOUNCE_MS, 0);
}

static void watch_file(const char *path)
{
    for (uint32_t i = 0; i < watch.files.count; i++)
        if (strcmp(watch.files.items[i]->path, path) == 0)
            return;
    watched_file *file =
        watch.files.count < MAX_FILES ? malloc(sizeof *file + strlen(path) + 1) : NULL;
    if (!file || !array_push(&watch.files, file)) {
        free(file);
        log_error("cannot watch %s: out of memory, or over %d files", path, MAX_FILES);
        return;
    }
    memcpy(file->path, path, strlen(path) + 1);
    uv_fs_poll_init(watch.debounce.loop, &file->poll);
    uv_unref((uv_handle_t *)&file->poll);
    if (uv_fs_poll_start(&file->poll, on_file_change, path, POLL_PERIOD_MS) != 0)
        log_error("cannot watch %s", path);
}

void watch_start(uv_loop_t *loop, session_manager *sessions, const char *game)
{
    watch.sessions = sessions;
    uv_timer_init(loop, &watch.debounce);
    uv_unref((uv_handle_t *)&watch.debounce);
    manager_report_files(sessions, watch_file);

    char path[PATH_MAX];
    if (!loader_locate(game, path, &(error){ 0 }))
        return;
    log_info("watching %s", path);
    if (!loader_is_script(path))
        return;
    uv_fs_event_init(loop, &watch.script_folder);
    uv_unref((uv_handle_t *)&watch.script_folder);
    if (uv_fs_event_start(&watch.script_folder, on_folder_change, dirname(path), 0) != 0)
        log_error("cannot watch the script's folder");
}
