#include "server/store/import.h"

#include "server/store/address.h"
#include "server/store/schema.h"
#include "server/store/sqlite.h"
#include "server/store/transaction.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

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
    TABLE("characters", "id, version, holder, data", "$1, $2, $3, $4", "titt"),
    TABLE("absent_guests", "id, since", "$1, $2", "ti"),
    TABLE("expired_characters", "version", "$1", "i"),
};

typedef struct import {
    database *source;
    uint64_t values, characters;
} import;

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

static void copy_all(database *to, void *context)
{
    import *self = context;
    database *from = self->source;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        copy_table(from, to, &tables[i]);
    /* A version that a game has seen must not be given out again. */
    database_run(to, "SELECT setval('serial', greatest($1, nextval('serial')))",
                 SQL_INTEGER(select_number(from, "SELECT last FROM serial")));
    self->values = select_number(from, "SELECT count(*) FROM entries");
    if (database_has_table(from, "characters"))
        self->characters = select_number(from, "SELECT count(*) FROM characters");
    if (!database_ok(from))
        database_fail(to, DATABASE_FAILED, "%s", from->problem.text);
}

static bool copy_file(const char *file, database *target, error *problem)
{
    struct stat status;
    if (stat(file, &status) != 0)
        return error_fail(problem, "cannot import %.150s: %s", file, strerror(errno));
import self = {.source = sqlite_open(file, schema_check) };
    if (!self.source)
        return error_fail(problem, "out of memory");
    const database *failed = self.source;
    if (database_ok(self.source) && database_begin(self.source, DATABASE_READ, WAIT_MS))
        failed =
            transaction_run(target, DATABASE_EXCLUSIVE, WAIT_MS, copy_all, &self) ? NULL : target;
    if (failed)
        error_set(problem, "cannot import %.100s: %s", file, failed->problem.text);
    else
        printf("Copied %" PRIu64 " values and %" PRIu64 " characters.\n", self.values,
               self.characters);
    database_close(self.source);
    return !failed;
}

bool import_store(const char *path, const char *address, error *problem)
{
    if (!store_is_shared(address))
        return error_fail(problem, "--import needs --store postgresql://...");
    path = store_file(path) ? store_file(path) : path;
    struct stat status;
    bool is_directory = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    char file[PATH_MAX];
    snprintf(file, sizeof file, "%s%s", path, is_directory ? "/" STORE_DEFAULT_FILE : "");

    store_address parsed;
    database *target = NULL;
    bool copied = store_address_parse(&parsed, address, NULL, problem) &&
                  store_address_open(&parsed, &target, problem) && copy_file(file, target, problem);
    database_close(target);
    return copied;
}
