/* The real tickwire-ctl against the real daemon. */
#include "tests/daemon/fixture.h"
#include "tests/support/api.h"

static process tool;

#define START_CTL(...) START(&tool, "tickwire-ctl", "--admin", tickwired.admin, __VA_ARGS__)
#define CTL(...) (START_CTL(__VA_ARGS__), process_expect_success(&tool))

TestSuite(ctl, .init = scratch_enter, .fini = scratch_remove);

Test(ctl, sessions_and_entities_are_made_shown_and_ended)
{
    START_LEDGER("--state-dir", "state");
    CTL("create", "red", "--set", "entries=2", "--kept");
    json_t *listed = json_loads(CTL("sessions", "--json"), 0, NULL);
    cr_assert_eq(json_array_size(json_object_get(listed, "sessions")), 2);
    json_decref(listed);
    CTL("save");
    cr_assert(file_exists("state/default.save") && file_exists("state/red.save"));

    char id[32];
    cr_assert_eq(sscanf(CTL("spawn", "red", "{\"Relic\": {}}", "--name", "a&b c"), "id %31s", id),
                 1);
    assert_contains(CTL("edit", "red", id, "{\"Relic\": {\"age\": 5}}"),
                    "\nRelic.age                5\n");
    assert_contains(CTL("entities", "red", "--name", "&b c"), id);
    assert_contains(CTL("entities", "red", "--limit", "1"), "There are more: add --cursor 1\n");
    CTL("end", "red");
    START_CTL("save", "red");
    process_expect_failure(&tool, 1, "no session named 'red'");
    tickwired_stop();
}

Test(ctl, a_ticket_admits_a_player_whose_name_stays_text)
{
    file_write("secret", "0123456789abcdef0123456789abcdef\n");
    START_LEDGER("--ticket-secret-file", "secret", "--admin-token-file", "secret");
    char ticket[2048];
    sscanf(CTL("ticket", "ann", "--ticket-secret-file", "secret", "--session", "red"), "%2047s",
           ticket);
    tw_client *ann = player_connect(
        &(tw_client_options){ .address = tickwired.address, .ticket = ticket, .name = "\x1b[2J" });
    expect_ticks(ann, 1);

    START_CTL("players", "red");
    process_expect_failure(&tool, 1, "needs the admin token");
    setenv("TICKWIRE_ADMIN_TOKEN_FILE", "secret", true);
    assert_contains(CTL("players", "red"), "  ann  ?[2J  yes");
    CTL("kick", "red", "ann", "--reason", "bedtime");
    cr_assert_eq(expect_closed(ann, "bedtime"), TW_CAUSE_KICKED);
    tickwired_stop();
}

Test(ctl, wrong_usage_is_named)
{
    START(&tool, "tickwire-ctl", "dance");
    process_expect_failure(&tool, 2, "unknown command 'dance'");
    START(&tool, "tickwire-ctl");
    process_expect_failure(&tool, 2, "COMMAND is missing");
}
