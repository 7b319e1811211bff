/* One loaded copy of the game, shared by the sessions that run it and unloaded with the last. */
#ifndef SERVER_HOSTING_GAME_CODE_H
#define SERVER_HOSTING_GAME_CODE_H

#include "server/loader/loader.h"

typedef struct game_code {
    loaded_game loaded;
    uint32_t references;
} game_code;

/* With one reference. Any thread may load; after that only one may use the count. */
game_code *game_code_load(const char *game, error *problem);
game_code *game_code_retain(game_code *code);
void game_code_release(game_code *code); /* NULL is allowed */

#endif
