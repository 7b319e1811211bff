/* Several daemons that write to one PostgreSQL at the same time. Each session is on its own. */
#include "server/calls/character_call.h"
#include "server/store/database/address.h"
#include "tests/store/fixture.h"
#include "tests/support/postgres.h"

#include <pthread.h>

static void set_up(void)
{
    store_set_up_on(backend_create(), STORE_SESSIONS);
}

TestSuite(sharing, .init = set_up, .fini = store_tear_down);

Test(sharing, of_the_writes_that_ask_for_one_version_exactly_one_succeeds)
{
    uint64_t version = TW_ABSENT;
    for (int round = 0; round < 40; round++) {
        tw_entity calls[STORE_SESSIONS];
        for (uint32_t i = 0; i < STORE_SESSIONS; i++)
            calls[i] = store_start(i, STEPS({ TW_STORE_PUT, "c", "k", "1", version }));
        uint32_t winners = 0;
        for (uint32_t i = 0; i < STORE_SESSIONS; i++) {
            const tw_reply *reply = store_await(calls[i]);
            if (!reply->conflict) {
                cr_assert_gt(only_row(reply)->version, version);
                version = reply->rows[0]->version;
                winners++;
            }
        }
        cr_assert_eq(winners, 1);
    }
}

Test(sharing, no_addition_to_one_score_is_lost_or_fails)
{
    enum { CALLS = 400 };
    tw_entity calls[CALLS];
    bool seen[CALLS + 1] = { false };
    for (uint32_t i = 0; i < CALLS; i++)
        calls[i] =
            store_start(i % STORE_SESSIONS, STEPS({ TW_STORE_ADD_SCORE, "c", "k", .score = 1 }));
    for (uint32_t i = 0; i < CALLS; i++) {
        int64_t score = only_row(store_await(calls[i]))->score;
        cr_assert(score >= 1 && score <= CALLS && !seen[score]);
        seen[score] = true;
    }
}

Test(sharing, a_leaderboards_ranges_stay_exact_while_they_split)
{
    enum { CALLS = 48, BATCH = 50 };
    tw_entity calls[CALLS];
    for (uint32_t i = 0; i < CALLS; i++) {
        tw_store_step steps[BATCH];
        char keys[BATCH][12];
        for (uint32_t j = 0; j < BATCH; j++) {
            snprintf(keys[j], sizeof keys[j], "%u", j * CALLS + i);
            steps[j] = (tw_store_step){ TW_STORE_SET_SCORE, "c", keys[j], .score = j * CALLS + i };
        }
        calls[i] = store_start(i % STORE_SESSIONS, steps, BATCH);
    }
    for (uint32_t i = 0; i < CALLS; i++)
        expect_success(store_await(calls[i]));
    cr_assert_gt(postgres_run("SELECT count(*) FROM rank_ranges"), 1);
    for (uint64_t rank = 1; rank <= (uint64_t)CALLS * BATCH; rank += 109) {
        const tw_row *row = DO(TW_STORE_TOP, "c", .first_rank = rank, .limit = 1);
        cr_assert_eq(row->score, (int64_t)CALLS * BATCH - (int64_t)rank);
        cr_assert_eq(DO(TW_STORE_GET, "c", row->key)->rank, rank);
    }
}

static tw_entity start_claim(uint32_t session, const char *id)
{
    control_writer *writer = store_begin(2);
    control_put_text_entry(writer, "operation", CHARACTERS_WRITE);
    control_put_text(writer, "transactions");
    msgpack_pack_array(&writer->packer, 1);
    msgpack_pack_array(&writer->packer, 1);
    character_step_put(writer, &(character_step){ CHARACTER_CLAIM, id, .holder = "town" });
    return store_send(session);
}

Test(sharing, a_new_character_goes_to_one_of_those_that_claim_it)
{
    for (char id[] = "a"; *id <= 'z'; ++*id) {
        tw_entity calls[STORE_SESSIONS];
        for (uint32_t i = 0; i < STORE_SESSIONS; i++)
            calls[i] = start_claim(i, id);
        uint32_t winners = 0;
        for (uint32_t i = 0; i < STORE_SESSIONS; i++)
            winners += character_row_from_reply(only_row(store_await(calls[i]))).was_changed;
        cr_assert_eq(winners, 1);
    }
}

static void *open_store(void *address)
{
    database *db = NULL;
    error problem;
    cr_expect(store_address_open(address, &db, &problem), "%s", problem.text);
    database_close(db);
    return NULL;
}

Test(sharing, daemons_that_start_together_make_the_schema_once)
{
    const char *url = store_address_in_use();
    postgres_run("SET client_min_messages = error; DROP SCHEMA tickwire CASCADE");
    store_address address;
    error problem;
    cr_assert(store_check(url, NULL, &problem) &&
              store_address_parse(&address, url, NULL, &problem));
    cr_assert_not(postgres_run("SELECT count(*) FROM pg_namespace WHERE nspname = 'tickwire'"));

    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, open_store, &address), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    cr_assert_eq(postgres_run("SELECT count(*) FROM compatibility"), 1);
}

Test(sharing, a_daemon_runs_on_a_newer_format_unless_that_forbids_it)
{
    DO(TW_STORE_SET_SCORE, "c", "k", "1");
    postgres_run("BEGIN; LOCK writers IN EXCLUSIVE MODE; INSERT INTO migrations VALUES (999);"
                 " ALTER TABLE entries ADD expires BIGINT NOT NULL DEFAULT 0; COMMIT");
    DO(TW_STORE_SET_SCORE, "c", "k", "2");
    store_restart();
    cr_assert_str_eq(DO(TW_STORE_GET, "c", "k")->value, "2");

    postgres_run("UPDATE compatibility SET oldest_version = 999");
    error problem;
    cr_assert_not(store_check(store_address_in_use(), NULL, &problem));
    assert_contains(problem.text, "its format is version 999");
}
