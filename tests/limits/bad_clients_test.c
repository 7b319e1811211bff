/* A hundred bots play and verify while others misbehave in every way at once, on loopback.
 *
 * Whether a tick is late depends on the machine. So the bad clients are paced by the daemon's
 * ticks, which must continue while every stalled request is still open. Their cost is compared with
 * that of the bots alone, in processor time, and stall_meter.h finds a single tick that they hold
 * up. */
#include "tests/limits/bad_clients.h"
#include "tests/limits/bad_websockets.h"
#include "tests/limits/bad_webtransports.h"
#include "tests/limits/stall_meter.h"
#include "tests/support/await.h"
#include "tests/support/bot_report.h"
#include "tests/support/players.h"
#include "tests/support/process.h"
#include "tests/support/stalled.h"

#include <math.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

enum { BASELINE_TICKS = 60, LOADED_TICKS = 120, STALLED = 2 };

/* Ticks are 33 ms apart. A stall that bad clients cause comes again in each attempt, unlike a pause
 * of a whole virtual machine. */
enum { MAX_STALL_MS = 75, STALL_ATTEMPTS = 3 };

static const char *const goodbyes[MISBEHAVIOURS] = { [SENDS_GARBAGE] = "the client",
                                                     [SENDS_OVERSIZE] = "over the limit of 8192",
                                                     [FLOODS] = "more than 1000 messages",
                                                     [LEAVES_HALF_OPEN] = "",
                                                     [NEVER_ACKNOWLEDGES] = "",
                                                     [ACKNOWLEDGES_THE_UNSENT] = "never sent" };

static process server, bots, websocket_bots, webtransport_bots;
static tw_client *watcher;
static bad_client bad_clients[MISBEHAVIOURS];
static int stalled[STALLED];

static double metric(const char *name)
{
    static char page[1 << 15];
    int connection = stalled_request(server.admin, "GET /metrics HTTP/1.0\r\n\r\n");
    ssize_t size = recv(connection, page, sizeof page - 1, MSG_WAITALL);
    close(connection);
    page[size > 0 ? size : 0] = '\0';
    char prefix[64];
    snprintf(prefix, sizeof prefix, "\n%s ", name);
    assert_contains(page, prefix);
    return strtod(strstr(page, prefix) + strlen(prefix), NULL);
}

static void step_bad_clients(void)
{
    for (misbehaviour kind = 0; kind < MISBEHAVIOURS; kind++)
        bad_client_step(&bad_clients[kind]);
    bad_websockets_step();
    bad_webtransports_step();
    /* A byte now and then, or a slow machine would see them closed as idle. */
    for (size_t i = 0; i < STALLED; i++)
        cr_assert_eq(send(stalled[i], " ", 1, MSG_NOSIGNAL), 1);
}

/* Returns the daemon's processor seconds per tick. */
static double cost_of_ticks(uint32_t ticks, void (*on_each)(void))
{
    double seconds = metric("process_cpu_seconds_total");
    double count = metric("tickwire_tick_duration_seconds_count");
    for (uint32_t i = 0; i < ticks; i++) {
        on_each();
        expect_ticks(watcher, 1);
    }
    return (metric("process_cpu_seconds_total") - seconds) /
           (metric("tickwire_tick_duration_seconds_count") - count);
}

static void begin_bad_clients(void)
{
    stalled[0] = stalled_request(server.admin, "GET /v1/sessions HTTP/1.1\r\nHost:");
    stalled[1] = stalled_request(server.admin,
                                 "POST /v1/sessions HTTP/1.1\r\nContent-Length: 9999\r\n\r\n{");
    for (misbehaviour kind = 0; kind < MISBEHAVIOURS; kind++)
        bad_clients[kind] = (bad_client){ .kind = kind, .port = server.port, .random = 1 };
    bad_websockets_begin(server.web);
    bad_webtransports_begin(server.web);
}

static bool got_expected_goodbye(const bad_client *client)
{
    return client->attempts > 1 && strstr(client->goodbye.text, goodbyes[client->kind]);
}

static void end_bad_clients(void)
{
    for (misbehaviour kind = 0; kind < MISBEHAVIOURS; kind++)
        AWAIT(got_expected_goodbye(&bad_clients[kind]),
              (step_bad_clients(), expect_ticks(watcher, 1)));
    AWAIT(bad_websockets_were_told(), (step_bad_clients(), expect_ticks(watcher, 1)));
    AWAIT(bad_webtransports_were_told(), (step_bad_clients(), expect_ticks(watcher, 1)));
    bad_websockets_end();
    bad_webtransports_end();
    for (misbehaviour kind = 0; kind < MISBEHAVIOURS; kind++)
        bad_client_leave(&bad_clients[kind]);
    for (size_t i = 0; i < STALLED; i++)
        close(stalled[i]);
}

static void start_bots(process *self, const char *scheme, const char *address, const char *count)
{
    char url[64];
    snprintf(url, sizeof url, "%s%s", scheme, address);
    START(self, "tickwire-bot", url, "--clients", count, "--verify", "--duration", "250", "--json");
}

static void expect_unharmed(process *self, double count)
{
    kill(self->pid, SIGINT);
    cr_assert_eq(process_wait(self), 0, "%s", process_log(self));
    cr_expect_eq(reported(self, "connected"), count);
    cr_expect_eq(reported(self, "dropped") + reported(self, "resumes"), 0);
    cr_expect_eq(reported(self, "mismatches"), 0);
    cr_expect_geq(reported(self, "verified"), count);
}

Test(bad_clients, misbehaving_clients_cost_a_hundred_others_little_time_and_no_mismatch)
{
    /* ASan ends a daemon that passes the cap. Its quarantine would count, so that is kept small. */
    setenv("ASAN_OPTIONS", "abort_on_error=1:hard_rss_limit_mb=160:quarantine_size_mb=16", true);
    START_DAEMON(&server, "--seed", "1", "--web", "127.0.0.1:0");
    setenv("ASAN_OPTIONS", "abort_on_error=1", true);
    start_bots(&bots, "", server.address, "50");
    start_bots(&websocket_bots, "ws://", server.web, "25");
    start_bots(&webtransport_bots, "https://", server.web, "25");
    AWAIT(metric("tickwire_players") == 100, nap());
    watcher = player_join(server.address, NULL, "watcher");
    stall_meter_open(&server);
    expect_ticks(watcher, BASELINE_TICKS / 2);

    double baseline = cost_of_ticks(BASELINE_TICKS, players_poll);
    double loaded = 0, stall_ms = INFINITY;
    for (int i = 0; i < STALL_ATTEMPTS && stall_ms > MAX_STALL_MS; i++) {
        stall_meter_take();
        begin_bad_clients();
        loaded = cost_of_ticks(LOADED_TICKS, step_bad_clients);
        end_bad_clients();
        stall_ms = stall_meter_take() * 1e3;
        cr_log_info("the longest stall was %.0f ms", stall_ms);
    }
    stall_meter_close();
    cr_expect_leq(stall_ms, MAX_STALL_MS, "the daemon stalled for %.0f ms", stall_ms);
    cr_expect_lt(loaded, 2 * baseline, "a tick took %g s, and %g s without bad clients", loaded,
                 baseline);
    cr_log_info("a tick took %.2f ms, and %.2f ms with bad clients; %g MiB resident",
                baseline * 1e3, loaded * 1e3, metric("process_resident_memory_bytes") / (1 << 20));

    expect_unharmed(&bots, 50);
    expect_unharmed(&websocket_bots, 25);
    expect_unharmed(&webtransport_bots, 25);
    players_leave();
    process_stop(&server);
}
