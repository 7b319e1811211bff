/* Loading the game's code, which the sessions that run it share. */
#include "server/hosting/crash.h"
#include "server/hosting/table.h"

game_code *code_load(const char *game, error *problem)
{
    game_code *code = calloc(1, sizeof *code);
    if (!code)
        error_set(problem, "out of memory");
    else if (loader_open(&code->loaded, game, problem))
        return code_share(code);
    free(code);
    return NULL;
}

game_code *code_share(game_code *code)
{
    code->users++;
    return code;
}

void code_release(game_code *code)
{
    if (!code || --code->users)
        return;
    loader_close(&code->loaded);
    free(code);
}

game_code *code_load_and_try(const manager_config *config, error *problem)
{
    game_code *code = code_load(config->game, problem);
    if (!code)
        return NULL;
    session_host stage = { .name = DEFAULT_SESSION_NAME, .config = config };
    room_recipe recipe = { .game = &code->loaded, .dry_run = true };
    crash_blame(&stage);
    session *trial = room_make_session(&stage, &recipe, problem);
    loader_destroy_session(trial);
    crash_blame(NULL);
    if (trial)
        return code;
    error_set(problem, "cannot start the game: %s", problem->text);
    code_release(code);
    return NULL;
}

bool manager_check(const manager_config *config, error *problem)
{
    if (config->state_dir && !save_directory_check(config->state_dir, problem))
        return false;
    game_code *code = code_load_and_try(config, problem);
    bool sound = code;
    code_release(code);
    return sound;
}
