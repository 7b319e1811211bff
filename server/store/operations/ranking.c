#include "server/store/operations/ranking.h"

/* A range is split above the one size, and joins the range before it below the other. */
enum { MAX_RANGE = 2048, MIN_RANGE = 512 };

/* It runs from its start to the next one's. */
typedef struct range {
    ranking_place start;
    int64_t size;
} range;

/* The first range starts before any place. */
static const ranking_place FIRST_START = { INT64_MIN, 0 };

#define PLACE(place) SQL_INTEGER((place).minus_score), SQL_INTEGER((place).scored_at)

static ranking_place read_place(database *db)
{
    return (ranking_place){ database_integer(db, 0), database_integer(db, 1) };
}

static range range_around(database *db, const char *collection, ranking_place place)
{
    if (!database_run(db,
                      "SELECT minus_score, scored_at, size FROM rank_ranges"
                      " WHERE collection = $1 AND (minus_score, scored_at) <= ($2, $3)"
                      " ORDER BY minus_score DESC, scored_at DESC LIMIT 1",
                      SQL_TEXT(collection), PLACE(place)))
        return (range){ FIRST_START, .size = 0 };
    return (range){ read_place(db), database_integer(db, 2) };
}

static ranking_place place_within(database *db, const char *collection, range whole, int64_t offset)
{
    database_run(db,
                 "SELECT minus_score, scored_at FROM entries WHERE collection = $1"
                 " AND minus_score IS NOT NULL AND (minus_score, scored_at) >= ($2, $3)"
                 " ORDER BY minus_score, scored_at LIMIT 1 OFFSET $4",
                 SQL_TEXT(collection), PLACE(whole.start), SQL_INTEGER(offset));
    return read_place(db);
}

static void write_range(database *db, const char *collection, range written)
{
    database_run(db,
                 "INSERT INTO rank_ranges (collection, minus_score, scored_at, size)"
                 " VALUES ($1, $2, $3, $4)"
                 " ON CONFLICT (collection, minus_score, scored_at) DO UPDATE SET size = $4",
                 SQL_TEXT(collection), PLACE(written.start), SQL_INTEGER(written.size));
}

static void delete_range(database *db, const char *collection, range deleted)
{
    database_run(db,
                 "DELETE FROM rank_ranges"
                 " WHERE collection = $1 AND minus_score = $2 AND scored_at = $3",
                 SQL_TEXT(collection), PLACE(deleted.start));
}

static void grow_range(database *db, const char *collection, ranking_place place, int64_t added)
{
    range grown = range_around(db, collection, place);
    grown.size += added;
    if (grown.size > MAX_RANGE) {
        int64_t kept = grown.size / 2;
        write_range(db, collection,
                    (range){ place_within(db, collection, grown, kept), grown.size - kept });
        grown.size = kept;
    }
    write_range(db, collection, grown);
}

void ranking_add(database *db, const char *collection, ranking_place place)
{
    grow_range(db, collection, place, 1);
}

void ranking_remove(database *db, const char *collection, ranking_place place)
{
    range shrunk = range_around(db, collection, place);
    bool is_first = shrunk.start.minus_score == FIRST_START.minus_score;
    if (--shrunk.size >= (is_first ? 1 : MIN_RANGE)) {
        write_range(db, collection, shrunk);
        return;
    }
    delete_range(db, collection, shrunk);
    if (shrunk.size)
        grow_range(db, collection, shrunk.start, shrunk.size);
}

uint64_t ranking_rank(database *db, const char *collection, ranking_place place)
{
    range own = range_around(db, collection, place);
    database_run(db,
                 "SELECT (SELECT coalesce(sum(size), 0) FROM rank_ranges"
                 "  WHERE collection = $1 AND (minus_score, scored_at) < ($2, $3))"
                 " + (SELECT count(*) FROM entries"
                 "  WHERE collection = $1 AND minus_score IS NOT NULL"
                 "  AND (minus_score, scored_at) >= ($2, $3)"
                 "  AND (minus_score, scored_at) <= ($4, $5))",
                 SQL_TEXT(collection), PLACE(own.start), PLACE(place));
    return (uint64_t)database_integer(db, 0);
}

bool ranking_find(database *db, const char *collection, uint64_t rank, ranking_place *place)
{
    uint64_t offset = rank - 1;
    for (bool found = database_run(db,
                                   "SELECT minus_score, scored_at, size FROM rank_ranges"
                                   " WHERE collection = $1 ORDER BY minus_score, scored_at",
                                   SQL_TEXT(collection));
         found; found = database_next(db)) {
        range each = { read_place(db), database_integer(db, 2) };
        if (offset < (uint64_t)each.size) {
            *place = place_within(db, collection, each, (int64_t)offset);
            return true;
        }
        offset -= (uint64_t)each.size;
    }
    return false;
}

uint64_t ranking_count(database *db, const char *collection)
{
    database_run(db, "SELECT sum(size) FROM rank_ranges WHERE collection = $1",
                 SQL_TEXT(collection));
    return (uint64_t)database_integer(db, 0);
}
