/* Which bots the end of a run waits for. */
#include "tools/bot/sessions.h"

#include <criterion/criterion.h>

Test(sessions, the_end_waits_five_seconds_for_a_bot_that_is_resuming)
{
    bot_sessions sessions = { .clock.wall_seconds = 104 };
    bot player = { BOT_PLAYING, .resuming = true, .tick_seconds = 100 };
    cr_assert(sessions_await_resume(&sessions, &player, 1));

    sessions.clock.wall_seconds = 106;
    cr_assert_not(sessions_await_resume(&sessions, &player, 1));
    cr_assert(bot_is_missing(&player));

    sessions.max_delay_seconds = 2;
    cr_assert(sessions_await_resume(&sessions, &player, 1));
}

/* In a busy fleet, some bot is always on its way. */
Test(sessions, a_bot_that_left_its_daemon_after_the_end_has_played_to_the_end)
{
    bot_sessions sessions = { .clock.wall_seconds = 100 };
    bot player = { BOT_PLAYING, .resuming = true, .tick_seconds = 100,
                   .window.ticked_after = true };
    cr_assert_not(sessions_await_resume(&sessions, &player, 1));
    bot_drop_if_missing(&player);
    cr_assert_eq(player.state, BOT_PLAYING);
}
