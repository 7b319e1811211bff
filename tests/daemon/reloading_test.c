/* Reloading the game's code in the real daemon while players are connected. */
#include "tests/daemon/fixture.h"

#include <signal.h>
#include <unistd.h>

TestSuite(reloading, .init = scratch_enter, .fini = scratch_remove);

static void expect_edition(tw_client *client, uint32_t edition)
{
    expect_ticks(client, 3);
    AWAIT(purse_of(client).edition == edition, expect_ticks(client, 1));
}

Test(reloading, a_reload_keeps_every_world_and_player)
{
    file_copy(GAMES "ledger.so", "game.so");
    START_LEDGER("--game", "game.so");
    tw_client *ann = ledger_join(NULL, "ann"), *bob = ledger_join("red", "bob");
    tw_entity entity = entity_of(ann);
    file_copy(GAMES "ledger_2.so", "game.so");
    expect_ticks(ann, 10);
    Purse before = purse_of(ann);
    cr_assert_eq(before.edition, 1);

    kill(tickwired.pid, SIGHUP);
    expect_edition(ann, 2);
    expect_edition(bob, 2);
    cr_assert(entity_of(ann) == entity && purse_of(ann).coins > before.coins);
    cr_assert_eq(tw_client_get_status(ann)->tick_rate, 50);
    tickwired_await_log("session red: edition 2 finds 10 whole");
    expect_edition(ledger_join("blue", "cy"), 2);
    tickwired_stop();
}

Test(reloading, a_reload_that_fails_leaves_the_old_code_running)
{
    file_copy(GAMES "ledger.so", "game.so");
    START_LEDGER("--game", "game.so");
    tw_client *ann = ledger_join(NULL, "ann");

    static const char *const attempts[][2] = {
        { GAMES "ledger_3.so", "Entry.count was saved as u32" },
        { GAMES "too_new.so", "tw_from_the_future" },
        { GAMES "probe.so", "its world is of the game 'ledger', not 'probe'" },
    };
    for (size_t i = 0; i < sizeof attempts / sizeof *attempts; i++) {
        file_copy(attempts[i][0], "game.so");
        kill(tickwired.pid, SIGHUP);
        tickwired_await_log(attempts[i][1]);
    }
    cr_assert_eq(truncate("game.so", 5000), 0);
    kill(tickwired.pid, SIGHUP);
    tickwired_await_log("the old code runs on: cannot load the game: the file is cut short");
    expect_edition(ann, 1);
    expect_edition(ledger_join("red", "bob"), 1);
    tickwired_stop();
}

Test(reloading, a_watched_game_is_reloaded_when_its_file_changes)
{
    file_copy(GAMES "ledger.so", "game.so");
    START_LEDGER("--game", "game.so", "--watch");
    tw_client *ann = ledger_join(NULL, "ann");
    file_copy(GAMES "ledger_2.so", "game.so");
    expect_edition(ann, 2);
    tickwired_stop();
}

Test(reloading, neither_a_reload_nor_its_dry_run_calls_away)
{
    START_LEDGER("--seed", "1");
    tw_client *ann = ledger_join(NULL, "ann");
    kill(tickwired.pid, SIGHUP);
    tickwired_await_log("reloaded the game");
    expect_ticks(ann, 3);
    cr_assert_null(strstr(process_log(&tickwired), "is away"), "%s", tickwired.text);
    tickwired_stop();
}

static void write_script(const char *update)
{
    char source[512];
    snprintf(source, sizeof source,
             "local tw = require 'tickwire' local game = tw.game { name = 'g' }\n"
             "local Count = tw.behaviour('Count', { n = 'i32' })\n"
             "function Count:update() %s end\n"
             "function game.start() tw.spawn { Count = true } end",
             update);
    file_write("game.lua", source);
}

Test(reloading, a_script_whose_first_tick_would_fail_leaves_the_old_code_running)
{
    write_script("self.n = 1");
    START_DAEMON(&tickwired, "--game", "game.lua");
    tw_client *ann = player_join(tickwired.address, NULL, "ann");
    write_script("self.m = 1");
    kill(tickwired.pid, SIGHUP);
    tickwired_await_log(
        "the old code runs on: session default: game.lua:3: Count has no field \"m\"");
    expect_ticks(ann, 3);
    tickwired_stop();
}
