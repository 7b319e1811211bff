#include "server/store/database/sqlite.h"

#include "common/base/map.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

/* In the header of each of our files: "TWST". */
#define APPLICATION_ID "1415009108"

enum { OPEN_WAIT_MS = 2000 };

typedef struct connection {
    database base;
    sqlite3 *handle;
    ARRAY(sqlite3_stmt *) statements;
    hash_map statement_of_sql; /* by its address */
    sqlite3_stmt *current;     /* NULL unless it is on a row */
} connection;

static bool fail(connection *self)
{
    int code = sqlite3_extended_errcode(self->handle);
    const char *message = sqlite3_errmsg(self->handle);
    if ((code & 0xff) == SQLITE_BUSY)
        return database_fail(&self->base, DATABASE_BUSY, "another program has locked the database");
    /* SQLite reports a quota, or a limit on the size of files, only as a write that failed. */
    if (code == SQLITE_FULL || code == SQLITE_IOERR_WRITE || code == SQLITE_IOERR_SHMSIZE)
        return database_fail(&self->base, DATABASE_FULL, "no room to write (%s)", message);
    return database_fail(&self->base, DATABASE_FAILED, "%s", message);
}

/* Statements. */

static sqlite3_stmt *prepare(connection *self, const char *sql)
{
    uint32_t index = map_get(&self->statement_of_sql, (uintptr_t)sql);
    if (index != MAP_ABSENT)
        return self->statements.items[index];

    sqlite3_stmt *statement;
    if (sqlite3_prepare_v3(self->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL)) {
        fail(self);
        return NULL;
    }
    index = self->statements.count;
    if (array_reserve(&self->statements, index + 1) &&
        map_put(&self->statement_of_sql, (uintptr_t)sql, index))
        return self->statements.items[self->statements.count++] = statement;
    sqlite3_finalize(statement);
    database_fail(&self->base, DATABASE_FAILED, "out of memory");
    return NULL;
}

static int bind_value(sqlite3_stmt *statement, int index, sql_value value)
{
    if (value.type == SQL_IS_TEXT)
        return sqlite3_bind_text(statement, index, value.text, -1, SQLITE_TRANSIENT);
    if (value.type == SQL_IS_BYTES)
        return sqlite3_bind_blob(statement, index, value.text, (int)value.integer,
                                 SQLITE_TRANSIENT);
    return value.type == SQL_IS_INTEGER ? sqlite3_bind_int64(statement, index, value.integer)
                                        : sqlite3_bind_null(statement, index);
}

static void end_rows(connection *self)
{
    sqlite3_reset(self->current);
    self->current = NULL;
}

static bool next(database *base)
{
    connection *self = (connection *)base;
    int result = self->current ? sqlite3_step(self->current) : SQLITE_DONE;
    if (result == SQLITE_ROW)
        return true;
    if (result != SQLITE_DONE)
        fail(self);
    end_rows(self);
    return false;
}

static bool run(database *base, const char *sql, const sql_value *parameters, uint32_t count)
{
    connection *self = (connection *)base;
    end_rows(self);
    sqlite3_stmt *statement = prepare(self, sql);
    if (!statement)
        return false;
    /* To SQLite $2 is only a name, and its index is the order in which it first appears. */
    for (int index = 1; index <= sqlite3_bind_parameter_count(statement); index++) {
        unsigned long number = strtoul(sqlite3_bind_parameter_name(statement, index) + 1, NULL, 10);
        assert(number >= 1 && number <= count);
        if (number > count || bind_value(statement, index, parameters[number - 1]) != SQLITE_OK)
            return fail(self);
    }
    self->current = statement;
    return next(base);
}

static sql_value column(database *base, int index, sql_type wanted)
{
    connection *self = (connection *)base;
    if (!self->current || sqlite3_column_type(self->current, index) == SQLITE_NULL)
        return SQL_NULL;
    if (wanted == SQL_IS_INTEGER)
        return SQL_INTEGER(sqlite3_column_int64(self->current, index));
    const char *text = (const char *)sqlite3_column_text(self->current, index);
    if (!text)
        fail(self);
    return (sql_value){ wanted, sqlite3_column_bytes(self->current, index), text };
}

static bool has_table(database *base, const char *name)
{
    return database_run(base, "SELECT 1 FROM sqlite_schema WHERE name = $1", SQL_TEXT(name));
}

/* Transactions. */

static void begin(database *base, uint32_t wait_ms)
{
    sqlite3_busy_timeout(((connection *)base)->handle, (int)wait_ms);
    database_run(base, base->access == DATABASE_READ ? "BEGIN" : "BEGIN IMMEDIATE");
}

static void commit(database *base)
{
    database_run(base, "COMMIT");
    base->is_in_doubt = base->status == DATABASE_FAILED;
}

/* After some failures SQLite has rolled back already. */
static void rollback(database *base)
{
    connection *self = (connection *)base;
    end_rows(self);
    if (!sqlite3_get_autocommit(self->handle))
        sqlite3_exec(self->handle, "ROLLBACK", NULL, NULL, NULL);
}

static uint64_t serial(database *base)
{
    database_run(base, "UPDATE serial SET last = last + 1");
    database_run(base, "SELECT last FROM serial");
    return (uint64_t)database_integer(base, 0);
}

/* Opening. */

static void close_connection(database *base)
{
    connection *self = (connection *)base;
    for (uint32_t i = 0; i < self->statements.count; i++)
        sqlite3_finalize(self->statements.items[i]);
    sqlite3_close(self->handle);
    array_free(&self->statements);
    map_free(&self->statement_of_sql);
    free(self);
}

static bool is_empty(database *db)
{
    return !database_run(db, "SELECT 1 FROM sqlite_schema") && database_ok(db);
}

static bool check_file(database *db, bool (*accept)(database *db))
{
    if (is_empty(db))
        return true;
    if (!database_run(db,
                      "SELECT 1 FROM pragma_application_id WHERE application_id = " APPLICATION_ID))
        return database_fail(db, DATABASE_FAILED, "it is another program's database");
    if (database_run(db, "PRAGMA quick_check(1)") && strcmp(database_text(db, 0), "ok") != 0)
        return database_fail(db, DATABASE_FAILED, "it is damaged: %s", database_text(db, 0));
    return database_ok(db) && accept(db);
}

static bool set_up(database *db, bool in_memory)
{
    database_run(db, "PRAGMA journal_mode = WAL");
    database_run(db, "PRAGMA synchronous = FULL");
    database_run(db, "PRAGMA temp_store = MEMORY");
    database_run(db, "PRAGMA cache_size = -32768"); /* KiB */
    if (in_memory)
        database_run(db, "PRAGMA max_page_count = 262144"); /* 1 GiB */
    if (!is_empty(db))
        return database_ok(db);

    database_begin(db, DATABASE_WRITE, OPEN_WAIT_MS);
    if (is_empty(db)) { /* still, now that no other daemon can write */
        database_run(db, "PRAGMA application_id = " APPLICATION_ID);
        database_run(db, "CREATE TABLE serial (last BIGINT NOT NULL)");
        database_run(db, "INSERT INTO serial VALUES (1)");
    }
    return database_commit(db);
}

static bool open_handle(connection *self, const char *path)
{
    /* Made here, so that it is as private as a save. SQLite gives its other files the same mode. */
    int made = path ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    if (made >= 0)
        close(made);
    else if (path && (errno != EEXIST || access(path, R_OK | W_OK) != 0))
        return database_fail(&self->base, DATABASE_FAILED, "%s", strerror(errno));

    /* With "./" before it, SQLite takes no name for a URI or for ":memory:". */
    char name[PATH_MAX + 2] = ":memory:";
    if (path)
        snprintf(name, sizeof name, "%s%s", *path == '/' ? "" : "./", path);
    if (sqlite3_open_v2(name, &self->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL))
        return fail(self);
    sqlite3_busy_timeout(self->handle, OPEN_WAIT_MS);
    return true;
}

/* Closing would otherwise copy the log into a file that is being refused. */
static void keep_log_on_close(connection *self, bool keep)
{
    sqlite3_db_config(self->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep, NULL);
}

database *sqlite_open(const char *path, bool (*accept)(database *db))
{
    static const database_driver driver = { begin,     commit, rollback,
                                            run,       next,   column,
                                            has_table, serial, .close = close_connection };
    connection *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->base.driver = &driver;
    if (!open_handle(self, path))
        return &self->base;
    keep_log_on_close(self, true);
    if (check_file(&self->base, accept) && set_up(&self->base, !path))
        keep_log_on_close(self, false);
    end_rows(self);
    return &self->base;
}
