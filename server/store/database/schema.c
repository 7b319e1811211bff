#include "server/store/database/schema.h"

#include "server/store/database/transaction.h"

#include <inttypes.h>

enum { WAIT_MS = 5000 };

/* Version 1: a game's values and scores. A row's place on its leaderboard is its negated score and
 * then `scored_at`, the row's version when it got that score: see ranking.h. */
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

/* Version 2. Times are since 1970. */
static const char *const characters_fleet_and_directory[] = {
    /* A daemon runs on a newer format than its own, as in an update, if its own is at least this.
     */
    "CREATE TABLE compatibility (oldest_version BIGINT NOT NULL)",
    "INSERT INTO compatibility VALUES (2)",

    /* See characters.h and guests.h. The last table has at most one row. */
    "CREATE TABLE characters (id SORTED_TEXT PRIMARY KEY, version BIGINT NOT NULL,"
    " holder TEXT NOT NULL, absent_since_s BIGINT, data TEXT NOT NULL)",
    "CREATE INDEX characters_by_absence ON characters (absent_since_s)"
    " WHERE absent_since_s IS NOT NULL",
    "CREATE TABLE expired_characters (highest_version BIGINT NOT NULL)",

    /* Only a fleet uses these: see daemons.h, owners.h and saves.h. */
    "CREATE TABLE daemons (id BIGINT PRIMARY KEY, lease_ms BIGINT NOT NULL,"
    " renewals BIGINT NOT NULL, state TEXT NOT NULL)",
    "CREATE TABLE owners (session SORTED_TEXT PRIMARY KEY, daemon BIGINT NOT NULL,"
    " run BIGINT NOT NULL)",
    "CREATE INDEX owners_by_daemon ON owners (daemon, run)",
    "CREATE TABLE saves (session SORTED_TEXT PRIMARY KEY, serial BIGINT NOT NULL,"
    " dormant BIGINT NOT NULL, size BIGINT NOT NULL, saved_at_s BIGINT NOT NULL,"
    " lost_daemons BIGINT NOT NULL)",
    "CREATE TABLE save_parts (session SORTED_TEXT NOT NULL, serial BIGINT NOT NULL,"
    " start BIGINT NOT NULL, bytes BYTEA NOT NULL, PRIMARY KEY (session, serial, start))",

    /* In the match queue, `session` is NULL while an entry waits, and empty if its time ran out. */
    "CREATE TABLE listings (session SORTED_TEXT PRIMARY KEY, daemon BIGINT NOT NULL,"
    " players BIGINT NOT NULL, max_players BIGINT NOT NULL, label TEXT NOT NULL)",
    "CREATE INDEX listings_by_daemon ON listings (daemon)",
    "CREATE TABLE match_queue (daemon BIGINT NOT NULL, id BIGINT NOT NULL,"
    " pool SORTED_TEXT NOT NULL, players BIGINT NOT NULL, min_players BIGINT NOT NULL,"
    " seats BIGINT NOT NULL, party SORTED_TEXT NOT NULL, party_size BIGINT NOT NULL,"
    " skill BIGINT NOT NULL, skill_range BIGINT NOT NULL, since_ms BIGINT NOT NULL,"
    " deadline_ms BIGINT NOT NULL, session TEXT, PRIMARY KEY (daemon, id))",
    "CREATE INDEX match_queue_by_pool ON match_queue (pool)",
    NULL,
};

/* Only append: databases that have had a migration never run it again. Older daemons are running
 * meanwhile, so add only tables, indexes, and columns that have defaults. For the same reason,
 * every other statement names its columns. */
static const char *const *const migrations[] = { values_and_ranks, characters_fleet_and_directory };

#define OWN_VERSION ((uint64_t)COUNT_OF(migrations))

static uint64_t oldest_supported(database *db, uint64_t version)
{
    return database_has_table(db, "compatibility") &&
                   database_run(db, "SELECT oldest_version FROM compatibility")
               ? (uint64_t)database_integer(db, 0)
               : version;
}

uint64_t schema_read_version(database *db)
{
    if (!database_has_table(db, "migrations"))
        return 0;
    database_run(db, "SELECT max(version) FROM migrations");
    uint64_t version = (uint64_t)database_integer(db, 0);
    if (version > OWN_VERSION && oldest_supported(db, version) > OWN_VERSION)
        database_fail(db, DATABASE_FAILED,
                      "its format is version %" PRIu64
                      ", and this daemon knows only up to %" PRIu64,
                      version, OWN_VERSION);
    return version;
}

/* Takes no lock for writing. */
static bool is_current(database *db)
{
    database_begin(db, DATABASE_READ, WAIT_MS);
    uint64_t version = schema_read_version(db);
    return database_commit(db) && version >= OWN_VERSION;
}

bool schema_check(database *db)
{
    return is_current(db) || database_ok(db);
}

static void migrate(database *db, void *context)
{
    (void)context;
    database_run(db, "CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)");
    for (uint64_t version = schema_read_version(db); version < OWN_VERSION; version++) {
        for (const char *const *sql = migrations[version]; *sql; sql++)
            database_run(db, *sql);
        database_run(db, "INSERT INTO migrations (version) VALUES ($1)", SQL_INTEGER(version + 1));
    }
}

bool schema_migrate(database *db)
{
    if (is_current(db) || db->status == DATABASE_FAILED)
        return database_ok(db);
    return transaction_run(db, DATABASE_EXCLUSIVE, WAIT_MS, migrate, NULL);
}
