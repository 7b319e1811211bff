/* Programs and scripts that were made for version 1, with today's daemon and library. */
#include "tests/support/await.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <criterion/criterion.h>

static process server, client;

TestSuite(programs, .init = scratch_enter, .fini = scratch_remove);

static void expect_success(void)
{
    process_expect_success(&client);
    process_stop(&server);
}

Test(programs, those_built_on_the_old_headers_run)
{
    START_DAEMON(&server, "--game", "v1_built_then");
    START(&client, "v1_built_then", server.address);
    expect_success();
    assert_contains(process_log(&server), "the mine is shut");
}

Test(programs, their_sources_build_on_todays_headers_and_run)
{
    START_DAEMON(&server, "--game", "v1_built_now");
    START(&client, "v1_built_now", server.address);
    expect_success();
}

#ifdef HAS_LUA
Test(programs, an_old_script_runs)
{
    const char *script = V1_FOLDER "/lua/game.lua";
    START_DAEMON(&server, "--game", script);
    START(&client, "tickwire-bot", server.address, "--clients", "4", "--verify", "--duration", "2");
    expect_success();
}
#endif
