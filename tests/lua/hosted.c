#include "tests/lua/hosted.h"

#include "server/loader/lua/script.h"

#include <criterion/criterion.h>
#include <limits.h>
#include <stdio.h>

static script *source;
static machine *lua;
static rig *game;

static void show(void *context, session_log_level level, const char *line)
{
    (void)context, (void)level;
    fprintf(stderr, "%s\n", line);
}

rig *hosted_open(const char *path, const char *const *settings)
{
    char full_path[PATH_MAX];
    snprintf(full_path, sizeof full_path, "%s/%s", SOURCE_FOLDER, path);
    error problem;
    session_config config = { .log = show };
    source = script_open(full_path, &problem);
    lua = source ? machine_open(source, &config, &problem) : NULL;
    cr_assert_not_null(lua, "%s", problem.text);
    game = rig_create(
        &(rig_options){
            .game = *config.game, .game_context = lua, .settings = settings, .seed = 1 },
        &problem);
    cr_assert_not_null(game, "%s", problem.text);
    return game;
}

void hosted_close(void)
{
    if (game)
        rig_destroy(game);
    machine_close(lua);
    script_close(source);
}
