#include "tests/examples/example.h"
#include "tests/lua/hosted.h"

#include <criterion/criterion.h>

enum { TICKS_UNTIL_COINS = 15 };

rig *example_open(uint64_t seed, const tw_game **description)
{
    static const char *const settings[] = { "coins=4", "goal=4", NULL };
    rig *server = hosted_open("examples/lua/game.lua", settings);
    *description = hosted_description();
    rig_run(server, TICKS_UNTIL_COINS + (uint32_t)seed);
    return server;
}

/* The example would drop a call that fails, but it must not need to. */
void example_close(rig *server)
{
    (void)server;
    cr_assert_str_empty(hosted_errors());
    hosted_close();
}
