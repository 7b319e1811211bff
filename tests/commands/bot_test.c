/* tickwire-bot --event, against the real daemon. */
#include "tests/support/await.h"
#include "tests/support/players.h"
#include "tests/support/process.h"

static process server, bot;

static bool hears_chat(tw_client *listener)
{
    for (const tw_change *change; (change = tw_client_next_change(listener));)
        if (change->kind == TW_EVENT && strcmp(change->component->name, "Chat") == 0)
            return true;
    return false;
}

Test(bot, the_events_that_it_makes_up_reach_the_game)
{
    START_DAEMON(&server, "--set", "enemies=0");
    tw_client *listener = player_join(server.address, NULL, NULL);
    START(&bot, "tickwire-bot", server.address, "--clients", "1", "--duration", "60", "--event",
          "Say=20");
    AWAIT(hears_chat(listener), players_poll());
    process_stop(&bot);
    assert_contains(process_output(&bot), "Clients sent ");
    players_leave();
    process_stop(&server);
}

Test(bot, an_event_that_the_game_lacks_is_named)
{
    START_DAEMON(&server, "--set", "enemies=0");
    START(&bot, "tickwire-bot", server.address, "--clients", "1", "--event", "Chat=1");
    process_expect_failure(&bot, 1, "the game has no client event named 'Chat'");
    process_stop(&server);
}

Test(bot, a_bad_rate_of_events_is_wrong_usage)
{
    START(&bot, "tickwire-bot", "127.0.0.1:0", "--event", "Say");
    process_expect_failure(&bot, 2, "bad --event 'Say': expected NAME=RATE");
    START(&bot, "tickwire-bot", "127.0.0.1:0", "--event", "Say=often");
    process_expect_failure(&bot, 2, "bad --event 'Say=often'");
    START(&bot, "tickwire-bot", "127.0.0.1:0", "--event", "Say=60", "--event", "Wave=41");
    process_expect_failure(&bot, 2, "100 a second in all");
}
