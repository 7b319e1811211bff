/* A game's HTTP calls, through the real daemon. */
#include "tests/services/backend.h"

#include <signal.h>
#include <unistd.h>

TestSuite(http, .init = backend_open, .fini = backend_close);

#define START_CALLER(...) START_DAEMON(&tickwired, "--game", "caller", __VA_ARGS__)

/* The path follows the backend's URL. The rest are more fields of the game's Fetch. */
static void fetch(unsigned note, const char *path, const char *rest)
{
    api(200, "POST " DEFAULT "/events {'name':'Fetch','value':{'note':%u,'url':'%s%s'%s}}", note,
        *path == '/' ? backend_url : "", path, rest);
}

static void expect_not_logged(const char *part)
{
    cr_assert_null(strstr(process_log(&tickwired), part), "%s", process_log(&tickwired));
}

Test(http, a_reply_brings_the_body_and_what_the_game_noted)
{
    START_CALLER("--workers", "1");
    fetch(7, "/shop/{}?x=1", ",'argument':'a b/c?d','header':'Accept-Language','value':'fr'");
    int connection = backend_accept();
    assert_contains(backend_request, "GET /shop/a%20b%2Fc%3Fd?x=1 HTTP/1.1\r\n");
    assert_contains(backend_request, "\r\nAccept-Language: fr\r\n");

    api(200, "GET /v1/calls");
    cr_assert_str_eq(answer_text("calls.0.summary"), backend_setting("GET ", "/shop/{}"));
    cr_assert_str_eq(answer_text("calls.0.session"), "default");
    api(200, "GET " DEFAULT "/entities?with=tw_call");
    cr_assert_eq(json_array_size(answer_at("entities")), 1);

    backend_answer(connection, 200, "sword");
    tickwired_await_log("reply 7 succeeded 200: sword (5 bytes");
    api(200, "GET " DEFAULT "/entities?with=Note");
    cr_assert_eq(json_array_size(answer_at("entities")), 0);
    api(200, "GET /metrics");
    assert_contains(api_text, "tickwire_calls_total{service=\"http\",outcome=\"succeeded\"} 1\n");
    assert_contains(api_text, "tickwire_calls_under_way{service=\"http\"} 0\n");
    tickwired_stop();
}

static void read_key(char key[64])
{
    const char *header = strstr(backend_request, "Idempotency-Key: ");
    cr_assert(header && sscanf(header, "Idempotency-Key: %63s", key) == 1, "%s", backend_request);
}

Test(http, each_write_has_its_own_key_unless_the_game_gives_one)
{
    char first[64], second[64];
    START_CALLER("--workers", "1");
    fetch(1, "/buy", ",'body':'[1]'");
    backend_answer(backend_accept(), 201, "");
    assert_contains(backend_request, "POST /buy ");
    assert_contains(backend_request, "Content-Type: application/json\r\n");
    assert_contains(backend_request, "\r\n\r\n[1]");
    read_key(first);
    assert_contains(tickwired_await_log("reply 1 succeeded 201"), first);

    fetch(2, "/buy", ",'method':'DELETE'");
    backend_answer(backend_accept(), 200, "");
    assert_contains(backend_request, "DELETE /buy ");
    read_key(second);
    cr_assert_str_neq(first, second);

    fetch(3, "/buy", ",'body':'a=1','key':'order-5','header':'content-type','value':'text/plain'");
    backend_answer(backend_accept(), 200, "");
    assert_contains(backend_request, "Idempotency-Key: order-5\r\n");
    cr_assert_null(strstr(backend_request, "application/json"));
    tickwired_stop();
}

Test(http, a_bad_backend_gives_a_cause_and_stops_no_tick)
{
    START_CALLER("--workers", "1");
    tw_client *ann = player_join(tickwired.address, NULL, "ann");
    fetch(1, "/", ",'timeout':2");
    int silent = backend_accept();
    expect_ticks(ann, 10);
    tickwired_await_log("reply 1 unknown 0: no whole response came in 2000 ms");
    close(silent);

    fetch(2, "/", "");
    backend_answer(backend_accept(), 404, "nothing");
    tickwired_await_log("reply 2 failed 404: the backend answered with the status 404nothing");
    fetch(3, "/", "");
    backend_answer(backend_accept(), 503, "");
    tickwired_await_log("reply 3 unknown 503");
    fetch(4, "/", "");
    backend_send_raw(backend_accept(), "\x01\xff garbage\n", 11);
    tickwired_await_log("reply 4 unknown 0: ");

    static char large[(1 << 20) + 2];
    memset(large, 'x', 1 << 20);
    fetch(5, "/", "");
    backend_answer(backend_accept(), 200, large);
    assert_contains(tickwired_await_log("reply 5 succeeded 200"), "(1048576 bytes");
    large[1 << 20] = 'x';
    fetch(6, "/", "");
    backend_answer(backend_accept(), 200, large);
    tickwired_await_log("reply 6 unknown 200: the response is larger than 1048576 bytes");

    backend_stop();
    fetch(7, "/", "");
    assert_contains(tickwired_await_log("reply 7 failed 0: "), "connect");
    expect_ticks(ann, 2);
    tickwired_stop();
}

Test(http, a_players_text_cannot_change_the_request)
{
    static const char *const cases[][3] = {
        { "/a/{}/b", ",'argument':'..'", "cannot be empty, or only dots" },
        { "http://{}/", ",'argument':'localhost'", "only in a URL's path or query" },
        { "/{}", "", "more {} than there are arguments" },
        { "/", ",'argument':'x'", "fewer {} than there are arguments" },
        { "/", ",'header':'A','value':'x\\r\\nB: y'", "the header A has a control character" },
        { "/", ",'header':'A: b\\r\\nC'", "a header's name must be" },
        { "/", ",'header':'host','value':'x'", "cannot set the header host" },
        { "/", ",'method':'GET / HTTP/1.0'", "a method must be one word" },
        { "/", ",'method':'GET','body':'x'", "a GET cannot have a body" },
        { "/", ",'body':'x','key':'a\\nb'", "Idempotency-Key has a control character" },
        { "/a b", "", "bad URL" },
        { "file:///absent", "", "must start with http:// or https://" },
        { "absent.invalid/path", "", "must start with http:// or https://" },
    };
    START_CALLER("--workers", "1");
    for (unsigned i = 0; i < COUNT_OF(cases); i++) {
        char start[32];
        snprintf(start, sizeof start, "reply %u failed 0: ", i);
        fetch(i, cases[i][0], cases[i][1]);
        assert_contains(tickwired_await_log(start), cases[i][2]);
    }
    cr_assert_not(backend_has_request());
    tickwired_stop();
}

Test(http, a_secret_goes_only_under_its_url_and_is_never_saved_or_logged)
{
    char secrets[256];
    snprintf(secrets, sizeof secrets, "\xef\xbb\xbf[%s/shop]\r\nAuthorization = Bearer hush\r\n",
             backend_url);
    file_write("secrets", secrets);
    START_CALLER("--http-secrets-file", "secrets", "--state-dir", "state", "--log-level", "debug");

    static const char *const others[] = { "/shopping", "/shop/../chat", "/?/shop" };
    for (unsigned i = 0; i < COUNT_OF(others); i++) {
        fetch(1, others[i], "");
        backend_answer(backend_accept(), 200, "");
        cr_assert_null(strstr(backend_request, "hush"), "%s", backend_request);
    }

    fetch(2, "/shop/buy", ",'header':'authorization','value':'mine'");
    int connection = backend_accept();
    assert_contains(backend_request, "\r\nAuthorization: Bearer hush\r\n");
    cr_assert_null(strstr(backend_request, "mine"));
    api(200, "POST " DEFAULT "/save");
    static const char moved[] = "HTTP/1.1 307 X\r\nLocation: /chat\r\nContent-Length: 0\r\n\r\n";
    backend_send_raw(connection, moved, strlen(moved));
    tickwired_await_log("reply 2 failed 307");
    expect_not_logged("hush");
    cr_assert(file_contains("state/default.save", "tw_call"));
    cr_assert_not(file_contains("state/default.save", "hush"));
    tickwired_stop();
}

Test(http, a_bad_secrets_file_is_named_by_its_line_and_not_quoted)
{
    file_write("secrets", "[https://example.com]\nBearer hush = x\n");
    START(&tickwired, "tickwired", "--check-config", "--http-secrets-file", "secrets");
    process_expect_failure(&tickwired, 1, "secrets:2: expected a header");
    file_write("secrets", "[example.com]\nKey = hush\n");
    START(&tickwired, "tickwired", "--listen", "127.0.0.1:0", "--http-secrets-file", "secrets");
    process_expect_failure(&tickwired, 1, "must start with http:// or https://");
}

Test(http, a_call_outlives_a_reload_whose_dry_run_calls_nothing)
{
    START_CALLER("--set", backend_setting("accounts=", "/accounts"));
    fetch(5, "/slow", "");
    int slow = backend_accept();
    api(200, "POST /v1/reload");
    backend_answer(backend_accept(), 200, "noted");
    assert_contains(backend_request, "\r\n\r\nrestored");
    tickwired_await_log("reply 0 succeeded 200: noted");
    cr_assert_not(backend_has_request());

    backend_answer(slow, 200, "late");
    tickwired_await_log("reply 5 succeeded 200: late");
    expect_not_logged("unknown");
    tickwired_stop();
}

/* Both worlds give their next call the same id. */
Test(http, the_two_worlds_of_a_reload_share_no_key)
{
    char keys[2][64];
    START_CALLER("--set", backend_setting("worlds=", "/worlds"));
    api(200, "POST /v1/reload");
    for (size_t i = 0; i < 2; i++) {
        backend_answer(backend_accept(), 200, "");
        read_key(keys[i]);
    }
    cr_assert_str_neq(keys[0], keys[1]);
    backend_stop();
    tickwired_stop();
}

Test(http, the_list_of_calls_leaves_out_only_a_password_and_a_query)
{
    char url[128], summary[128];
    const char *host = backend_url + strlen("http://");
    snprintf(url, sizeof url, "http://ann:secret@%s/users/@me?token=secret", host);
    snprintf(summary, sizeof summary, "\"GET %s/users/@me\"", host);
    START_CALLER("--workers", "1");
    fetch(1, url, "");
    int waiting = backend_accept();
    api(200, "GET /v1/calls");
    assert_contains(api_text, summary);
    backend_answer(waiting, 200, "");
    tickwired_stop();
}

Test(http, a_saved_call_comes_back_as_unknown_with_its_key)
{
    char key[64], next_key[64];
    START_CALLER("--state-dir", "state");
    fetch(5, "/buy", ",'body':'1'");
    int connection = backend_accept();
    read_key(key);
    api(200, "POST " DEFAULT "/save");
    fetch(6, "/buy", ",'body':'2'");
    close(backend_accept());
    read_key(next_key);
    process_kill(&tickwired);
    close(connection);

    START_CALLER("--state-dir", "state");
    assert_contains(tickwired_await_log("reply 5 unknown 0: the session was restarted"), key);
    /* The world repeats its ids from the save on, but not its keys. */
    fetch(7, "/buy", ",'body':'3','count':2");
    for (int i = 0; i < 2; i++) {
        backend_answer(backend_accept(), 200, "");
        cr_assert(!strstr(backend_request, key) && !strstr(backend_request, next_key));
    }
    tickwired_stop();
}

Test(http, a_despawned_call_is_made_and_gets_no_reply)
{
    START_CALLER("--workers", "1");
    fetch(1, "/", ",'cancel':true");
    backend_answer(backend_accept(), 200, "");
    AWAIT(answer_number("count") == 0, api(200, "GET /v1/calls"));
    fetch(2, "/", "");
    backend_answer(backend_accept(), 200, "");
    tickwired_await_log("reply 2 succeeded");
    expect_not_logged("reply 1");
    tickwired_stop();
}

Test(http, calls_past_the_limit_fail_at_once_and_the_rest_time_out)
{
    START_CALLER("--workers", "1");
    fetch(1, "/", ",'count':4097,'timeout':1");
    tickwired_await_log(
        "reply 1 failed 0: the session has too many calls under way (its limit is 4096");
    AWAIT(json_array_size(answer_at("entities")) == 0,
          api(200, "GET " DEFAULT "/entities?with=tw_call&limit=1"));
    tickwired_stop();
}

Test(http, a_shutdown_waits_for_the_calls_of_departures)
{
    START_CALLER("--set", backend_setting("accounts=", "/accounts"));
    player_join(tickwired.address, NULL, "ann");
    kill(tickwired.pid, SIGTERM);
    backend_answer(backend_accept(), 400, "");
    assert_contains(backend_request, "\r\n\r\nann");
    cr_assert_eq(tickwired_await_exit(), 0);
    tickwired_await_log(
        "a call failed after its world stopped: the backend answered with the status 400");

    START_CALLER("--set", backend_setting("accounts=", "/accounts"));
    player_join(tickwired.address, NULL, "bob");
    kill(tickwired.pid, SIGTERM);
    int silent = backend_accept();
    cr_assert_eq(tickwired_await_exit(), 0);
    tickwired_await_log("a call failed after its world stopped: the server is shutting down");
    close(silent);
}
