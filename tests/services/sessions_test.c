/* Sessions that create others and send them messages, and the backend's messages. */
#include "common/cli/clock.h"
#include "tests/support/api.h"
#include "tests/support/interpreter.h"

#include <time.h>

TestSuite(sessions, .init = scratch_enter, .fini = scratch_remove);

static const char RELAY[] = SOURCE_FOLDER "/tests/services/relay.lua";
#define START_RELAY(...) START_DAEMON(&tickwired, "--game", RELAY, __VA_ARGS__)

static void order(const char *in, const char *verb, const char *to, unsigned count)
{
    api(200,
        "POST /v1/sessions/%s/events "
        "{'name':'Order','value':{'verb':'%s','to':'%s','count':%u,'mood':'mood'}}",
        in, verb, to, count);
}

static void create(const char *name)
{
    char line[64];
    snprintf(line, sizeof line, "default: succeeded %s", name);
    order("default", "create", name, 0);
    tickwired_await_log(line);
}

static void expect_not_logged(const char *part)
{
    cr_assert_null(strstr(process_log(&tickwired), part), "%s", process_log(&tickwired));
}

Test(sessions, the_manuals_league_plays_a_match)
{
    interpreter_extract_manual("sessions.md");
    START_DAEMON(&tickwired, "--game", "league.lua");
    api(200, "POST " DEFAULT "/events {'name':'Challenge','value':{'map':'dunes'}}");
    char name[64];
    cr_assert(sscanf(tickwired_await_log("default: the match on dunes is over"),
                     "default: the match on dunes is over %63s", name) == 1);
    cr_assert_eq(strlen(name), 24);
    api(200, "POST " DEFAULT "/messages {'name':'News','value':{'text':'gold'}}");
    tickwired_await_log("default: gold (from the backend)");
    api(400, "POST " DEFAULT "/events {'name':'News'}");
    api(400, "POST " DEFAULT "/messages {'name':'Challenge'}");
    tickwired_stop();
}

Test(sessions, the_manuals_league_in_c_announces_each_world)
{
    START_DAEMON(&tickwired, "--game", "manual_sessions");
    api(201, "POST /v1/sessions {'name':'second','kept':true}");
    tickwired_await_log("second: a new world has opened");
    const char *own = tickwired_await_log("default: a new world has opened");
    AWAIT(strstr(own + 1, "default: a new world has opened"), process_log(&tickwired));
    tickwired_stop();
}

Test(sessions, creating_gives_settings_or_the_cause_of_a_failure)
{
    START_RELAY("--max-sessions", "3", "--state-dir", "state");
    create("red");
    tickwired_await_log("red: is wild");
    order("red", "create", "default", 0);
    tickwired_await_log("red: succeeded default");
    order("default", "create", "../x", 0);
    tickwired_await_log("failed a session's name is a letter or digit");
    api(200, "POST " DEFAULT "/events "
             "{'name':'Order','value':{'verb':'create','to':'odd','mood':'color'}}");
    tickwired_await_log("failed the session odd did not start: the game has no setting \"color\"");
    create("blue");
    order("default", "create", "green", 0);
    tickwired_await_log("failed the server has no room for another session");
    tickwired_stop();
    cr_assert_not(file_exists("state/blue.save"));
}

Test(sessions, creating_one_that_stands_empty_gives_its_players_the_whole_timeout)
{
    START_RELAY("--empty-timeout", "1");
    create("red");
    nanosleep(&(struct timespec){ .tv_nsec = 500000000 }, NULL);
    uint64_t asked_us = clock_now_us();
    order("default", "create", "red", 0);
    order("default", "create", "default", 0);
    tickwired_await_log("default: succeeded default");
    api(200, "GET /v1/sessions");
    AWAIT(!strstr(api_text, "\"red\""), api(200, "GET /v1/sessions"));
    cr_assert_geq(clock_now_us() - asked_us, 1000000);
    tickwired_stop();
}

Test(sessions, messages_arrive_in_order_or_fail_with_a_cause)
{
    START_RELAY("--workers", "2");
    create("red");
    order("default", "send", "red", 3000);
    tickwired_await_log("red: heard 1 default nil");
    tickwired_await_log("red: heard 3000 default nil");
    order("default", "send", "blue", 1);
    tickwired_await_log("failed no session named blue is running");
    order("default", "large", "red", 0);
    tickwired_await_log("failed a message is at most 65536 bytes");
    order("default", "publish", "", 0);
    tickwired_await_log("failed a topic is 1 to 255 bytes");
    tickwired_stop();
}

Test(sessions, only_subscribers_hear_a_topic)
{
    START_RELAY("--workers", "2");
    create("red");
    create("blue");
    order("red", "subscribe", "chat", 0);
    order("red", "subscribe", "trade", 0);
    order("blue", "subscribe", "trade", 0);
    order("default", "publish", "chat", 1);
    tickwired_await_log("red: heard 1 default chat");
    order("red", "unsubscribe", "chat", 0);
    order("default", "publish", "chat", 2);
    order("default", "publish", "trade", 9999);
    order("default", "publish", "trade", 3);
    tickwired_await_log("red: heard 3 default trade");
    tickwired_await_log("blue: heard 3 default trade");
    tickwired_await_log(
        "dropped a Note from the session default: Note.number must be from 0 to 5000");
    expect_not_logged("heard 2");
    expect_not_logged("blue: heard 1");
    expect_not_logged("default: heard");
    tickwired_stop();
}

Test(sessions, a_subscription_counts_from_the_tick_that_makes_it)
{
    START_RELAY("--workers", "1");
    order("default", "echo", "chat", 4);
    tickwired_await_log("default: heard 4 default chat");
    tickwired_stop();
}

#define ADMIN_TOKEN "admin-admin-admin-admin-admin-admin"
#define BACKEND_TOKEN "backend-backend-backend-backend-backend"

Test(sessions, the_backends_token_allows_messages_and_nothing_else)
{
    file_write("admin", ADMIN_TOKEN);
    file_write("backend", BACKEND_TOKEN "\r\n");
    START(&tickwired, "tickwired", "--check-config", "--backend-token-file", "backend");
    process_expect_failure(&tickwired, 1, "needs --admin-token-file");

    START_RELAY("--admin-token-file", "admin", "--backend-token-file", "backend");
    api(401, "POST " DEFAULT "/messages {'name':'Note','value':{'number':1}}");
    api_headers[0] = "Authorization: Bearer " BACKEND_TOKEN;
    api(200, "POST " DEFAULT "/messages {'name':'Note','value':{'number':1}}");
    tickwired_await_log("default: heard 1 nil nil");
    api(400, "POST " DEFAULT "/messages {'name':'Note','value':{'number':9999}}");
    api(401, "POST " DEFAULT "/events {'name':'Order'}");
    api(401, "GET " DEFAULT "/entities");
    api(401, "GET /v1/status");
    tickwired_stop();
}
