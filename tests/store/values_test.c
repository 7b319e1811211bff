/* Values, versions, transactions and pages. */
#include "server/store/operations/job.h"
#include "tests/store/fixture.h"

TestSuite(values, .init = store_set_up, .fini = store_tear_down);

static void expect_conflict(const tw_reply *reply, const char *cause, const char *current)
{
    assert_contains(reply->error, cause);
    cr_assert(reply->outcome == TW_FAILED && reply->conflict && reply->row_count == 1);
    cr_assert_str_eq(reply->rows[0]->value, current);
}

Test(values, a_value_is_kept_as_written_until_it_is_deleted)
{
    const char *json = "{ \"id\": 9223372036854775807, \"name\": \"Zoë\\u0000\" }";
    const tw_row *absent = DO(TW_STORE_GET, "heroes", "ann");
    cr_assert(absent->version == TW_ABSENT && !*absent->value);
    uint64_t version = DO(TW_STORE_PUT, "heroes", "ann", json)->version;
    DO(TW_STORE_PUT, "villains", "ann", "1");
    store_restart();

    const tw_row *found = DO(TW_STORE_GET, "heroes", "ann");
    cr_assert_str_eq(found->value, json);
    cr_assert(found->version == version && !found->rank);
    cr_assert_eq(DO(TW_STORE_GET, "heroes", "Ann")->version, TW_ABSENT);
    DO(TW_STORE_DELETE, "heroes", "ann");
    DO(TW_STORE_DELETE, "heroes", "ann");
    cr_assert_eq(DO(TW_STORE_GET, "heroes", "ann")->version, TW_ABSENT);
    cr_assert_str_eq(DO(TW_STORE_GET, "villains", "ann")->value, "1");
}

Test(values, a_conditional_write_needs_the_version)
{
    uint64_t first = DO(TW_STORE_PUT, "c", "k", "1", TW_ABSENT)->version;
    expect_conflict(TRY(TW_STORE_PUT, "c", "k", "2", TW_ABSENT), "'k' in 'c' exists already", "1");
    uint64_t second = DO(TW_STORE_PUT, "c", "k", "3", first)->version;
    expect_conflict(TRY(TW_STORE_PUT, "c", "k", "4", first), "another version", "3");
    expect_conflict(TRY(TW_STORE_DELETE, "c", "k", .if_version = first), "another version", "3");
    DO(TW_STORE_DELETE, "c", "k", .if_version = second);
    expect_conflict(TRY(TW_STORE_PUT, "c", "k", "5", second), "does not exist", "");
}

Test(values, a_version_never_comes_back)
{
    uint64_t highest = TW_ABSENT;
    for (int i = 0; i < 4; i++) {
        uint64_t version = DO(TW_STORE_PUT, "c", "k", "1")->version;
        cr_assert_gt(version, highest);
        highest = version;
        DO(TW_STORE_DELETE, "c", "k");
        if (i % 2)
            store_restart();
    }
}

Test(values, a_transaction_takes_all_of_its_steps_or_none)
{
    const tw_reply *made = expect_success(TRANSACT({ TW_STORE_PUT, "purses", "ann", "10" },
                                                   { TW_STORE_PUT, "purses", "bob", "0" },
                                                   { TW_STORE_GET, "purses", "ann" }));
    cr_assert_str_eq(made->rows[2]->value, "10");
    uint64_t ann = made->rows[0]->version;
    expect_conflict(TRANSACT({ TW_STORE_PUT, "purses", "ann", "3", ann },
                             { TW_STORE_ADD_SCORE, "givers", "ann", .score = 7 },
                             { TW_STORE_PUT, "purses", "bob", "7", ann }),
                    "'bob'", "0");
    expect_failure(TRANSACT({ TW_STORE_DELETE, "purses", "ann" }, { TW_STORE_PUT, "c", "k", "{" }),
                   "not JSON");
    cr_assert_eq(DO(TW_STORE_GET, "purses", "ann")->version, ann);
    cr_assert_eq(expect_success(TRY(TW_STORE_TOP, "givers"))->row_count, 0);
}

Test(values, text_stays_text_and_pages_sort_it_by_bytes)
{
    const char *keys[] = { " ", "$1",  "%", "'); DROP TABLE entries; --", "007", "7", "7.0", "B",
                           "a", "a\n", "é" };
    const char *collection = "x' OR '1'='1";
    for (size_t i = COUNT_OF(keys); i-- > 0;)
        DO(TW_STORE_PUT, collection, keys[i], "1e3");
    DO(TW_STORE_PUT, "y", "other", "1");

    size_t seen = 0;
    const tw_reply *page;
    do {
        page = TRY(TW_STORE_LIST, collection, seen ? keys[seen - 1] : NULL, .limit = 4);
        cr_assert_leq(expect_success(page)->row_count, 4);
        for (uint32_t i = 0; i < page->row_count; i++, seen++) {
            cr_assert_str_eq(page->rows[i]->key, keys[seen]);
            cr_assert_str_eq(page->rows[i]->value, "1e3");
        }
    } while (page->row_count);
    cr_assert_eq(seen, COUNT_OF(keys));
}

Test(values, bad_text_fails_with_its_cause)
{
    static char deep[100001];
    memset(deep, '[', sizeof deep - 1);
    expect_failure(TRY(TW_STORE_GET, "c", ""), "a key must be 1 to 255 bytes of UTF-8");
    expect_failure(TRY(TW_STORE_GET, "c", "\xff"), "a key must");
    expect_failure(TRY(TW_STORE_LIST, "c", "\xff"), "a key must");
    expect_failure(TRY(TW_STORE_GET, "", "k"), "a collection's name must");
    const char *values[] = { "", "gold", "1 2", "{'a':1}", "\"\xff\"", "[1,]", deep };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        expect_failure(TRY(TW_STORE_PUT, "c", "k", values[i]), "a value was refused: not JSON");
}

Test(values, each_limit_can_be_reached_and_not_passed)
{
    DO(TW_STORE_PUT, "c", json_of_size(STORE_MAX_NAME), "1");
    expect_failure(TRY(TW_STORE_PUT, "c", json_of_size(STORE_MAX_NAME + 1), "1"), "a key must");
    DO(TW_STORE_PUT, "big", "a", json_of_size(STORE_MAX_VALUE));
    DO(TW_STORE_PUT, "big", "b", json_of_size(STORE_MAX_VALUE));
    expect_failure(TRY(TW_STORE_PUT, "big", "c", json_of_size(STORE_MAX_VALUE + 1)),
                   "the limit is 1048576");
    cr_assert_str_eq(DO(TW_STORE_LIST, "big", .limit = 1000)->key, "a");
    expect_failure(TRY(TW_STORE_LIST, "big", .limit = 1001), "up to 1000 rows");

    tw_store_step steps[257];
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        steps[i] = (tw_store_step){ TW_STORE_GET, "big", i < 8 ? "a" : "none" };
    expect_success(store_await(store_start(0, steps + 1, 256)));
    expect_failure(store_await(store_start(0, steps, 8)), "the reply would be over 8 MiB");
    expect_failure(store_await(store_start(0, steps, 257)), "up to 256 steps");
}
