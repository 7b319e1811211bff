#include "server/store/database/import.h"

#include "server/store/database/schema.h"
#include "server/store/database/sqlite.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { MAX_COLUMNS = 8, WAIT_MS = 5000 };

typedef struct table {
    const char *name, *select, *select_one, *insert;
    const char *types; /* of its columns: i for an integer, t for a text */
} table;

#define TABLE(name, columns, parameters, types)                                  \
    {                                                                            \
        name, "SELECT " columns " FROM " name, "SELECT 1 FROM " name " LIMIT 1", \
            "INSERT INTO " name " (" columns ") VALUES (" parameters ")", types  \
    }

static const table tables[] = {
    TABLE("entries", "collection, key, version, minus_score, scored_at, value",
          "$1, $2, $3, $4, $5, $6", "ttiiit"),
    TABLE("rank_ranges", "collection, minus_score, scored_at, size", "$1, $2, $3, $4", "tiii"),
    TABLE("characters", "id, version, holder, absent_since_s, data", "$1, $2, $3, $4, $5", "titit"),
    TABLE("expired_characters", "highest_version", "$1", "i"),
};

static sql_value read_column(database *db, int index, char type)
{
    if (database_is_null(db, index))
        return SQL_NULL;
    return type == 'i' ? SQL_INTEGER(database_integer(db, index))
                       : SQL_TEXT(database_text(db, index));
}

static void copy_table(database *from, database *to, const table *copied)
{
    if (database_run(to, copied->select_one))
        database_fail(to, DATABASE_FAILED, "the store in PostgreSQL is not empty");
    for (bool found = database_has_table(from, copied->name) && database_run(from, copied->select);
         found && database_ok(to); found = database_next(from)) {
        sql_value row[MAX_COLUMNS];
        int count = 0;
        for (; copied->types[count]; count++)
            row[count] = read_column(from, count, copied->types[count]);
        database_run_with(to, copied->insert, row, (uint32_t)count);
    }
}

static uint64_t select_number(database *db, const char *sql)
{
    database_run(db, sql);
    return (uint64_t)database_integer(db, 0);
}

static import_counts copy_all(database *from, database *to)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        copy_table(from, to, &tables[i]);
    /* A version that a game has seen must not be given out again. */
    database_run(to, "SELECT setval('serial', greatest($1, nextval('serial')))",
                 SQL_INTEGER(select_number(from, "SELECT last FROM serial")));
    import_counts counts = { .values = select_number(from, "SELECT count(*) FROM entries") };
    if (database_has_table(from, "characters"))
        counts.characters = select_number(from, "SELECT count(*) FROM characters");
    return counts;
}

import_counts import_tables(const char *file, database *target)
{
    import_counts counts = { 0 };
    database *source = access(file, F_OK) == 0 ? sqlite_open(file, schema_check) : NULL;
    if (!source)
        database_fail(target, DATABASE_FAILED, "%s", strerror(errno));
    else if (database_ok(source) && database_begin(source, DATABASE_READ, WAIT_MS))
        counts = copy_all(source, target);
    if (source && !database_ok(source))
        database_fail(target, DATABASE_FAILED, "%s", source->problem.text);
    database_close(source);
    return counts;
}
