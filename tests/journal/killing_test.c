/* Rounds of kill -9 under verifying clients and bots. KILL_ROUNDS sets how many, and OTHER_BOT
 * names one more bot, such as that of an earlier release, by a path from the build's bin/. */
#include "common/base/random.h"
#include "tests/journal/fixture.h"

#include <signal.h>

TestSuite(killing, .init = scratch_enter, .fini = scratch_remove);

enum { BOTS = 12, SESSIONS = 3 };

static const char *const sessions[SESSIONS] = { "default", "bots-1", "bots-2" };

/* Saves are frequent, so that kills come at each stage of beginning a new file. */
static void start_daemon(void)
{
    START_JOURNALED("tally", "--autosave", "0.2");
}

static void start_bot(process *bot, const char *program)
{
    START(bot, program, tickwired.address, "--clients", "12", "--sessions", "2", "--duration",
          "86400", "--latency", "0-60", "--loss", "1", "--timeout", "60", "--verify", "--json");
}

/* Its own verdict is a failure if the pauses fill half of its time. */
static void expect_no_loss(process *bot)
{
    kill(bot->pid, SIGINT);
    process_wait(bot);
    json_t *report = json_loads(process_output(bot), 0, NULL);
    static const char *const zeros[] = { "failed", "dropped", "mismatches" };
    for (size_t i = 0; i < COUNT_OF(zeros); i++) {
        json_t *count = json_object_get(report, zeros[i]);
        cr_assert(json_is_number(count) && json_number_value(count) == 0, "%s", bot->text);
    }
    cr_assert_gt(json_number_value(json_object_get(report, "verified")), 0, "%s", bot->text);
    json_decref(report);
}

static void await_players(unsigned count, double then_seconds)
{
    for (double limit = clock_now_seconds() + AWAIT_LIMIT_SECONDS;
         metric("tickwire_players") < count;) {
        cr_assert_lt(clock_now_seconds(), limit, "%s", process_log(&tickwired));
        REPEAT_FOR(0.1, tally_poll());
    }
    REPEAT_FOR(then_seconds, tally_poll());
}

/* Every third round also kills the daemon at some moment of its recovery. */
static void kill_and_restart(tally_player *const players[SESSIONS], unsigned round,
                             uint64_t *random)
{
    process_kill(&tickwired);
    REPEAT_FOR(0.02, tally_poll());
    uint64_t seen[SESSIONS];
    for (size_t i = 0; i < SESSIONS; i++)
        seen[i] = player_tick(players[i]->client);
    if (round % 3 == 1) {
        start_daemon();
        REPEAT_FOR(random_between(random, 0, 0.06), tally_poll());
        process_kill(&tickwired);
    }
    start_daemon();
    process_await_listening(&tickwired);
    for (size_t i = 0; i < SESSIONS; i++)
        cr_assert_geq(recovered_tick(sessions[i]), seen[i], "round %u: %s", round, tickwired.text);
    cr_assert_eq(metric("tickwire_partial_recoveries_total"), 0, "%s", tickwired.text);
}

Test(killing, no_tick_event_or_player_is_lost)
{
    static process bots[2];
    const char *other_bot = getenv("OTHER_BOT"), *wanted = getenv("KILL_ROUNDS");
    unsigned rounds = wanted ? (unsigned)strtoul(wanted, NULL, 10) : 3,
             bot_count = other_bot ? 2 : 1;
    start_daemon();
    process_await_listening(&tickwired);
    tally_player *players[SESSIONS];
    for (size_t i = 0; i < SESSIONS; i++)
        players[i] = tally_join(sessions[i], sessions[i]);
    for (unsigned i = 0; i < bot_count; i++)
        start_bot(&bots[i], i ? other_bot : "tickwire-bot");

    uint64_t random = 1;
    unsigned everyone = SESSIONS + bot_count * BOTS;
    for (unsigned round = 0; round < rounds; round++) {
        await_players(everyone, random_between(&random, 0, 0.5));
        kill_and_restart(players, round, &random);
    }
    await_players(everyone, 1);
    for (size_t i = 0; i < SESSIONS; i++)
        expect_all_pings_heard(players[i]);
    expect_calls_made_once();
    for (unsigned i = 0; i < bot_count; i++)
        expect_no_loss(&bots[i]);
    tally_stop();
}
