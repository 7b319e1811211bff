/* A game in C that has a version, for a script to build on. */
#include <tickwire/game.h>

static void migrate(tw_world *world, uint64_t saved_version)
{
    if (saved_version < 2)
        tw_log(world, "the library migrates");
}

TW_GAME(.name = "versioned", .version = 2, .migrate = migrate);
