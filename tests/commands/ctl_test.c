/* How tickwire-ctl reads its command line. What its commands do is tested in tests/admin. */
#include "tests/support/await.h"
#include "tests/support/players.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <stdlib.h>

static process server, tool;

#define START_CTL(...) START(&tool, "tickwire-ctl", "--admin", server.admin, __VA_ARGS__)
#define CTL(...) (START_CTL(__VA_ARGS__), process_expect_success(&tool))

TestSuite(ctl, .init = scratch_enter, .fini = scratch_remove);

Test(ctl, a_session_that_is_left_out_is_the_default_one)
{
    START_DAEMON(&server, "--set", "enemies=0");
    char id[32];
    cr_assert_eq(sscanf(CTL("spawn", " {\"Magnet\": {}}", "--name", "first"), "id %31s", id), 1);
    CTL("edit", "--name", "second", id);
    CTL("edit", id, "{\"Health\": {\"points\": 5}}");
    assert_contains(CTL("entity", "--json", id), "\"points\": 5");
    assert_contains(CTL("entity", "--", id), "second");
    assert_contains(CTL("entity", "default", id), "Magnet");
    CTL("event", "Say");
    CTL("event", "Say", "{\"text\": \"hello\"}");
    CTL("despawn", id);

    START_CTL("edit", "red", id, "{}");
    process_expect_failure(&tool, 1, "no session named 'red'");
    START_CTL("event", "red", "Say");
    process_expect_failure(&tool, 1, "no session named 'red'");
    START_CTL("entity");
    process_expect_failure(&tool, 2, "ENTITY is missing");
    START_CTL("end");
    process_expect_failure(&tool, 2, "SESSION is missing");
    process_stop(&server);
}

static tw_client *connect_with(const char *ticket_line)
{
    char ticket[2048];
    cr_assert_eq(sscanf(ticket_line, "%2047s", ticket), 1);
    return player_connect(&(tw_client_options){ .address = server.address, .ticket = ticket });
}

Test(ctl, a_ticket_is_for_the_audience_or_else_for_the_daemons_variable)
{
    file_write("secret", "0123456789abcdef0123456789abcdef\n");
    setenv("TICKWIRE_TICKET_SECRET_FILE", "secret", true);
    setenv("TICKWIRE_NAME", "eu-1", true);
    START_DAEMON(&server, "--set", "enemies=0");
    expect_closed(connect_with(CTL("ticket", "bob", "--audience", "us-1")), "audience");
    tw_client *ann = connect_with(CTL("ticket", "{ann}"));
    expect_ticks(ann, 1);

    setenv("TICKWIRE_ADMIN_TOKEN_FILE", "", true);
    assert_contains(CTL("players", "--connected", "true", "--limit", "1"), "{ann}");
    cr_assert_null(strstr(CTL("players", "--connected", "false"), "{ann}"));
    CTL("kick", "{ann}", "--reason", "bedtime");
    expect_closed(ann, "bedtime");
    players_leave();
    process_stop(&server);
}

Test(ctl, a_drain_waits_for_its_timeout_and_not_the_daemons)
{
    START_DAEMON(&server, "--drain-timeout", "3600");
    tw_client *ann = player_join(server.address, NULL, NULL);
    CTL("drain", "--timeout", "0.2");
    expect_closed(ann, "");
    players_leave();
    cr_assert_eq(process_wait(&server), 0);
}

Test(ctl, a_bad_admin_address_is_wrong_usage)
{
    START(&tool, "tickwire-ctl", "status", "--admin", "127.0.0.1:port");
    process_expect_failure(&tool, 2, "bad --admin '127.0.0.1:port'");
    setenv("TICKWIRE_ADMIN", "off", true);
    START(&tool, "tickwire-ctl", "status");
    process_expect_failure(&tool, 2, "the admin port is off");
}
