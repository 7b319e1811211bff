/* Build these, and run them with: tickwire-test test.so */
#include "game.h"

#include <math.h>
#include <tickwire/test.h>

static float x_on_server(tw_entity player)
{
    return tw_get(tw_test_world(NULL), player, Position)->x;
}

TW_TEST(a_second_of_walking_is_200_pixels)
{
    tw_client *ada = tw_test_join(.name = "Ada");
    tw_entity player = tw_client_get_status(ada)->player;
    float start = x_on_server(player);

    tw_client_send_input(ada, &Stick_component, &(Stick){ .x = 1 });
    TW_AWAIT(x_on_server(player) > start);
    float from = x_on_server(player);
    tw_test_step(30);
    TW_CHECK(fabsf(x_on_server(player) - from - 200) < 0.01f);
}

TW_TEST(players_see_each_other_walk_even_on_a_bad_link)
{
    tw_client *ada = tw_test_join(.name = "Ada");
    tw_client *bob = tw_test_join(.name = "Bob", .latency_ms = 150, .loss_percent = 10);
    tw_entity seen = tw_client_get_status(ada)->player;
    float start = tw_client_get(bob, seen, Position)->y;

    tw_client_send_input(ada, &Stick_component, &(Stick){ .y = 1 });
    TW_AWAIT(tw_client_get(bob, seen, Position)->y > start + 100);
}
