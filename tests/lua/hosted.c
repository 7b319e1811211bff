#include "tests/lua/hosted.h"

#include "server/loader/lua/script.h"

#include <criterion/criterion.h>
#include <limits.h>
#include <stdio.h>

static game_files files;
static script *source;
static script_vm *vm;
static rig *game;

static void print_line(void *context, session_log_level level, const char *line)
{
    (void)context, (void)level;
    fprintf(stderr, "%s\n", line);
}

rig *hosted_open(const char *path, const char *const *settings)
{
    char full_path[PATH_MAX];
    snprintf(full_path, sizeof full_path, "%s/%s", SOURCE_FOLDER, path);
    error problem;
    session_config config = { .log = print_line };
    const tw_game *description;
    source = script_open(full_path, &files, &description, &problem);
    vm = source ? vm_open(source, &config, &problem) : NULL;
    cr_assert_not_null(vm, "%s", problem.text);
    game = rig_create(
        &(rig_options){ .game = *config.game, .game_context = vm, .settings = settings, .seed = 1 },
        &problem);
    cr_assert_not_null(game, "%s", problem.text);
    return game;
}

void hosted_close(void)
{
    if (game)
        rig_destroy(game);
    vm_close(vm);
    script_close(source);
    game_files_free(&files);
}
