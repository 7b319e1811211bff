#include "tests/examples/example.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

extern const tw_game tw_game_description;

enum { MAX_SETTINGS = 8 };

/* The examples' settings are all counts, and small ones keep a test quick. */
rig *example_open(uint64_t seed, const tw_game **description)
{
    const tw_game *game = *description = &tw_game_description;
    char texts[MAX_SETTINGS][TW_MAX_NAME + 3];
    const char *settings[MAX_SETTINGS + 1] = { 0 };
    for (int i = 0; i < MAX_SETTINGS && game->settings && game->settings[i]; i++) {
        snprintf(texts[i], sizeof texts[i], "%.*s=4", (int)strcspn(game->settings[i], "="),
                 game->settings[i]);
        settings[i] = texts[i];
    }
    error problem;
    rig *server =
        rig_create(&(rig_options){ .game = *game, .settings = settings, .seed = seed }, &problem);
    cr_assert(server, "%s", problem.text);
    return server;
}

void example_close(rig *server)
{
    rig_destroy(server);
}
