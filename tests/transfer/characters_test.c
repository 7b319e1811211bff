/* Characters last between logins, and each is in one session at a time. */
#include "tests/transfer/fixture.h"

#include <inttypes.h>

TestSuite(characters, .init = scratch_enter, .fini = scratch_remove);

static void earn_and_quit(const char *in, unsigned gold)
{
    tw_client *ann = join_as("ann", in);
    pay(in, "ann", gold);
    player_leave(ann);
    await_log("depart: ann quit");
}

Test(characters, it_lasts_across_logins_sessions_and_restarts)
{
    start_game();
    earn_and_quit("default", 1);
    join_as("ann", "cave");
    pay("cave", "ann", 2);
    process_stop(&tickwired);
    restart_game();
    await_ticks("cave");
    expect_only_in("cave", "ann", 103);
    expect_playing(join_as("ann", NULL), "default", 103);
    expect_only_in("default", "ann", 103);
    tickwired_stop();
}

static void visit_as(const char *name)
{
    tw_client *client = join_as(name, NULL);
    pay("default", name, 1);
    player_leave(client);
    await_log("depart: %s quit", name);
    join_as(name + 1, "cave"); /* another guest, whose claim is queued behind that write */
}

Test(characters, a_guest_who_is_absent_for_over_a_year_starts_anew)
{
    start_game();
    visit_as("old");
    run_sql("UPDATE characters SET absent_since_s = absent_since_s - 2 * 86400");
    visit_as("recent");
    visit_as("playing");
    tw_client *playing = join_as("playing", NULL);
    run_sql("UPDATE characters SET absent_since_s = absent_since_s - 364 * 86400;"
            "UPDATE characters SET version = 70 WHERE holder = ''");
    visit_as("new");

    expect_playing(join_as("recent", NULL), "default", 101);
    move("default", "playing", "cave");
    expect_playing(playing, "cave", 101);
    tw_client *old = join_as("old", "cave");
    expect_playing(old, "cave", 100);
    api(200, "GET /v1/sessions/cave/entities/%" PRIu64, entity_of(old));
    expect_answer("components.tw_character.version", "'72'");
    tickwired_stop();
}

Test(characters, a_login_elsewhere_takes_it_over)
{
    start_game();
    tw_client *first = join_as("ann", NULL);
    pay("default", "ann", 5);
    tw_client *second = join_as("ann", "cave");
    cr_assert_eq(expect_closed(first, "logged in from somewhere else"), TW_CAUSE_REPLACED);
    await_log("default: depart: ann replaced");
    expect_playing(second, "cave", 105);
    expect_only_in("cave", "ann", 105);

    expect_playing(join_as("ann", "cave"), "cave", 105);
    await_log("cave: back: ann has 105 gold");
    tickwired_stop();
}

static unsigned count_open(tw_client *const *clients, size_t count, tw_client **open)
{
    unsigned found = 0;
    for (size_t i = 0; i < count; i++)
        if (!*tw_client_error(clients[i]))
            *open = clients[i], found++;
    return found;
}

Test(characters, of_many_logins_at_once_one_remains)
{
    start_game();
    earn_and_quit("default", 5);
    tw_client *clients[6], *last;
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        clients[i] = connect_as("ann", i % 2 ? "cave" : "default");
    AWAIT(count_open(clients, COUNT_OF(clients), &last) == 1, players_poll());
    expect_ticks(last, 2);
    expect_only_in(tw_client_get_status(last)->session, "ann", 105);
    tickwired_stop();
}

Test(characters, a_holder_that_does_not_answer_keeps_it)
{
    start_game();
    tw_client *first = join_as("ann", NULL);
    api(200, "POST " DEFAULT "/pause");
    cr_assert_eq(expect_closed(connect_as("ann", "cave"), "another session, which does not answer"),
                 TW_CAUSE_UNAVAILABLE);
    api(200, "POST " DEFAULT "/resume");
    expect_playing(first, "default", 100);
    tickwired_stop();
}

Test(characters, join_gets_the_reply_that_admit_waited_for)
{
    start_game();
    join_as("checked", "cave");
    await_log("from outside after default");
    tickwired_stop();
}

Test(characters, every_way_out_of_a_world_writes_it)
{
    start_game();
    join_as("ann", NULL);
    pay("default", "ann", 1);
    order("default", "despawn", "ann", "", 0);
    join_as("ann", "pit");
    pay("pit", "ann", 2);
    api(200, "DELETE /v1/sessions/pit");

    create("hut", "'when_empty':'end'");
    join_as("ann", "hut");
    pay("hut", "ann", 4);
    player_leave(join_as("ann", "cave"));
    await_log("cave: depart: ann quit");
    join_as("ann", NULL);
    expect_only_in("default", "ann", 107);
    tickwired_stop();
}

Test(characters, one_in_a_session_that_fails_is_as_it_was_last_written)
{
    start_game();
    earn_and_quit("default", 5);
    edit_game("tick_rate = 60", "tick_rate = 60, on_error = 'stop'");
    api(200, "POST /v1/reload");
    tw_client *ann = join_as("ann", "pit");
    pay("pit", "ann", 1);
    tw_client_send_event(ann, tw_client_event_named(ann, "Fail"), NULL);
    expect_closed(ann, "the session failed");
    expect_playing(join_as("ann", NULL), "default", 105);
    tickwired_stop();
}

Test(characters, a_kept_copy_in_a_dormant_world_goes_stale)
{
    file_copy(SOURCE_FOLDER "/tests/transfer/game.lua", "game.lua");
    START_DAEMON(&tickwired, "--game", "game.lua", "--state-dir", "state", "--empty-timeout", "1");
    tw_client *ann = join_as("ann", "cave");
    order("cave", "keep", "ann", "", 0);
    pay("cave", "ann", 5);
    player_leave(ann);
    await_log("session cave ended");
    expect_playing(join_as("ann", NULL), "default", 105);
    pay("default", "ann", 1);
    join_as("bob", "cave");
    expect_only_in("default", "ann", 106);
    cr_assert_not(is_logged("depart: ann"));
    tickwired_stop();
}

Test(characters, a_save_waits_for_one_that_has_left)
{
    start_game();
    tw_client *ann = join_as("ann", NULL);
    pay("default", "ann", 5);
    api(200, "POST " DEFAULT "/save");
    lock_store();
    player_leave(ann);
    await_log("depart: ann quit");
    api(503, "POST " DEFAULT "/save");
    assert_contains(api_text, "a character that has left it is not in the store yet");
    crash_and_restart();
    expect_playing(join_as("ann", "cave"), "cave", 105);
    tickwired_stop();
}

Test(characters, a_write_is_retried_and_no_login_overtakes_it)
{
    start_game();
    tw_client *ann = join_as("ann", NULL);
    pay("default", "ann", 5);
    lock_store();
    player_leave(ann);
    await_log("depart: ann quit");
    cr_assert_eq(expect_closed(connect_as("ann", "cave"), "could not load the character"),
                 TW_CAUSE_UNAVAILABLE);
    unlock_store();
    expect_playing(join_as("ann", "cave"), "cave", 105);
    tickwired_stop();
}

Test(characters, new_code_drops_nothing_unless_its_version_has_risen)
{
    start_game();
    earn_and_quit("default", 5);
    edit_game("{ name = \"string\" }", "{ name = { \"string\", bytes = 20 }, worn = \"bool\" }");
    edit_game("\"Item\", \"Scroll\"", "\"Scroll\"");
    api(200, "POST /v1/reload");
    cr_assert_eq(expect_closed(connect_as("ann", NULL), "Item is not a component of the game's"),
                 TW_CAUSE_REFUSED);
    edit_game("{ \"Purse\", ", "{ \"Purse\", \"Item\", ");
    api(200, "POST /v1/reload");
    earn_and_quit("default", 0);

    edit_game(", worn = \"bool\"", "");
    api(200, "POST /v1/reload");
    expect_closed(connect_as("ann", NULL), "Item has no field 'worn'");
    edit_game("tick_rate = 60", "tick_rate = 60, version = 1, migrate = print");
    api(200, "POST /v1/reload");
    join_as("ann", NULL);
    expect_only_in("default", "ann", 105);
    tickwired_stop();
}

static bool is_held(const char *id)
{
    api(200, "GET /v1/store/character?id=%s", id);
    return strstr(api_text, "default");
}

/* Only a character that no session holds can expire. */
Test(characters, a_login_that_fails_after_its_claim_does_not_hold_it)
{
    start_game();
    tw_client *ann = join_as("ann", NULL);
    char id[TW_MAX_PLAYER_ID + 1];
    cr_assert_eq(sscanf(await_log("with the id "), "with the id %127s", id), 1);
    cr_assert(is_held(id));
    player_leave(ann);
    AWAIT(!is_held(id), players_poll());

    edit_game("\"Item\", \"Scroll\"", "\"Scroll\"");
    api(200, "POST /v1/reload");
    expect_closed(connect_as("ann", NULL), "Item is not a component");
    AWAIT(!is_held(id), players_poll());
    assert_contains(answer_text("value"), "sword");
    tickwired_stop();
}

Test(characters, players_from_before_the_list_get_rows)
{
    file_copy(SOURCE_FOLDER "/tests/transfer/game.lua", "game.lua");
    edit_game("character = {", "-- {");
    restart_game();
    create("cave", "");
    tw_client *ann = join_as("ann", NULL);
    join_as("bob", NULL);
    pay("default", "ann", 5);
    pay("default", "bob", 6);
    edit_game("-- {", "character = {");
    api(200, "POST /v1/reload");
    move("default", "ann", "cave");
    expect_playing(ann, "cave", 105);
    expect_playing(join_as("bob", NULL), "default", 106);
    expect_playing(join_as("bob", "cave"), "cave", 106);
    expect_only_in("cave", "bob", 106);
    tickwired_stop();
}

Test(characters, a_lost_store_costs_no_saved_copy)
{
    start_game();
    join_as("ann", NULL);
    pay("default", "ann", 5);
    process_stop(&tickwired);
    run_sql("DELETE FROM characters");
    restart_game();
    expect_playing(join_as("ann", NULL), "default", 105);
    tickwired_stop();
}

Test(characters, an_operator_looks_one_up)
{
    static process ctl;
    start_game();
    tw_client *ann = join_as("ann", NULL);
    char id[TW_MAX_PLAYER_ID + 1];
    cr_assert_eq(sscanf(await_log("with the id "), "with the id %127s", id), 1);
    api(200, "GET /v1/store/character?id=%s", id);
    expect_answer("value", "null");
    move("default", "ann", "cave");
    expect_playing(ann, "cave", 100);
    api(200, "GET /v1/store/character?id=%s", id);
    expect_answer("session", "'cave'");
    expect_answer("version", "2");
    assert_contains(answer_text("value"), "{\"Purse\":{\"favourite\":");

    START(&ctl, "tickwire-ctl", "character", id, "--admin", tickwired.admin);
    assert_contains(process_expect_success(&ctl), "cave");
    api(404, "GET /v1/store/character?id=nobody");
    api(400, "GET /v1/store/character");
    tickwired_stop();
}
