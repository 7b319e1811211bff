/* What one address may guess and start, on a real daemon. All of 127/8 is loopback. */
#include "server/directory/guess_limit.h"
#include "tests/support/await.h"
#include "tests/support/process.h"
#include "tests/support/raw_client.h"
#include "tests/support/scratch.h"

#ifdef IN_FLEET
#include "tests/support/postgres.h"
#define STORE postgres_create_database()
#else
#define STORE "sqlite:store"
#endif

TestSuite(addresses, .init = scratch_enter, .fini = scratch_remove);

#define LIMITED "127.0.0.2"
#define GAME_WITH_CODES \
    "require('tickwire').game { name = 'codes', client_sessions = { 'create', 'match' } }"
#define TOO_MANY_GUESSES "too many wrong codes or names of sessions (the limit is 3)"
#define TOO_MANY_SESSIONS "started too many sessions (the limit is 3)"

static process server;

static void start(const char *game)
{
    file_write("game.lua", game);
    START_DAEMON(&server, "--game=game.lua", "--workers=1", "--max-per-address=3",
                 "--empty-timeout=600", "--store", STORE);
}

/* `target` is a request in JSON, or a session's name. `outcome` is NULL for a client that joins. */
static void expect(const char *from, const char *target, const char *outcome)
{
    raw_client client = { .from = from };
    bool finds = *target == '{';
    snprintf(client.hello.find, sizeof client.hello.find, "%s", finds ? target : "");
    raw_connect(&client, server.port);
    AWAIT(client.connected, raw_poll(&client));
    raw_begin_handshake(&client, finds ? "" : target);
    AWAIT(client.has_token || client.disconnected, raw_poll(&client));
    if (outcome) {
        assert_contains(client.goodbye.text, outcome);
    } else {
        cr_assert(client.has_token, "%s: %s", target, client.goodbye.text);
        raw_quit(&client);
    }
    raw_free(&client);
}

Test(addresses, wrong_guesses_of_any_form_end_with_a_refusal_of_right_ones_too)
{
    start(GAME_WITH_CODES);
    expect(LIMITED, "{\"create\":{}}", NULL);
    char code[7];
    AWAIT(strstr(process_log(&server), " in session "), nap());
    cr_assert_eq(sscanf(strstr(server.text, " in session "), " in session %6s", code), 1);
    for (int i = 0; i < 4; i++) {
        expect(LIMITED, code, NULL);
        expect("127.0.0.1", "AAAAAA", "there is no session");
    }

    expect(LIMITED, "{\"code\":\"AAAAAA\"}", "there is no session");
    expect(LIMITED, "{\"session\":\"AAAAAA\"}", "there is no session");
    expect(LIMITED, "AAAAAA", "there is no session");
    expect(LIMITED, "{\"code\":\"AAAAAA\"}", TOO_MANY_GUESSES);
    expect(LIMITED, code, TOO_MANY_GUESSES);

    expect(LIMITED, "", NULL);
    expect(LIMITED, "{\"list\":{}}", "listed");
    expect("127.0.0.3", code, NULL);
    process_stop(&server);
}

Test(addresses, a_game_without_client_sessions_takes_any_number_of_names_as_in_version_1_0)
{
    start("require('tickwire').game { name = 'old' }");
    for (char name[] = "a1"; name[1] <= '5'; name[1]++)
        expect(LIMITED, name, NULL);
    process_stop(&server);
}

Test(addresses, sessions_that_joins_start_are_limited)
{
    start("require('tickwire').game { name = 'open', client_sessions = { 'name' } }");
    for (char name[] = "a1"; name[1] <= '3'; name[1]++)
        expect(LIMITED, name, NULL);
    for (int i = 0; i < 4; i++) /* which are no wrong guesses */
        expect(LIMITED, "a4", TOO_MANY_SESSIONS);
    expect(LIMITED, "a1", NULL);
    expect("127.0.0.3", "a4", NULL);
    expect(LIMITED, "a4", NULL);
    for (char name[] = "b1"; name[1] <= '4'; name[1]++)
        expect("127.0.0.1", name, NULL);
    process_stop(&server);
}

Test(addresses, so_are_those_that_requests_start)
{
    static const char create[] = "{\"create\":{}}", match[] = "{\"match\":{},\"players\":1}";
    start(GAME_WITH_CODES);
    expect(LIMITED, create, NULL);
    expect(LIMITED, match, NULL);
    expect(LIMITED, create, NULL);
    expect(LIMITED, match, TOO_MANY_SESSIONS);
    expect(LIMITED, create, TOO_MANY_SESSIONS);
    expect("127.0.0.3", create, NULL);
    process_stop(&server);
}

Test(addresses, guesses_are_forgotten_after_a_minute)
{
    guess_limit limit = { 0 };
    error refusal;
    guess_limit_note_failure(&limit, 7, 0);
    cr_assert_not(guess_limit_check(&limit, 7, 1, GUESS_WINDOW_US - 1, &refusal));
    cr_assert(guess_limit_check(&limit, 7, 1, GUESS_WINDOW_US, &refusal));
    guess_limit_note_failure(&limit, 8, GUESS_WINDOW_US);
    cr_assert(guess_limit_check(&limit, 7, 1, GUESS_WINDOW_US, &refusal));
    guess_limit_free(&limit);
}
