/* Characters, transfers and Lua errors, in the game of tests/transfer. */
#include "tests/journal/fixture.h"
#include "tests/transfer/fixture.h"

#include <signal.h>

TestSuite(transfers, .init = scratch_enter, .fini = scratch_remove);

static void start(void)
{
    START_JOURNALED("game.lua", "--autosave", "3600");
    process_await_listening(&tickwired);
    forget_log();
}

static tw_client *start_with_ann(void)
{
    file_copy(SOURCE_FOLDER "/tests/transfer/game.lua", "game.lua");
    start();
    api(201, "POST /v1/sessions {'name':'cave','kept':true}");
    tw_client *ann = join_as("ann", NULL);
    pay("default", "ann", 5);
    return ann;
}

static void crash(void)
{
    process_kill(&tickwired);
    unlock_store();
    start();
}

static bool store_is_idle(void)
{
    api(200, "GET /v1/calls");
    return !strstr(api_text, "\"store\"");
}

/* The store knows of 105 gold, and Ann departs with 106. The store is left locked. */
static void depart(void)
{
    api(200, "POST " DEFAULT "/pause");
    move("default", "ann", "cave");
    await_ticks("cave");
    AWAIT(store_is_idle(), players_poll());
    pay("default", "ann", 1);
    lock_store();
    api(200, "POST " DEFAULT "/resume");
    await_log("default: depart: ann transferred");
    await_ticks("default");
}

/* On a loaded machine a lock can outlast the store's patience, and she then goes back. */
static void expect_one_ann(tw_client *ann, const char *in, unsigned gold)
{
    uint32_t welcomes = tw_client_get_status(ann)->welcomes;
    AWAIT(tw_client_get_status(ann)->welcomes > welcomes || *tw_client_error(ann), players_poll());
    expect_playing(ann, in, gold);
    expect_only_in(in, "ann", gold);
    expect_playing(join_as("ann", "hut"), "hut", gold);
    expect_only_in("", "ann", 0);
    tickwired_stop();
}

Test(transfers, a_party_in_transit_arrives_after_a_crash)
{
    tw_client *ann = start_with_ann();
    depart();
    process_kill(&tickwired);
    const char *in = is_logged("not moved") ? "default" : "cave";
    unlock_store();
    start();
    expect_one_ann(ann, in, 106);
}

Test(transfers, a_party_in_transit_arrives_after_a_stop)
{
    tw_client *ann = start_with_ann();
    depart();
    kill(tickwired.pid, SIGTERM);
    await_log("shutting down");
    unlock_store();
    AWAIT(is_logged("default ended") && is_logged("cave ended"), players_poll());
    cr_assert_eq(process_wait(&tickwired), 0);
    const char *in = is_logged("not moved") ? "default" : "cave";
    start();
    expect_one_ann(ann, in, 106);
}

Test(transfers, a_party_that_was_sent_back_stays_although_the_store_never_knew)
{
    tw_client *ann = start_with_ann();
    depart();
    await_log("not moved");
    expect_playing(ann, "default", 106);
    pay("default", "ann", 1);
    expect_playing(ann, "default", 107);
    crash();
    expect_one_ann(ann, "default", 107);
}

Test(transfers, a_player_resumes_in_the_session_that_it_had_moved_to)
{
    tw_client *ann = start_with_ann();
    move("default", "ann", "cave");
    expect_playing(ann, "cave", 105);
    pay("cave", "ann", 1);
    crash();
    expect_one_ann(ann, "cave", 106);
}

Test(transfers, a_character_that_left_reaches_the_store_after_two_crashes)
{
    tw_client *ann = start_with_ann();
    lock_store();
    player_leave(ann);
    await_log("depart: ann quit");
    await_ticks("default");
    process_kill(&tickwired);
    start();
    crash();
    expect_playing(join_as("ann", "cave"), "cave", 105);
    tickwired_stop();
}

static void fail(tw_client *client)
{
    forget_log();
    tw_client_send_event(client, tw_client_event_named(client, "Fail"), NULL);
    expect_closed(client, "the session failed");
    await_log("session default ended");
}

Test(transfers, a_lua_error_costs_one_tick_and_a_second_goes_back_to_the_save)
{
    tw_client *ann = start_with_ann();
    api(200, "POST " DEFAULT "/save");
    pay("default", "ann", 1);
    fail(ann);
    expect_playing(ann = join_as("ann", NULL), "default", 106);
    cr_assert(file_exists("state/default.journal-crashed"));
    fail(ann);
    expect_playing(join_as("ann", NULL), "default", 105);
    await_log("failed again after its recovery");
    tickwired_stop();
}
