/* A login that waits while the game's `admit` asks a backend. */
#include "tests/services/backend.h"

#include <unistd.h>

static void start(void)
{
    backend_open();
    START_DAEMON(&tickwired, "--game", "caller", "--set", backend_setting("bans=", "/bans/{}"));
}

TestSuite(admission, .init = start, .fini = backend_close);

static tw_client *connect_as(const char *name, const char *token)
{
    return player_connect(&(tw_client_options){ tickwired.address, .name = name, .timeout_ms = 2000,
                                                .client_version = "1.4", .token = token });
}

Test(admission, the_backend_decides_and_join_sees_its_answer)
{
    static char token[TW_MAX_LOGIN_TOKEN + 1];
    memset(token, 't', TW_MAX_LOGIN_TOKEN);
    tw_client *ann = connect_as("ann", token);
    backend_answer(backend_accept(), 200, "again");
    assert_contains(backend_request, "GET /bans/ann ");
    assert_contains(backend_request, token);
    assert_contains(backend_request, "Version: 1.4\r\n");
    backend_answer(backend_accept(), 200, "ok, level 3");
    tickwired_await_log("ann is in, with 'ok, level 3'");
    expect_ticks(ann, 2);

    tw_client *bob = connect_as("bob", NULL);
    backend_answer(backend_accept(), 200, "banned until May");
    cr_assert_eq(expect_closed(bob, "banned until May"), TW_CAUSE_REFUSED);
    cr_assert_null(strstr(process_log(&tickwired), "reply"));
    tickwired_stop();
}

Test(admission, a_client_waits_past_its_timeout_and_through_a_reload)
{
    tw_client *ann = connect_as("ann", NULL);
    int connection = backend_accept();
    REPEAT_FOR(2.5, players_poll());
    cr_assert_str_eq(tw_client_get_status(ann)->waiting, "the game is checking the login");
    api(200, "POST /v1/reload");
    backend_answer(connection, 200, "ok");
    expect_ticks(ann, 2);
    tickwired_stop();
}

Test(admission, a_client_that_gives_up_never_joins)
{
    tw_client *ann = connect_as("ann", NULL);
    int connection = backend_accept();
    player_leave(ann);
    tickwired_await_log(" left");
    backend_answer(connection, 200, "ok");
    tw_client *bob = connect_as("bob", NULL);
    backend_answer(backend_accept(), 200, "ok");
    expect_ticks(bob, 2);
    cr_assert_null(strstr(process_log(&tickwired), "ann is in"));
    cr_assert_null(strstr(process_log(&tickwired), "reply"));
    tickwired_stop();
}

Test(admission, a_token_that_is_too_long_is_refused_by_the_client)
{
    static char token[TW_MAX_LOGIN_TOKEN + 2];
    memset(token, 't', TW_MAX_LOGIN_TOKEN + 1);
    expect_closed(connect_as("ann", token), "the token must be UTF-8 of at most 6143 bytes");
    tickwired_stop();
}
