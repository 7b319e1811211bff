#include "server/hosting/game_code.h"

#include <stdlib.h>

game_code *game_code_load(const char *game, error *problem)
{
    game_code *code = calloc(1, sizeof *code);
    if (!code)
        error_set(problem, "out of memory");
    else if (loader_open(&code->loaded, game, problem))
        return game_code_retain(code);
    free(code);
    return NULL;
}

game_code *game_code_retain(game_code *code)
{
    code->references++;
    return code;
}

void game_code_release(game_code *code)
{
    if (!code || --code->references)
        return;
    loader_close(&code->loaded);
    free(code);
}
