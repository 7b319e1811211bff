#include "tests/lua/hosted.h"

#include "server/loader/lua/script.h"

#include <criterion/criterion.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static game_files files;
static script *source;
static script_vm *vm;
static const tw_game *description;
static rig *game;
static char errors[8192];

static void print_line(void *context, session_log_level level, const char *line)
{
    (void)context;
    size_t used = strlen(errors);
    if (level == SESSION_WARNING)
        snprintf(errors + used, sizeof errors - used, "%s\n", line);
    fprintf(stderr, "%s\n", line);
}

rig *hosted_open(const char *path, const char *const *settings)
{
    char full_path[PATH_MAX];
    snprintf(full_path, sizeof full_path, "%s/%s", SOURCE_FOLDER, path);
    error problem;
    session_config config = { .log = print_line };
    errors[0] = '\0';
    source = script_open(full_path, &files, &description, &problem);
    vm = source ? vm_open(source, &config, &problem) : NULL;
    cr_assert_not_null(vm, "%s", problem.text);
    description = config.game;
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
    game = NULL, vm = NULL, source = NULL;
    files = (game_files){ 0 };
}

const tw_game *hosted_description(void)
{
    return description;
}

const char *hosted_errors(void)
{
    return errors;
}
