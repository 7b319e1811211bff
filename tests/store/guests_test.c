/* The expiry of guests' characters, and the growth of the tables. */
#include "server/calls/character_call.h"
#include "server/store/database/address.h"
#include "tests/store/fixture.h"

TestSuite(guests, .init = store_set_up, .fini = store_tear_down);

static uint64_t version_after(character_step step, uint32_t guest_days)
{
    control_writer *writer = store_begin(3);
    control_put_text_entry(writer, "operation", CHARACTERS_WRITE);
    control_put_number_entry(writer, "guest_days", guest_days);
    control_put_text(writer, "transactions");
    msgpack_pack_array(&writer->packer, 1);
    msgpack_pack_array(&writer->packer, 1);
    character_step_put(writer, &step);
    return only_row(store_await(store_send(0)))->version;
}

static uint64_t visit(const char *id, uint32_t guest_days)
{
    uint64_t version =
        version_after((character_step){ CHARACTER_CLAIM, id, 0, "town" }, guest_days);
    return version_after((character_step){ CHARACTER_SET_HOLDER, id, version }, guest_days);
}

static bool exists(const char *id)
{
    return version_after((character_step){ CHARACTER_GET, id }, 0);
}

static void run_sql(const char *sql)
{
    store_address address;
    database *db;
    error problem;
    cr_assert(store_address_parse(&address, store_address_in_use(), NULL, &problem) &&
              store_address_open(&address, &db, &problem));
    database_begin(db, DATABASE_WRITE, 1000 * AWAIT_LIMIT_SECONDS);
    database_run(db, sql);
    cr_assert(database_commit(db), "%s", db->problem.text);
    database_close(db);
}

#define LET_DAYS_PASS(days) \
    run_sql("UPDATE characters SET absent_since_s = absent_since_s - 86400 * " #days)

Test(guests, only_guests_expire_and_only_if_asked_and_no_version_is_used_twice)
{
    visit("ann", 1);
    visit("guest:old", 1);
    uint64_t last = visit("guest:old", 1);
    LET_DAYS_PASS(2);
    visit("guest:new", 0);
    visit("guest:new", 3);
    cr_assert(exists("guest:old"));

    visit("guest:new", 1);
    cr_assert(!exists("guest:old") && exists("ann") && exists("guest:new"));
    cr_assert_gt(version_after((character_step){ CHARACTER_CHECK, .id = "guest:old" }, 0), last);
    cr_assert_gt(visit("guest:old", 1), last + 1);
}

Test(guests, one_whose_session_never_wrote_again_expires_unless_it_is_kept)
{
    const char *const ids[] = { "ann", "guest:crashed", "guest:playing", "guest:kept" };
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        version_after((character_step){ CHARACTER_CLAIM, ids[i], 0, "town" }, 1);
    version_after((character_step){ CHARACTER_KEEP, "guest:kept", .if_version = 1 }, 1);
    LET_DAYS_PASS(7);
    visit("guest:new", 1);
    cr_assert(exists("guest:crashed"), "its session may only be paused");

    version_after((character_step){ CHARACTER_SET_DATA, "guest:playing", .if_version = 1 }, 1);
    LET_DAYS_PASS(2);
    visit("guest:new", 1);
    visit("guest:new", 1);
    cr_assert_not(exists("guest:crashed"));
    cr_assert(exists("ann") && exists("guest:playing") && exists("guest:kept"));
}

Test(guests, a_later_format_may_add_columns)
{
    run_sql("ALTER TABLE entries ADD later BIGINT NOT NULL DEFAULT 0");
    run_sql("ALTER TABLE rank_ranges ADD later BIGINT NOT NULL DEFAULT 0");
    run_sql("ALTER TABLE characters ADD later BIGINT NOT NULL DEFAULT 0");
    store_restart();
    cr_assert_eq(DO(TW_STORE_SET_SCORE, "wins", "ann", "1")->rank, 1);
    cr_assert_eq(visit("ann", 0), 2);
}
