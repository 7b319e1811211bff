/* A connection to an SQL database, for one thread at a time.
 *
 * Write SQL that both SQLite and PostgreSQL accept, with the parameters $1, $2 and so on. Columns
 * are BIGINT, TEXT, or SORTED_TEXT for text that is compared byte by byte.
 *
 * A failure sticks: until the next transaction begins, statements do nothing and give no rows. So
 * code can run several, and leave the check to whoever ends the transaction. */
#ifndef SERVER_STORE_DATABASE_H
#define SERVER_STORE_DATABASE_H

#include "common/base/array.h"
#include "common/base/error.h"

typedef struct database database;

typedef enum database_status {
    DATABASE_OK,
    DATABASE_BUSY, /* another connection is in the way */
    DATABASE_FULL,
    DATABASE_FAILED /* if a commit ends so, it may have had its effect */
} database_status;

typedef struct sql_value {
    enum { SQL_IS_NULL, SQL_IS_INTEGER, SQL_IS_TEXT } type;
    int64_t integer;
    const char *text;
} sql_value;

#define SQL_NULL ((sql_value){ .type = SQL_IS_NULL })
#define SQL_INTEGER(value) ((sql_value){ SQL_IS_INTEGER, .integer = (int64_t)(value) })
#define SQL_TEXT(value) ((sql_value){ SQL_IS_TEXT, .text = (value) })

/* What each kind of database implements. The functions further down describe these. */
typedef struct database_driver {
    void (*begin)(database *self, bool writes, uint32_t wait_ms);
    void (*rollback)(database *self);
    bool (*run)(database *self, const char *sql, const sql_value *parameters, uint32_t count);
    bool (*next)(database *self);
    sql_value (*column)(database *self, int index, bool as_text);
    uint64_t (*serial)(database *self);
    void (*close)(database *self);
} database_driver;

/* The first member of each driver's connection. */
struct database {
    const database_driver *driver;
    database_status status;
    error problem; /* unless the status is DATABASE_OK */
};

/* Keeps the first failure, and returns false. */
bool database_fail(database *self, database_status status, const char *format, ...) PRINTF_LIKE(3);

static inline bool database_ok(const database *self)
{
    return self->status == DATABASE_OK;
}

/* Transactions behave as if they ran one after another. One that writes may wait for its turn. */
bool database_begin(database *self, bool writes, uint32_t wait_ms);

/* True once the transaction is on the disk. After any failure it is rolled back instead. */
bool database_commit(database *self);

/* Runs a statement, and returns whether it has given a row. This ends the rows of the previous one.
 * The SQL must be a literal, because its address identifies it. Texts are copied:
 *     database_run(db, "DELETE FROM bans WHERE id = $1", SQL_TEXT(id)) */
#define database_run(self, ...) database_run_(self, __VA_ARGS__, SQL_NULL)
#define database_run_(self, sql, ...)                                \
    database_run_with(self, sql, (const sql_value[]){ __VA_ARGS__ }, \
                      COUNT_OF(((const sql_value[]){ __VA_ARGS__ })) - 1)
bool database_run_with(database *self, const char *sql, const sql_value *parameters,
                       uint32_t count);

/* Moves to the statement's next row, if it has one. */
bool database_next(database *self);

/* Columns of the current row, from zero. NULL reads as zero or "". A text lasts for the row. */
bool database_is_null(database *self, int column);
int64_t database_integer(database *self, int column);
const char *database_text(database *self, int column);

/* In a transaction that writes: a number from 2 up, above all that committed transactions got. */
uint64_t database_serial(database *self);

void database_close(database *self); /* NULL is allowed */

#endif
