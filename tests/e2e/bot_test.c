/* The bot as a CI job and a capacity planner use it, against the real daemon. */
#include "tests/support/await.h"
#include "tests/support/bot_report.h"
#include "tests/support/scratch.h"

static process server, bot;

Test(bot, a_broken_threshold_fails_the_run_and_is_named)
{
    START_DAEMON(&server, "--seed", "1");
    START(&bot, "tickwire-bot", server.address, "--clients", "2", "--duration", "1", "--max-down",
          "1", "--max-connect", "60000");
    process_expect_failure(&bot, 1, "--max-down 1 was broken: 2 clients measured");
    process_stop(&server);
}

Test(bot, stepping_reports_the_capacity_and_writes_the_page, .init = scratch_enter,
     .fini = scratch_remove)
{
    START_DAEMON(&server, "--max-players", "5");
    START(&bot, "tickwire-bot", server.address, "--clients", "20", "--step", "2", "--duration",
          "0.8", "--min-ticks", "1", "--json", "--html", "page.html");
    process_expect_success(&bot);
    cr_assert_eq(reported(&bot, "capacity"), 4);
    cr_assert_eq(reported(&bot, "clients"), 6);

    static char html[1 << 16];
    file_read("page.html", html, sizeof html);
    assert_contains(html, "held 4 clients");
    assert_contains(html, "is full");
    process_stop(&server);
}

Test(bot, churn_frees_each_player_slot_and_keeps_the_statistics)
{
    START_DAEMON(&server, "--max-players", "8");
    START(&bot, "tickwire-bot", server.address, "--clients", "6", "--churn", "5", "--duration",
          "2.5", "--json");
    process_expect_success(&bot);
    cr_assert_eq(reported(&bot, "connected"), 6);
    cr_assert_geq(reported(&bot, "rejoins"), 3);
    cr_assert_gt(reported(&bot, "components.Position"), 0);
    cr_assert_lt(reported(&bot, "components.Position"),
                 reported(&bot, "down_bytes_per_client_per_second"));
    process_stop(&server);
}

Test(bot, bad_options_are_refused_before_the_run)
{
    START(&bot, "tickwire-bot", "127.0.0.1:0", "--ticket", "a.b.c", "--clients", "2");
    process_expect_failure(&bot, 2, "good for one login");
    START(&bot, "tickwire-bot", "127.0.0.1:0", "--step", "50");
    process_expect_failure(&bot, 2, "--step 50 needs at least as many --clients");
    START(&bot, "tickwire-bot", "127.0.0.1:0", "--html", "/dev/null/page.html");
    process_expect_failure(&bot, 1, "cannot write /dev/null/page.html");
    START(&bot, "tickwire-bot", "127.0.0.1:0", "--ticket-secret-file", "/dev/null");
    process_expect_failure(&bot, 1, "it has 0 bytes");
}
