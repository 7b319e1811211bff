/* Play across two real daemons that share one PostgreSQL. The first has the default session. */
#include "tests/support/api.h"
#include "tests/support/loopback.h"
#include "tests/support/postgres.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static process first, second;

static void await_fleet(process *daemon)
{
    AWAIT(json_array_size(answer_at("daemons")) == 2 &&
              answer_number("daemons.0.max_players") > 0 &&
              answer_number("daemons.1.max_players") > 0,
          api_of(daemon, 200, "GET /v1/fleet"));
}

/* Each option is one more of that daemon. */
static void start_fleet_on(const char *store, const char *first_option, const char *second_option)
{
    for (int i = 0; i < 2; i++)
        START_DAEMON(i ? &second : &first, "--game", (FOLDER "/routing.lua"), "--workers=1",
                     "--store", store, "--lease=20", i ? second_option : first_option);
    await_fleet(&first);
    await_fleet(&second);
    api_of(&second, 201, "POST /v1/sessions {'name':'cave','kept':true}");
}

static void start_fleet(const char *first_option, const char *second_option)
{
    start_fleet_on(postgres_create_database(), first_option, second_option);
}

#define NO_OPTION "--log-level=info"

static void stop_fleet(void)
{
    players_leave();
    if (first.pid)
        process_stop(&first);
    process_stop(&second);
}

TestSuite(routing, .init = scratch_enter, .fini = scratch_remove);

static void order(process *daemon, const char *in, const char *verb, const char *to, int amount)
{
    api_of(
        daemon, 200,
        "POST /v1/sessions/%s/events {'name':'Order','value':{'verb':'%s','to':'%s','amount':%d}}",
        in, verb, to, amount);
}

static tw_client *join(const process *daemon, const char *in, const char *name, const char *key)
{
    tw_client *client =
        player_connect(&(tw_client_options){ daemon->address, in, name, .guest_key = key });
    expect_ticks(client, 1);
    return client;
}

static tw_client *find(const process *daemon, const char *request)
{
    return player_connect(&(tw_client_options){ daemon->address, .find = request });
}

static const char *session_of(const tw_client *client)
{
    cr_assert_str_empty(tw_client_error(client));
    return tw_client_get_status(client)->session;
}

static uint64_t gold_of(tw_client *client)
{
    const tw_component *purse = tw_client_component_named(client, "Purse");
    const void *data = tw_client_get_component(client, tw_client_get_status(client)->player, purse);
    tw_value gold;
    return data && tw_field_get(purse, data, "gold", &gold) ? gold.as.natural : UINT64_MAX;
}

/* Shows that the client plays there, in both directions, and leaves it with this much gold. */
static void earn(tw_client *client, const char *in, uint64_t transfers, uint64_t gold)
{
    AWAIT(*session_of(client) && tw_client_get_status(client)->transfers == transfers &&
              gold_of(client) == gold - 1,
          players_poll());
    cr_assert_str_eq(session_of(client), in);
    cr_assert(tw_client_send_event(client, tw_client_event_named(client, "Earn"), ""));
    AWAIT(*session_of(client) && gold_of(client) == gold, players_poll());
}

static const char *list(const process *daemon)
{
    static char found[4096];
    tw_client *client = find(daemon, "{\"list\":{}}");
    expect_closed(client, "listed");
    snprintf(found, sizeof found, "%s", tw_client_get_status(client)->found);
    player_leave(client);
    return found;
}

static void check_finding(void)
{
    const char *listed;
    AWAIT(strstr(listed, "cave") && strstr(listed, "default"), listed = list(&first));
    expect_closed(find(&first, "{\"code\":\"ZZZZZZ\"}"), "there is no session named ZZZZZZ");

    tw_client *host = find(&first, "{\"create\":{}}");
    expect_ticks(host, 1);
    char text[64];
    snprintf(text, sizeof text, "session %s started", session_of(host));
    process_await_log(&second, text);
    snprintf(text, sizeof text, "{\"code\":\"%s\"}", session_of(host));
    tw_client *friend = find(&first, text);
    earn(friend, session_of(host), 0, 1);

    tw_client *one = find(&first, "{\"match\":{}}"), *other = find(&second, "{\"match\":{}}");
    expect_ticks(one, 1);
    earn(other, session_of(one), 0, 1);
}

static void check_messages(void)
{
    order(&first, "default", "create", "pit", 3);
    process_await_log(&first, "default: done pit");
    api_of(&second, 200, "GET /v1/sessions/pit");
    expect_answer("max_players", "3");

    order(&first, "default", "send", "pit", 25000);
    const char *later = process_await_log(&second, "pit: a note of 25001 from default");
    const char *earlier = strstr(second.text, "pit: a note of 25000 from default");
    cr_assert(earlier && earlier < later);
    order(&first, "default", "send", "nowhere", 1);
    process_await_log(&first, "failed: no session named nowhere is running");

    order(&second, "pit", "publish", "", 7);
    process_await_log(&first, "default: a note of 7 from pit");
    order(&first, "default", "publish", "", 8);
    process_await_log(&second, "cave: a note of 8 from default");
    const char *heard = process_await_log(&second, "cave: a note of 7 from pit");
    cr_assert_null(strstr(heard + 1, "cave: a note of 7"));
}

Test(routing, sessions_are_found_placed_and_reached_from_a_daemon_that_has_no_room)
{
    start_fleet("--max-sessions=1", NO_OPTION);
    check_finding();
    check_messages();
    players_leave();
    process_stop(&first);
    AWAIT(postgres_run("SELECT count(DISTINCT daemon) FROM listings") == 1, (void)0);
    stop_fleet();
}

Test(routing, a_party_crosses_and_returns_and_stays_whole_if_the_other_daemon_does_not_answer)
{
    start_fleet(NO_OPTION, NO_OPTION);
    tw_client *ann = join(&second, NULL, "ann", "ann"), *guest = join(&first, NULL, "guest", NULL);
    earn(ann, "default", 0, 1);
    earn(guest, "default", 0, 1);

    api_of(&second, 201, "POST /v1/sessions {'name':'cell','settings':{'seats':1}}");
    order(&first, "default", "move", "cell", 0);
    process_await_log(&first, "failed: the session cell is full");

    order(&first, "default", "move", "cave", 0);
    earn(ann, "cave", 1, 2);
    earn(guest, "cave", 1, 2);
    process_await_log(&second, "cave: ann came from default with 1");
    order(&second, "cave", "move", "default", 0);
    earn(ann, "default", 2, 3);
    earn(guest, "default", 2, 3);

    order(&first, "default", "move", "cave", second.pid);
    process_await_log(&first, "failed: the session's server does not answer");
    kill(second.pid, SIGCONT);
    earn(ann, "default", 3, 4);
    order(&first, "default", "send", "cave", 1);
    process_await_log(&second, "a note of 2");
    order(&first, "default", "move", "cave", 0);
    earn(ann, "cave", 4, 5);
    cr_assert_null(strstr(process_log(&second), "ann came from default with 3"));
    stop_fleet();
}

/* The client is not polled until the database is down, so it is then that it asks where to go. */
Test(routing, a_player_between_two_daemons_waits_out_a_short_loss_of_the_database)
{
    postgres_create_database();
    start_fleet_on(postgres_start_relay(), NO_OPTION, NO_OPTION);
    tw_client *ann = join(&first, NULL, "ann", "ann");
    earn(ann, "default", 0, 1);
    order(&first, "default", "move", "cave", 0);
    AWAIT(strstr(process_log(&first), "sent a party of 1 to cave"), (void)0);

    postgres_set_relay(RELAY_DOWN);
    process_await_log(&first, "calls to the store are failing");
    REPEAT_FOR(1, players_poll());
    cr_assert_eq(tw_client_poll(ann, clock_now_seconds()), TW_RESUMING, "%s", tw_client_error(ann));
    postgres_set_relay(RELAY_WORKS);
    earn(ann, "cave", 1, 2);
    stop_fleet();
}

/* What the database does as it commits a row that has been given to the session "pit". */
static void on_commit_for_pit(const char *statement)
{
    char sql[512];
    snprintf(sql, sizeof sql,
             "CREATE OR REPLACE FUNCTION on_commit() RETURNS trigger LANGUAGE plpgsql"
             " AS $$ BEGIN %s; RETURN NULL; END $$",
             statement);
    postgres_run(sql);
}

/* The daemon repeats a write whose connection is lost at the commit. So the party stays between
 * the two worlds until "pit" has been paused, and only then is its row written. */
static void fail_transfer_after_its_write(const char *statement)
{
    int64_t attempts = postgres_run("SELECT nextval('attempts')");
    on_commit_for_pit("PERFORM nextval('attempts'), pg_terminate_backend(pg_backend_pid())");
    api_of(&first, 200, "POST /v1/sessions/pit/resume");
    order(&first, "default", "move", "pit", 0);
    AWAIT(postgres_run("SELECT last_value FROM attempts") > attempts, players_poll());
    api_of(&first, 200, "POST /v1/sessions/pit/pause");
    on_commit_for_pit(statement);
}

Test(routing, a_party_returns_from_a_failed_transfer_only_if_nobody_has_claimed_its_rows)
{
    start_fleet(NO_OPTION, NO_OPTION);
    api_of(&first, 201, "POST /v1/sessions {'name':'pit','kept':true}");
    on_commit_for_pit("NULL");
    postgres_run("CREATE SEQUENCE attempts;"
                 "CREATE CONSTRAINT TRIGGER on_commit AFTER UPDATE ON characters INITIALLY DEFERRED"
                 " FOR EACH ROW WHEN (NEW.holder = 'pit') EXECUTE FUNCTION on_commit()");
    tw_client *ann = join(&first, NULL, "ann", "ann");
    earn(ann, "default", 0, 1);

    fail_transfer_after_its_write("NULL");
    process_await_log(&first, "failed: the session pit is paused");
    earn(ann, "default", 1, 2);
    cr_assert(postgres_run("SELECT count(*) FROM characters WHERE holder = 'default'"));

    /* As a login on the other daemon would. */
    fail_transfer_after_its_write("UPDATE characters SET version = version + 1, holder = 'cave'");
    process_await_log(&first, "default: done pit");
    api_of(&first, 200, "POST /v1/sessions/pit/resume");
    expect_closed(ann, "no longer held");
    cr_assert_null(strstr(process_log(&first), "ann came from default with 2"));
    earn(join(&second, "cave", "ann", "ann"), "cave", 0, 3);
    stop_fleet();
}

/* The first daemon stops itself in the game's `leave`, once the slots are reserved. */
static tw_client *move_during_last_tick(void)
{
    start_fleet(NO_OPTION, "--stuck-timeout=600");
    tw_client *ann = join(&first, NULL, "ann", "ann");
    earn(ann, "default", 0, 1);
    order(&first, "default", "move", "cave", first.pid);
    siginfo_t stopped;
    cr_assert_eq(waitid(P_PID, (id_t)first.pid, &stopped, WSTOPPED), 0);
    order(&second, "cave", "end_slowly", "", 0);
    process_await_log(&second, "in its last tick");
    return ann;
}

Test(routing, a_party_returns_if_the_other_daemons_session_ends_in_the_tick_that_is_running)
{
    tw_client *ann = move_during_last_tick();
    /* The first daemon hands the row over, and the second takes it. */
    int64_t taken = postgres_run("SELECT version + 2 FROM characters");
    kill(first.pid, SIGCONT);
    AWAIT(postgres_run("SELECT version FROM characters") >= taken, players_poll());
    file_write("go", "");
    process_await_log(&first, "failed: the session");
    earn(ann, "default", 1, 2);
    stop_fleet();
}

Test(routing, a_party_returns_if_that_tick_takes_too_long)
{
    tw_client *ann = move_during_last_tick();
    kill(first.pid, SIGCONT);
    process_await_log(&first, "failed: the session's tick takes too long");
    earn(ann, "default", 1, 2);
    file_write("go", "");
    stop_fleet();
}

Test(routing, a_drain_relocates_a_kept_session_at_once_and_others_when_its_time_is_up)
{
    start_fleet(NO_OPTION, NO_OPTION);
    api_of(&first, 201, "POST /v1/sessions {'name':'match'}");
    api_of(&first, 201, "POST /v1/sessions {'name':'pit'}");
    /* The second daemon remembers that this one left it for the default session. */
    tw_client *fighter = join(&second, "cave", "fighter", "fighter");
    order(&second, "cave", "move", "default", 0);
    earn(fighter, "default", 1, 1);
    tw_client *moved = join(&first, "pit", "moved", "moved");
    order(&first, "default", "move", "match", 0);
    earn(fighter, "match", 2, 2);
    order(&first, "pit", "move", "default", 0);
    earn(moved, "default", 1, 1);
    tw_client *guest = join(&first, NULL, "guest", NULL);
    earn(guest, "default", 0, 1);

    api_of(&first, 200, "POST /v1/drain {'timeout_s':600}");
    tw_client *late = join(&first, NULL, "late", NULL);
    earn(moved, "default", 2, 2);
    earn(guest, "default", 1, 2);
    earn(late, "default", 0, 1);
    earn(fighter, "match", 2, 3);
    process_await_log(&second, "session default restored");
    cr_assert_null(strstr(second.text, "admits guest"));

    api_of(&first, 200, "POST /v1/drain {'timeout_s':0}");
    earn(fighter, "match", 3, 4);
    cr_assert_eq(process_wait(&first), 0);
    stop_fleet();
}

Test(routing, every_transport_follows_a_redirect)
{
    start_fleet("--web=127.0.0.1:0", "--web=127.0.0.1:0");
    static process bots[2];
    char text[1024];
    for (int i = 0; i < 2; i++) {
        snprintf(text, sizeof text, "%s://%s", i ? "ws" : "https", first.web);
        START(&bots[i], "tickwire-bot", text, "--session=cave", "--clients=2", "--duration=0.5",
              "--timeout=30");
    }
    process_expect_success(&bots[0]);
    process_expect_success(&bots[1]);
    api_of(&second, 200, "GET /metrics");
    assert_contains(api_text, "transport_joins_total{transport=\"webtransport\"} 2\n");
#ifdef JS_CLIENT
    AWAIT(answer_number("players") == 0, api_of(&second, 200, "GET /v1/sessions/cave"));
    snprintf(text, sizeof text, "node --import '%s' '%s/follow.mjs' '%s' http://%s",
             FOLDER "/../support/browser_globals.mjs", FOLDER, JS_CLIENT, first.web);
    cr_assert_eq(system(text), 0); /* NOLINT(cert-env33-c): every word is the test's own */
#endif
    stop_fleet();
}

/* The advertised port is the test's own, and never answers. */
Test(routing, a_client_is_sent_to_the_advertised_address)
{
    int port = loopback_socket("127.0.0.1");
    char option[64];
    snprintf(option, sizeof option, "--advertise=127.0.0.1:%u", local_port(port));
    start_fleet(NO_OPTION, option);
    player_connect(&(tw_client_options){ first.address, .session = "cave" });
    AWAIT(recv(port, option, sizeof option, 0) > 0, players_poll());
    close(port);
    stop_fleet();

    START(&first, "tickwired", "--check-config", "--advertise=0.0.0.0:7777");
    process_expect_failure(&first, 2, "no player can connect to that");
}
