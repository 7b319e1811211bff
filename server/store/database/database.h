/* A connection to an SQL database, for one thread at a time.
 *
 * Write SQL that both SQLite and PostgreSQL accept, with the parameters $1, $2 and so on. Columns
 * are BIGINT, BYTEA, TEXT, or SORTED_TEXT for text that is compared byte by byte.
 *
 * A failure sticks: until the next transaction begins, statements do nothing and give no rows. So
 * code can run several, and leave the check to whoever ends the transaction. A statement that
 * cannot give rows may be sent with the next one that can, and its failure shows only then. */
#ifndef SERVER_STORE_DATABASE_DATABASE_H
#define SERVER_STORE_DATABASE_DATABASE_H

#include "common/base/array.h"
#include "common/base/error.h"

typedef struct database database;

typedef enum database_status {
    DATABASE_OK,
    DATABASE_BUSY,     /* another connection is in the way, and has been waited for */
    DATABASE_CONFLICT, /* with another transaction: run this one again */
    DATABASE_FULL,
    DATABASE_UNREACHABLE, /* the next transaction connects again */
    DATABASE_FAILED
} database_status;

typedef enum database_access {
    DATABASE_READ,
    DATABASE_WRITE,
    DATABASE_EXCLUSIVE /* waits for all other writers and keeps them out, so it has no conflict */
} database_access;

typedef enum sql_type { SQL_IS_NULL, SQL_IS_INTEGER, SQL_IS_TEXT, SQL_IS_BYTES } sql_type;

typedef struct sql_value {
    sql_type type;
    int64_t integer;
    const char *text; /* or the bytes, of which `integer` is the size */
} sql_value;

#define SQL_NULL ((sql_value){ .type = SQL_IS_NULL })
#define SQL_INTEGER(value) ((sql_value){ SQL_IS_INTEGER, .integer = (int64_t)(value) })
#define SQL_TEXT(value) ((sql_value){ SQL_IS_TEXT, .text = (value) })
#define SQL_BYTES(bytes, size) ((sql_value){ SQL_IS_BYTES, (int64_t)(size), (const char *)(bytes) })

/* A notice is its subject, a space and its text. NULL says that some may have been missed. */
typedef void notice_handler(void *context, const char *notice);

/* What each kind of database implements. The functions further down describe these. */
typedef struct database_driver {
    void (*begin)(database *self, uint32_t wait_ms);
    void (*commit)(database *self);
    void (*rollback)(database *self);
    bool (*run)(database *self, const char *sql, const sql_value *parameters, uint32_t count);
    bool (*next)(database *self);
    sql_value (*column)(database *self, int index, sql_type wanted);
    bool (*has_table)(database *self, const char *name);
    uint64_t (*serial)(database *self);
    void (*notify)(database *self, uint64_t daemon, const char *subject, const char *text);
    int (*listen)(database *self, notice_handler *handler, void *context);
    void (*close)(database *self);
} database_driver;

/* The first member of each driver's connection. */
struct database {
    const database_driver *driver;
    bool is_shared;  /* by the daemons of a fleet */
    uint64_t daemon; /* this one's id in the fleet, or zero */

    /* Of the latest transaction. */
    database_access access;
    database_status status;
    error problem;    /* unless the status is DATABASE_OK */
    bool is_in_doubt; /* its commit failed, but may have had its effect */
};

/* Keeps the first failure, and returns false. */
bool database_fail(database *self, database_status status, const char *format, ...) PRINTF_LIKE(3);

static inline bool database_ok(const database *self)
{
    return self->status == DATABASE_OK;
}

/* Transactions behave as if they ran one after another. One that writes may wait for its turn. */
bool database_begin(database *self, database_access access, uint32_t wait_ms);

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

/* The same for a statement that gives one column, of BYTEA. */
sql_value database_bytes(database *self);

bool database_has_table(database *self, const char *name);

/* In a transaction that writes: a number from 2 up, above all that committed transactions got. */
uint64_t database_serial(database *self);

/* When the transaction commits, sends a notice to one daemon of the fleet, or with zero to all. A
 * daemon that is not connected just then misses it. The subject is one word. */
enum { DATABASE_MAX_NOTICE = 7900 };
void database_notify(database *self, uint64_t daemon, const char *subject, const char *text);

/* Between transactions, in a fleet: handles the notices that have come for this daemon. Returns a
 * descriptor that is readable when there may be more, or -1. */
int database_listen(database *self, notice_handler *handler, void *context);

void database_close(database *self); /* NULL is allowed */

#endif
