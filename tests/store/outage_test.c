/* A PostgreSQL that is down, frozen or cut off. */
#include "server/store/store.h"
#include "tests/store/fixture.h"
#include "tests/support/postgres.h"

static const char *direct_url;

static void set_up(void)
{
    direct_url = backend_create();
    store_set_up_on(postgres_start_relay(), 1);
}

TestSuite(outage, .init = set_up, .fini = store_tear_down);

static int64_t await_score(void)
{
    const tw_reply *reply;
    AWAIT(reply->outcome == TW_SUCCEEDED, reply = TRY(TW_STORE_GET, "c", "k"));
    return reply->rows[0]->score;
}

#define ADD_ONE STEPS({ TW_STORE_ADD_SCORE, "c", "k", .score = 1 })

Test(outage, a_connection_that_broke_while_idle_fails_no_call)
{
    only_row(store_await(store_start(0, ADD_ONE)));
    postgres_run("SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity"
                 " WHERE datname = current_database() AND application_name = 'tickwired'");
    cr_assert_eq(only_row(store_await(store_start(0, ADD_ONE)))->score, 2);
}

Test(outage, wherever_the_connection_breaks_the_outcome_is_true)
{
    uint32_t outcomes[CALL_OUTCOMES] = { 0 };
    for (uint32_t answers = 0; !outcomes[TW_SUCCEEDED]; answers++) {
        for (int i = 0; i < 2; i++) /* which prepares the statements */
            only_row(store_await(store_start(0, ADD_ONE)));
        int64_t before = await_score();
        postgres_set_relay_after(answers, RELAY_DOWN);
        const tw_reply *reply = store_await(store_start(0, ADD_ONE));
        postgres_set_relay(RELAY_WORKS);
        outcomes[reply->outcome]++;
        cr_assert_eq(await_score() - before, reply->outcome != TW_FAILED, "after %u", answers);
    }
    cr_assert(outcomes[TW_FAILED] && outcomes[TW_OUTCOME_UNKNOWN]);
}

Test(outage, a_frozen_database_fails_the_waiting_calls_together_and_recovers)
{
    only_row(store_await(store_start(0, ADD_ONE)));
    postgres_set_relay(RELAY_FROZEN);
    tw_entity calls[100];
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        calls[i] = store_start(0, ADD_ONE);
    double start_s = clock_now_seconds();
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        expect_failure(store_await(calls[i]), "timeout expired");
    cr_assert_lt(clock_now_seconds() - start_s, AWAIT_LIMIT_SECONDS, "each call waited in turn");
    postgres_set_relay(RELAY_WORKS);
    cr_assert_eq(await_score(), 1);
}

Test(outage, a_daemon_that_stalls_in_a_transaction_fails_no_call_of_another)
{
    store_address address;
    database *stalled;
    error problem;
    cr_assert(store_address_parse(&address, direct_url, NULL, &problem) &&
              store_address_open(&address, &stalled, &problem));
    database_begin(stalled, DATABASE_EXCLUSIVE, 1000);
    database_run(stalled, "INSERT INTO entries VALUES ('c', 'k', 2, NULL, NULL, '7') RETURNING 1");
    cr_assert_str_eq(only_row(store_await(store_start(0, ADD_ONE)))->value, "null");
    cr_assert_not(database_commit(stalled));
    database_close(stalled);
}
