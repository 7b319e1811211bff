#include "server/store/schema.h"

#include <inttypes.h>

enum { WAIT_MS = 5000 };

/* A row's place on its leaderboard is (minus_score, scored_at): see ranking.h. */
static const char *const values_and_ranks[] = {
    "CREATE TABLE entries (collection SORTED_TEXT NOT NULL, key SORTED_TEXT NOT NULL,"
    " version BIGINT NOT NULL, minus_score BIGINT, scored_at BIGINT, value TEXT NOT NULL,"
    " PRIMARY KEY (collection, key))",
    "CREATE INDEX entries_by_place ON entries (collection, minus_score, scored_at)"
    " WHERE minus_score IS NOT NULL",
    "CREATE TABLE rank_ranges (collection SORTED_TEXT NOT NULL, minus_score BIGINT NOT NULL,"
    " scored_at BIGINT NOT NULL, size BIGINT NOT NULL,"
    " PRIMARY KEY (collection, minus_score, scored_at))",
    NULL,
};

static const char *const characters[] = {
    "CREATE TABLE characters (id SORTED_TEXT PRIMARY KEY, version BIGINT NOT NULL,"
    " holder TEXT NOT NULL, data TEXT NOT NULL)",
    NULL,
};

/* Only append: databases that have had a migration never run it again. */
static const char *const *const migrations[] = {
    values_and_ranks,
    characters,
};

static uint64_t read_version(database *db)
{
    database_run(db, "CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)");
    database_run(db, "SELECT max(version) FROM migrations");
    uint64_t version = (uint64_t)database_integer(db, 0);
    if (version > COUNT_OF(migrations))
        database_fail(db, DATABASE_FAILED,
                      "its format is version %" PRIu64 ", and this daemon knows only up to %zu",
                      version, COUNT_OF(migrations));
    return version;
}

/* Takes no lock for writing, unless the database is new. */
static bool is_current(database *db)
{
    database_begin(db, false, WAIT_MS);
    uint64_t version = read_version(db);
    return database_commit(db) && version == COUNT_OF(migrations);
}

bool schema_check(database *db)
{
    return is_current(db) || database_ok(db);
}

bool schema_migrate(database *db)
{
    if (is_current(db) || db->status == DATABASE_FAILED)
        return database_ok(db);
    database_begin(db, true, WAIT_MS);
    for (uint64_t version = read_version(db); version < COUNT_OF(migrations); version++) {
        for (const char *const *sql = migrations[version]; *sql; sql++)
            database_run(db, *sql);
        database_run(db, "INSERT INTO migrations VALUES ($1)", SQL_INTEGER(version + 1));
    }
    return database_commit(db);
}
