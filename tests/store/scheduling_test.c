/* The order of calls, and what one call's failure does to others. */
#include "server/calls/fleet_call.h"
#include "server/store/fair_queue.h"
#include "tests/store/fixture.h"

TestSuite(scheduling, .init = store_set_up, .fini = store_tear_down);

#define ADD_ONE(key) STEPS({ TW_STORE_ADD_SCORE, "c", key, .score = 1 })

Test(scheduling, calls_take_effect_in_order_and_fail_alone)
{
    enum { ROUNDS = 300 };
    tw_entity reads[ROUNDS], refused[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        store_start(0, ADD_ONE("k"));
        refused[i] =
            store_start(1, STEPS({ TW_STORE_DELETE, "c", "k" }, { TW_STORE_GET, "c", "" }));
        reads[i] = store_start(0, STEPS({ TW_STORE_GET, "c", "k" }));
    }
    for (int i = 0; i < ROUNDS; i++) {
        cr_assert_eq(only_row(store_await(reads[i]))->score, i + 1);
        expect_failure(store_await(refused[i]), "a key must");
    }
}

/* The lock holds the flood back, so that the order does not depend on the machine's speed. */
Test(scheduling, a_flood_does_not_delay_another_session)
{
    DO(TW_STORE_GET, "c", "k");
    backend_lock();
    tw_entity last = 0;
    for (int i = 0; i < 500; i++)
        last = store_start(0, ADD_ONE("flood"));
    tw_entity other = store_start(1, ADD_ONE("other"));
    backend_unlock();
    cr_assert_lt(store_reply_order(other), 10);
    store_await(last);
}

/* With a turn each, the short calls would be the last to finish, since there are more of them. */
Test(scheduling, long_calls_do_not_slow_another_session_to_their_pace)
{
    tw_store_step steps[256];
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        steps[i] = (tw_store_step){ TW_STORE_GET, "c", "k" };
    DO(TW_STORE_GET, "c", "k");
    backend_lock();
    store_start(2, ADD_ONE("k"));
    tw_entity last_long = 0, last_short = 0;
    for (int i = 0; i < 20; i++)
        last_long = store_start(0, steps, COUNT_OF(steps));
    for (int i = 0; i < 25; i++)
        last_short = store_start(1, steps, 1);
    backend_unlock();
    cr_assert_lt(store_reply_order(last_short), store_reply_order(last_long));
}

/* The one session stands for hundreds, each with a turn before that of the lease. */
Test(scheduling, the_renewal_of_a_lease_waits_behind_no_backlog)
{
    DO(TW_STORE_GET, "c", "k");
    backend_lock();
    tw_entity last = 0;
    for (int i = 0; i < 500; i++)
        last = store_start(0, ADD_ONE("flood"));
    control_put_text_entry(store_begin(1), "operation", FLEET_RENEW);
    tw_entity renewal = store_send(0);
    backend_unlock();
    cr_assert_lt(store_reply_order(renewal), 10);
    store_await(last);
}

Test(scheduling, thousands_of_sessions_take_turns)
{
    enum { SESSIONS = 3000, CALLS = 3 };
    static fair_queue queue;
    service_call *calls[CALLS][SESSIONS];
    for (int refill = 0; refill < 2; refill++) {
        for (int i = 0; i < SESSIONS * CALLS; i++) {
            service_call *added = calls[i % CALLS][i / CALLS] = calloc(1, sizeof *added);
            snprintf(added->session, sizeof added->session, "room-%d", i / CALLS);
            cr_assert(fair_queue_push(&queue, added));
        }
        for (int i = 0; i < SESSIONS * CALLS; i++) {
            cr_assert_eq(fair_queue_pop(&queue), calls[i / SESSIONS][i % SESSIONS]);
            free(calls[i / SESSIONS][i % SESSIONS]);
        }
        cr_assert_null(fair_queue_pop(&queue));
    }
}

Test(scheduling, a_busy_database_fails_writes_together_and_recovers)
{
    DO(TW_STORE_PUT, "c", "k", "1");
    backend_lock();
    tw_entity writes[100];
    for (size_t i = 0; i < COUNT_OF(writes); i++)
        writes[i] = store_start(0, STEPS({ TW_STORE_PUT, "c", "k", "2" }));
    double start_s = clock_now_seconds();
    cr_assert_str_eq(DO(TW_STORE_GET, "c", "k")->value, "1");
    cr_assert_lt(clock_now_seconds() - start_s, AWAIT_LIMIT_SECONDS, "each write waited in turn");
    for (size_t i = 0; i < COUNT_OF(writes); i++)
        expect_failure(store_await(writes[i]), "another program has locked the database");
    backend_unlock();
    DO(TW_STORE_PUT, "c", "k", "3");
}

Test(scheduling, writes_that_are_under_way_finish_before_it_stops)
{
    for (int i = 0; i < 50; i++)
        store_start(0, ADD_ONE("k"));
    store_restart();
    cr_assert_eq(DO(TW_STORE_GET, "c", "k")->score, 50);
}
