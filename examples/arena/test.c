/* Arena's tests. Compile them with the game, and run them with tickwire-test. */
#include "arena.h"

#include <string.h>
#include <tickwire/test.h>

#define EMPTY_ARENA .settings = TW_SETTINGS("enemies=0", "coins=0", "magnets=0")

static tw_entity player_of(const tw_client *client)
{
    return tw_client_get_status(client)->player;
}

static const Player *score_of(const tw_client *client)
{
    return tw_get(tw_test_world(NULL), player_of(client), Player);
}

static tw_client *join_at(const char *name, float x, float y)
{
    tw_client *client = tw_test_join(.name = name, .guest_key = name);
    tw_set(tw_test_world(NULL), player_of(client), Position, x, y);
    return client;
}

TW_TEST(a_coin_is_picked_up_by_walking_over_it, EMPTY_ARENA)
{
    tw_client *ada = join_at("Ada", 50, 50);
    spawn_pickup(tw_test_world(NULL), &Coin_component, (Position){ 55, 50 });
    tw_test_step(TICK_RATE);
    TW_CHECK(score_of(ada)->coins == 0);

    tw_client_send_input(ada, &Controls_component, &(Controls){ .move_x = 1 });
    TW_AWAIT(tw_client_get(ada, player_of(ada), Player)->coins == 1);
    TW_CHECK(tw_count(tw_test_world(NULL), Coin) == 0);
}

TW_TEST(a_kill_is_announced_on_a_bad_link, EMPTY_ARENA)
{
    tw_client *ada = join_at("Ada", 50, 50), *bob = join_at("Bob", 60, 50);
    tw_test_set_link(bob, .latency_ms = 150, .loss_percent = 30);
    tw_client_send_input(ada, &Controls_component, &(Controls){ .fire = true });

    const Kill *kill;
    TW_AWAIT((kill = tw_test_next_event(bob, Kill)));
    TW_CHECK(strcmp(kill->killer, "Ada") == 0 && strcmp(kill->victim, "Bob") == 0);
    TW_CHECK(score_of(ada)->kills == 1);
}

TW_TEST(an_inventory_is_private_and_a_view_has_an_edge, EMPTY_ARENA)
{
    tw_client *ada = join_at("Ada", 10, 10), *bob = join_at("Bob", 20, 10);
    TW_AWAIT(tw_client_get(ada, player_of(bob), Player));
    TW_CHECK(tw_client_get(bob, player_of(bob), Inventory));
    TW_CHECK(!tw_client_get(ada, player_of(bob), Inventory));

    tw_set(tw_test_world(NULL), player_of(bob), Position, 190, 190);
    TW_AWAIT(!tw_client_get(ada, player_of(bob), Player));
}

TW_TEST(chat_waits_for_a_player_who_loses_the_connection, EMPTY_ARENA)
{
    tw_client *ada = join_at("Ada", 10, 10), *bob = join_at("Bob", 20, 10);
    tw_test_set_link(bob, .offline = true);
    tw_client_send_event(ada, &Say_component, &(Say){ "still there?" });
    tw_test_step(2 * TICK_RATE);
    TW_CHECK(tw_has(tw_test_world(NULL), player_of(bob), tw_away));
    TW_CHECK(!tw_test_next_event(bob, Chat));

    tw_test_set_link(bob, .offline = false);
    const Chat *line;
    TW_AWAIT((line = tw_test_next_event(bob, Chat)));
    TW_CHECK(strcmp(line->text, "still there?") == 0);
}

TW_TEST(a_crash_goes_back_to_the_last_save, EMPTY_ARENA)
{
    tw_entity ada = player_of(join_at("Ada", 10, 10));
    tw_get_mut(tw_test_world(NULL), ada, Player)->coins = 5;
    tw_test_save();
    tw_get_mut(tw_test_world(NULL), ada, Player)->coins = 6;
    tw_test_crash();
    TW_CHECK(score_of(tw_test_join(.guest_key = "Ada"))->coins == 5);
}
