/* A hundred bots play and verify while others misbehave in every way at once, on loopback.
 *
 * Whether a tick is late depends on the machine. So the bad_clients is paced by the daemon's ticks,
 * which must go on while every stalled request is still open, and its cost is held against that of
 * the bots alone, in processor time. */
#include "tests/admin/stalled.h"
#include "tests/e2e/reported.h"
#include "tests/limits/bad_clients.h"
#include "tests/support/await.h"
#include "tests/support/players.h"
#include "tests/support/process.h"

#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CALM_TICKS = 60, SIEGE_TICKS = 120, STALLED = 2 };

static const char *const goodbyes[VICES] = { [SENDS_GARBAGE] = "the client",
                                             [SENDS_OVERSIZE] = "over the limit of 8192",
                                             [FLOODS] = "more than 1000 messages",
                                             [LEAVES_HALF_OPEN] = "",
                                             [NEVER_ACKNOWLEDGES] = "",
                                             [ACKNOWLEDGES_THE_UNSENT] = "never sent" };

static process server, bots;
static tw_client *watcher;
static bad_client bad_clients[VICES];
static int stalled[STALLED];

static double metric(const char *name)
{
    static char page[1 << 15];
    int line = stalled_request(server.admin, "GET /metrics HTTP/1.0\r\n\r\n");
    ssize_t size = recv(line, page, sizeof page - 1, MSG_WAITALL);
    close(line);
    page[size > 0 ? size : 0] = '\0';
    char lead[64];
    snprintf(lead, sizeof lead, "\n%s ", name);
    assert_contains(page, lead);
    return strtod(strstr(page, lead) + strlen(lead), NULL);
}

static void bebad_clients(void)
{
    for (vice each = 0; each < VICES; each++)
        bad_client_act(&bad_clients[each]);
    /* A byte now and then, or a slow machine would see them closed as idle. */
    for (size_t i = 0; i < STALLED; i++)
        cr_assert_eq(send(stalled[i], " ", 1, MSG_NOSIGNAL), 1);
}

/* In processor seconds of the daemon's for each tick. */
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
    for (vice each = 0; each < VICES; each++)
        bad_clients[each] = (bad_client){ .habit = each, .port = server.port, .random = 1 };
}

static bool has_had_its_due(const bad_client *one)
{
    return one->misdeeds > 1 && strstr(one->goodbye.text, goodbyes[one->habit]);
}

static void end_bad_clients(void)
{
    for (vice each = 0; each < VICES; each++)
        AWAIT(has_had_its_due(&bad_clients[each]), (bebad_clients(), expect_ticks(watcher, 1)));
    for (vice each = 0; each < VICES; each++)
        bad_client_leave(&bad_clients[each]);
    for (size_t i = 0; i < STALLED; i++)
        close(stalled[i]);
}

Test(bad_clients, misbehaving_clients_cost_a_hundred_others_little_time_and_no_mismatch)
{
    /* ASan ends a daemon that passes the cap. Its quarantine would count, so that is kept small. */
    setenv("ASAN_OPTIONS", "abort_on_error=1:hard_rss_limit_mb=160:quarantine_size_mb=16", true);
    START_DAEMON(&server, "--seed", "1");
    setenv("ASAN_OPTIONS", "abort_on_error=1", true);
    START(&bots, "tickwire-bot", server.address, "--clients", "100", "--verify", "--duration",
          "250", "--json");
    AWAIT(metric("tickwire_players") == 100, nap());
    watcher = player_join(server.address, NULL, "watcher");
    expect_ticks(watcher, CALM_TICKS / 2);

    double calm = cost_of_ticks(CALM_TICKS, players_poll);
    begin_bad_clients();
    double bebad_clientsd = cost_of_ticks(SIEGE_TICKS, bebad_clients);
    end_bad_clients();
    cr_expect_lt(bebad_clientsd, 2 * calm, "a tick took %g s, and %g s before the bad_clients",
                 bebad_clientsd, calm);
    cr_log_info("a tick took %.2f ms, and %.2f ms under bad_clients; %g MiB resident", calm * 1e3,
                bebad_clientsd * 1e3, metric("process_resident_memory_bytes") / (1 << 20));

    kill(bots.pid, SIGINT);
    cr_assert_eq(process_wait(&bots), 0, "%s", process_log(&bots));
    cr_expect_eq(reported(&bots, "connected"), 100);
    cr_expect_eq(reported(&bots, "dropped") + reported(&bots, "resumes"), 0);
    cr_expect_eq(reported(&bots, "mismatches"), 0);
    cr_expect_geq(reported(&bots, "verified"), 100);
    players_leave();
    process_stop(&server);
}
