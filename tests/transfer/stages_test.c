/* Each mishap at each stage of a transfer. A paused source and a locked store hold it there. */
#include "tests/transfer/fixture.h"

#include <criterion/parameterized.h>
#include <signal.h>

TestSuite(stages, .init = scratch_enter, .fini = scratch_remove);

typedef enum stage { PREPARING, ABOUT_TO_DEPART, IN_TRANSIT, ARRIVED, STAGES } stage;

#define EACH_STAGE(name)                                                          \
    ParameterizedTestParameters(stages, name)                                     \
    {                                                                             \
        static stage all[] = { PREPARING, ABOUT_TO_DEPART, IN_TRANSIT, ARRIVED }; \
        return cr_make_param_array(stage, all, STAGES);                           \
    }                                                                             \
    ParameterizedTest(const stage *at, stages, name)

static bool store_is_idle(void)
{
    api(200, "GET /v1/calls");
    return !strstr(api_text, "\"store\"");
}

/* Ann has 105 gold, of which the save of the source knows. */
static void start_moving(stage until)
{
    pay("default", "ann", 5);
    api(200, "POST " DEFAULT "/save");
    api(200, "POST " DEFAULT "/pause");
    if (until == PREPARING)
        lock_store();
    move("default", "ann", "cave");
    await_ticks("cave");
    if (until == PREPARING)
        return;
    AWAIT(store_is_idle(), players_poll());
    if (until == ABOUT_TO_DEPART)
        return;
    if (until == IN_TRANSIT)
        lock_store();
    api(200, "POST " DEFAULT "/resume");
    await_log(until == IN_TRANSIT ? "default: depart: ann transferred" : "cave: join: ann");
}

/* Returns where the reply says that the player is. On a loaded machine a lock can outlast the
 * store's patience, so a test accepts either. */
static const char *finish_moving(void)
{
    unlock_store();
    api(200, "POST " DEFAULT "/resume");
    await_log("moved");
    await_ticks("cave");
    return is_logged("default: moved") ? "cave" : "default";
}

EACH_STAGE(a_quit_frees_the_seat_and_keeps_the_character)
{
    start_game();
    tw_client *ann = join_as("ann", NULL);
    start_moving(*at);
    player_leave(ann);
    await_log(" left");
    finish_moving();
    await_log("depart: ann quit");
    expect_only_in("", "ann", 0);
    expect_playing(join_as("ann", "cave"), "cave", 105);
    tickwired_stop();
}

EACH_STAGE(a_second_login_ends_with_the_only_copy)
{
    start_game();
    create("hut", "");
    tw_client *first = join_as("ann", NULL);
    start_moving(*at);
    tw_client *second = connect_as("ann", "hut");
    await_log("in session hut");
    await_ticks("hut");
    finish_moving();
    AWAIT(tw_client_get_status(second)->welcomes || *tw_client_error(second), players_poll());
    if (tw_client_get_status(second)->cause == TW_CAUSE_UNAVAILABLE)
        second = connect_as("ann", "hut");
    expect_playing(second, "hut", 105);
    cr_assert_eq(expect_closed(first, "logged in from somewhere else"), TW_CAUSE_REPLACED);
    expect_only_in("", "ann", 0);
    tickwired_stop();
}

EACH_STAGE(a_reload_does_not_disturb_it)
{
    start_game();
    tw_client *ann = join_as("ann", NULL);
    start_moving(*at);
    edit_game("gold = \"u32\"", "gold = \"u64\"");
    api(200, "POST /v1/reload");
    const char *in = finish_moving();
    cr_assert(*at == PREPARING || *at == IN_TRANSIT || strcmp(in, "cave") == 0);
    expect_playing(ann, in, 105);
    expect_only_in(in, "ann", 105);
    tickwired_stop();
}

EACH_STAGE(a_kill_leaves_one_whole_character)
{
    start_game();
    join_as("ann", NULL);
    start_moving(*at);
    if (*at == ARRIVED) {
        pay("cave", "ann", 1);
        api(200, "POST /v1/sessions/cave/save");
    }
    crash_and_restart();
    await_ticks("default");
    await_ticks("cave");
    unsigned gold = *at == ARRIVED ? 106 : 105;
    expect_only_in(*at == ARRIVED ? "cave" : "default", "ann", gold);
    cr_assert_not(is_logged("depart: ann"));
    expect_playing(join_as("ann", "hut"), "hut", gold);
    expect_only_in("", "ann", 0);
    tickwired_stop();
}

EACH_STAGE(a_shutdown_leaves_one_whole_character)
{
    start_game();
    join_as("ann", NULL);
    start_moving(*at);
    kill(tickwired.pid, SIGTERM);
    await_log("shutting down");
    unlock_store();
    tickwired_await_exit();
    restart_game();
    expect_playing(join_as("ann", "hut"), "hut", 105);
    await_ticks("default");
    await_ticks("cave");
    expect_only_in("", "ann", 0);
    tickwired_stop();
}

EACH_STAGE(a_destination_that_ends_loses_nothing)
{
    start_game();
    tw_client *ann = join_as("ann", NULL);
    start_moving(*at);
    api(200, "DELETE /v1/sessions/cave");
    create("cave", "");
    const char *in = finish_moving();
    if (*at == ARRIVED) {
        cr_assert_eq(expect_closed(ann, "the session has ended"), TW_CAUSE_ENDED);
        ann = join_as("ann", NULL);
    } else {
        cr_assert_str_eq(in, "default");
    }
    expect_playing(ann, "default", 105);
    expect_only_in("default", "ann", 105);
    expect_playing(join_as("ann", "cave"), "cave", 105);
    tickwired_stop();
}

static void move_during_a_tick(void)
{
    start_moving(IN_TRANSIT);
    order("cave", "stall", "", "", 0);
    await_log("cave: stalls");
    unlock_store();
    AWAIT(store_is_idle(), players_poll());
}

Test(stages, a_party_returns_if_the_destination_ends_in_the_tick_that_is_running)
{
    start_game();
    tw_client *ann = join_as("ann", NULL);
    move_during_a_tick();
    file_write("end", "");
    await_log("default: not moved");
    expect_playing(ann, "default", 105);
    tickwired_stop();
}

Test(stages, a_party_returns_if_that_tick_takes_too_long)
{
    start_game();
    tw_client *ann = join_as("ann", NULL);
    move_during_a_tick();
    await_log("default: not moved");
    expect_playing(ann, "default", 105);
    file_write("go", "");
    tickwired_stop();
}

Test(stages, a_second_login_during_that_tick_ends_with_the_only_copy)
{
    start_game();
    create("hut", "");
    tw_client *first = join_as("ann", NULL);
    move_during_a_tick();
    tw_client *second = connect_as("ann", "hut");
    await_log("in session hut");
    await_ticks("hut");
    AWAIT(store_is_idle(), players_poll());
    file_write("go", "");
    expect_playing(second, "hut", 105);
    expect_only_in("", "ann", 0);
    cr_assert_eq(expect_closed(first, "logged in from somewhere else"), TW_CAUSE_REPLACED);
    tickwired_stop();
}

/* The daemon loses a client that is not polled, and it resumes at the stage. */
EACH_STAGE(a_client_that_was_lost_resumes_where_its_player_is)
{
    file_copy(SOURCE_FOLDER "/tests/transfer/game.lua", "game.lua");
    START_DAEMON(&tickwired, "--game", "game.lua", "--state-dir", "state", "--client-timeout", "2");
    api(201, "POST /v1/sessions {'name':'cave','kept':true}");
    tw_client *ann = tw_client_connect(
        &(tw_client_options){ tickwired.address, .name = "ann", .guest_key = "ann" });
    expect_ticks(ann, 1);
    await_log("away: ann");
    start_moving(*at);
    const char *sign = *at == IN_TRANSIT ? "on the way to another session" : "resumed as";
    AWAIT(is_logged(sign) || is_logged("not moved"), tw_client_poll(ann, clock_now_seconds()));
    const char *in = finish_moving();
    expect_playing(ann, in, 105);
    expect_only_in(in, "ann", 105);
    player_leave(ann);
    tickwired_stop();
}
