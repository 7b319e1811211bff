/* A hundred bots play and verify while others misbehave in every way at once, on loopback. */
#include "tests/e2e/reported.h"
#include "tests/limits/vandals.h"
#include "tests/support/await.h"
#include "tests/support/process.h"

#include <sys/socket.h>
#include <unistd.h>

static process server, bots;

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

static void besiege(vandal vandals[VICES])
{
    for (vice each = 0; each < VICES; each++)
        vandal_act(&vandals[each]);
    REPEAT_FOR(0.02, (void)0);
}

Test(siege, misbehaving_clients_cost_a_hundred_others_no_tick_and_no_mismatch)
{
    static const char *const goodbyes[VICES] = { [SENDS_GARBAGE] = "the client",
                                                 [SENDS_OVERSIZE] = "over the limit of 8192",
                                                 [FLOODS] = "more than 1000 messages",
                                                 [LEAVES_HALF_OPEN] = "",
                                                 [NEVER_ACKNOWLEDGES] = "",
                                                 [ACKNOWLEDGES_THE_UNSENT] = "never sent" };
    /* ASan ends a daemon that passes the cap. Its quarantine would count, so that is kept small. */
    setenv("ASAN_OPTIONS", "abort_on_error=1:hard_rss_limit_mb=160:quarantine_size_mb=16", true);
    START_DAEMON(&server, "--seed", "1");
    setenv("ASAN_OPTIONS", "abort_on_error=1", true);
    START(&bots, "tickwire-bot", server.address, "--clients", "100", "--verify", "--duration", "6",
          "--json");
    AWAIT(metric("tickwire_players") == 100, nap());
    double dropped_ticks = metric("tickwire_dropped_ticks_total");

    int stalled[] = {
        stalled_request(server.admin, "GET /v1/sessions HTTP/1.1\r\nHo"),
        stalled_request(server.admin, "POST /v1/sessions HTTP/1.1\r\nContent-Length: 99\r\n\r\n{"),
    };
    vandal vandals[VICES];
    for (vice each = 0; each < VICES; each++)
        vandals[each] = (vandal){ .habit = each, .port = server.port, .random = 1 };
    AWAIT(*process_output(&bots), besiege(vandals));

    cr_assert_eq(process_wait(&bots), 0, "%s", process_log(&bots));
    cr_expect_eq(reported(&bots, "connected"), 100);
    cr_expect_eq(reported(&bots, "dropped") + reported(&bots, "resumes"), 0);
    cr_expect_eq(reported(&bots, "mismatches"), 0);
    cr_expect_geq(reported(&bots, "verified"), 100);
    cr_expect_eq(metric("tickwire_dropped_ticks_total"), dropped_ticks);
    cr_log_info("%g ticks a second, %g verified, %g MiB resident",
                reported(&bots, "ticks_per_second"), reported(&bots, "verified"),
                metric("process_resident_memory_bytes") / (1 << 20));
    for (vice each = 0; each < VICES; each++) {
        cr_expect_gt(vandals[each].misdeeds, 1, "vice %d", each);
        assert_contains(vandals[each].goodbye.text, goodbyes[each]);
        vandal_leave(&vandals[each]);
    }
    close(stalled[0]);
    close(stalled[1]);
    process_stop(&server);
}
