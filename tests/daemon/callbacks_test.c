/* What the real daemon tells a game's callbacks, and what its log says about them. */
#include "common/base/array.h"
#include "tests/support/tickwired.h"

#include <jansson.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(callbacks, .init = scratch_enter, .fini = scratch_remove);

#define START_GAME(...) \
    START_DAEMON(&tickwired, "--game", "callbacks", "--workers", "2", __VA_ARGS__)

static process ctl;
#define START_CTL(...) START(&ctl, "tickwire-ctl", __VA_ARGS__, "--admin", tickwired.admin)

static const tw_component Ping_component = { TW_TAG(Ping) };

static tw_client *connect_as(const char *session, const char *name)
{
    static const tw_component *const components[] = { &Ping_component, NULL };
    return player_connect(&(tw_client_options){ .address = tickwired.address,
                                                .session = session,
                                                .name = name,
                                                .guest_key = name,
                                                .components = components });
}

static tw_client *join_as(const char *session, const char *name)
{
    tw_client *client = connect_as(session, name);
    expect_ticks(client, 1);
    return client;
}

/* The lines of the file "calls" that start with `prefix`, without it. */
static const char *calls_of(const char *prefix)
{
    static char found[4096];
    size_t length = 0;
    FILE *file = fopen("calls", "r");
    *found = '\0';
    for (char line[200]; file && fgets(line, sizeof line, file);)
        if (strncmp(line, prefix, strlen(prefix)) == 0 && length < sizeof found)
            length += (size_t)snprintf(found + length, sizeof found - length, "%s",
                                       line + strlen(prefix));
    if (file)
        fclose(file);
    return found;
}

Test(callbacks, a_check_is_a_dry_run)
{
    START(&tickwired, "tickwired", "--check-config", "--game", "callbacks");
    cr_assert_eq(process_wait(&tickwired), 0);
    cr_assert_str_eq(calls_of(""), "dry default: stop dry_run\n");
}

Test(callbacks, a_reload_is_no_departure_and_stopping_the_daemon_is_one)
{
    START_GAME("--state-dir", "state");
    join_as("red", "ann");
    kill(tickwired.pid, SIGHUP);
    tickwired_await_log("reloaded the game");
    cr_assert_str_eq(calls_of("dry red: "), "stop dry_run\n");
    kill(tickwired.pid, SIGTERM);
    cr_assert_eq(tickwired_await_exit(), 0);
    cr_assert_str_eq(calls_of("red: "), "stop reload\nann shutdown\nstop shutdown\n");

    /* The save has the player, but not the login. */
    unlink("calls");
    START_GAME("--state-dir", "state");
    tickwired_await_log("session red restored");
    tickwired_stop();
    cr_assert_str_eq(calls_of("red: "), "stop shutdown\n");
}

Test(callbacks, stop_can_tell_a_session_that_is_suspended_or_ended_or_has_failed)
{
    START_GAME("--empty-timeout", "0.1");
    join_as("blue", "bob");
    player_leave(join_as("red", "ann"));
    expect_closed(connect_as("faulty", "cy"), "the session failed");
    START_CTL("end", "blue");
    process_expect_success(&ctl);
    AWAIT(strstr(calls_of("red: "), "stop"), players_poll());
    tickwired_stop();
    cr_assert_str_eq(calls_of("red: "), "ann quit\nstop suspended\n");
    cr_assert_str_eq(calls_of("blue: "), "bob ended\nstop ended\n");
    cr_assert_str_eq(calls_of("faulty: "), "stop failed\n");
}

/* Crashes. */

static void log_in(void)
{
    connect_as(NULL, "ann");
}

static void log_in_twice(void)
{
    join_as(NULL, "ann");
    log_in();
}

static void quit(void)
{
    player_leave(join_as(NULL, "ann"));
}

static void ping_as(const char *name)
{
    cr_assert(tw_client_send_event(join_as(NULL, name), &Ping_component, NULL));
}

static void ping(void)
{
    ping_as("ann");
}

static void ping_as_admin(void)
{
    START_CTL("event", "default", "Ping");
    process_wait(&ctl);
}

static void mark_as_admin(void)
{
    START_CTL("spawn", "default", "{\"Mark\":{}}");
    process_wait(&ctl);
}

static void reload(void)
{
    kill(tickwired.pid, SIGHUP);
}

static void terminate(void)
{
    kill(tickwired.pid, SIGTERM);
}

static void start_crashing_in(const char *place, const char *log_format)
{
    char setting[32];
    snprintf(setting, sizeof setting, "crash=%s", place);
    setenv("ASAN_OPTIONS", "handle_abort=0", true);
    START(&tickwired, "tickwired", "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--game",
          "callbacks", "--workers", "2", "--set", setting, "--log-format", log_format);
}

/* Returns the log. */
static const char *await_crash(void)
{
    int status = tickwired_await_crash();
    cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    return process_log(&tickwired);
}

static const struct {
    const char *place;
    void (*cause)(void); /* NULL if starting is enough */
    const char *line;
} CRASHES[] = {
    { "setup", NULL, "in the callback setup\n" },
    { "start", NULL, "in the callback start\n" },
    { "restore", reload, "in the callback restore\n" },
    { "stop", terminate, "in the callback stop\n" },
    { "admit", log_in, "in the callback admit, for the player 'guest:" },
    { "join", log_in, "in the callback join, for the player 'guest:" },
    { "away", log_in_twice, "in the callback away, for the player 'guest:" },
    { "back", log_in_twice, "in the callback back, for the player 'guest:" },
    { "leave", quit, "in the callback leave, for the player 'guest:" },
    { "depart", quit, "in the callback depart, for the player 'guest:" },
    { "event", ping, "in the callback event, for Ping from the player 'guest:" },
    { "event", ping_as_admin, "in the callback event, for Ping from the admin API\n" },
    { "observer", log_in, "in an observer of Mark, in the callback join, for the player 'guest:" },
    { "observer", mark_as_admin, "in an observer of Mark, outside a tick\n" },
    { "parallel", log_in, "in the system first_parallel\n" },
};

Test(callbacks, a_crash_names_the_callback_the_event_and_the_player)
{
    for (size_t i = 0; i < COUNT_OF(CRASHES); i++) {
        start_crashing_in(CRASHES[i].place, "text");
        if (CRASHES[i].cause) {
            process_await_listening(&tickwired);
            CRASHES[i].cause();
        }
        char line[200];
        snprintf(line, sizeof line, "session default crashed with SIGABRT, %s", CRASHES[i].line);
        const char *log = await_crash();
        assert_contains(log, line);
    }
}

Test(callbacks, a_players_id_stays_text_in_a_crash_line_that_is_json)
{
    start_crashing_in("event", "json");
    process_await_listening(&tickwired);
    ping_as("odd");
    const char *log = await_crash();
    const char *line = strstr(log, "crashed with");
    cr_assert(line, "%s", log);
    while (line > log && line[-1] != '\n')
        line--;
    json_t *entry = json_loadb(line, strcspn(line, "\n"), 0, NULL);
    cr_assert(entry, "%s", line);
    cr_assert_str_eq(json_string_value(json_object_get(entry, "message")),
                     "session default crashed with SIGABRT, in the callback event, for Ping from "
                     "the player '\"\\???\xc3\xa9'");
    json_decref(entry);
}

Test(callbacks, a_session_that_is_stuck_in_a_callback_is_reported_with_it)
{
    file_write("jam", "");
    START_GAME("--set", "jam=event", "--stuck-timeout", "0.3");
    ping();
    tickwired_await_log("s, in the callback event, for Ping from the player 'guest:");
    START_CTL("create", "red", "--set", "jam=start");
    tickwired_await_log("s, in the callback start\n");
    unlink("jam");
    process_wait(&ctl);
    tickwired_stop();
}

Test(callbacks, a_session_that_is_stuck_in_stop_is_reported_too)
{
    file_write("jam", "");
    START_GAME("--set", "jam=stop", "--stuck-timeout", "0.3");
    terminate();
    tickwired_await_log("s, in the callback stop\n");
    unlink("jam");
    cr_assert_eq(tickwired_await_exit(), 0);
}
