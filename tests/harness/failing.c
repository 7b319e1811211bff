/* A game whose tests fail in each way that one in C can. */
#include <signal.h>
#include <tickwire/test.h>

static void join(tw_world *world, tw_entity player)
{
    if (tw_get(world, player, tw_player)->name[0] == '!')
        raise(SIGABRT);
}

static const tw_component Wave_component = { TW_TAG(Wave) };

TW_GAME(.name = "failing", .join = join, .client_events = TW_COMPONENTS(&Wave_component));

TW_TEST(check)
{
    TW_CHECK(tw_world_tick(tw_test_world(NULL)) == 1);
}

TW_TEST(await)
{
    TW_AWAIT(tw_test_world("elsewhere"));
}

TW_TEST(crash)
{
    tw_test_join(.name = "!");
}

TW_TEST(destroyed_client)
{
    tw_client *ada = tw_test_join(.name = "Ada");
    tw_client_destroy(ada);
    tw_test_set_link(ada, .offline = true);
}

TW_TEST(own_crash)
{
    raise(SIGABRT);
}

TW_TEST(passes)
{
    tw_test_step(3);
    TW_CHECK(tw_world_tick(tw_test_world(NULL)) == 3);
}
