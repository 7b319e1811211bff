#include "tests/play/message_game.h"

TestSuite(profile, .fini = messages_close);

static message_player *ann, *bob;

static void play(void)
{
    messages_open((tw_session_options){ .view_radius = 50 }, 1);
    ann = messages_join((rig_client_options){ .client.name = "Ann", .id = "ann" }, 0);
    bob = messages_join((rig_client_options){ .client.name = "Bob", .id = "bob" }, 0);
}

static void assert_ann_sees(const char *name, bool away)
{
    run_seconds(0.5);
    const tw_profile *profile = tw_client_get(ann->client, bob->player, tw_profile);
    cr_assert(profile);
    cr_assert_str_eq(profile->name, name);
    cr_assert_eq(profile->away, away);
}

Test(profile, it_follows_a_player_who_goes_and_returns)
{
    play();
    assert_ann_sees("Bob", false);
    rig_lose(bob->connection);
    assert_ann_sees("Bob", true);
    rig_resume(bob->connection);
    assert_ann_sees("Bob", false);
    messages_join((rig_client_options){ .client.name = "Robert", .id = "bob" }, 0);
    assert_ann_sees("Robert", false);
}

Test(profile, a_name_that_the_game_gave_outlasts_a_resume_and_a_reload)
{
    play();
    tw_set(server.world, bob->player, tw_profile, .name = "***");
    rig_lose(bob->connection);
    assert_ann_sees("***", true);
    messages_reload((tw_session_options){ 0 });
    rig_resume(bob->connection);
    assert_ann_sees("***", false);
}

Test(profile, players_get_one_when_a_reload_brings_it)
{
    server_open((tw_session_options){ 0 });
    test_player *old = join_player((rig_client_options){ .client.name = "Cy", .id = "cy" }, 0);
    rig_lose(old->connection);
    run_seconds(0.2);
    cr_assert_null(tw_client_component_named(old->client, "tw_profile"));
    messages_reload((tw_session_options){ 0 });
    const tw_profile *profile = tw_get(server.world, old->player, tw_profile);
    cr_assert(profile && profile->away && strcmp(profile->name, "Cy") == 0);
}

static bool require_no_secret(void *context, rig_direction direction, const message *item)
{
    (void)context;
    for (size_t i = 0; direction == RIG_DOWN && i + 6 <= item->size; i++)
        cr_assert(memcmp((const char *)item->data + i, "secret", 6) != 0);
    return true;
}

Test(profile, nothing_else_of_a_player_is_sent_and_nothing_of_a_hidden_one)
{
    play();
    ann = messages_join((rig_client_options){ .tap = require_no_secret }, 0);
    bob = messages_join((rig_client_options){ .id = "secret", .data = "\"secret\"" }, 0);
    assert_ann_sees("", false);
    cr_assert_eq(tw_client_component_named(ann->client, "tw_profile")->field_count, 2);
    tw_set(server.world, bob->player, Position, 1000, 0);
    run_seconds(0.5);
    cr_assert_not(tw_client_has(ann->client, bob->player, tw_profile));
}
