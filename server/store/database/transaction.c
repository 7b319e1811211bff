#include "server/store/database/transaction.h"

enum { OPTIMISTIC_ATTEMPTS = 2, MAX_ATTEMPTS = 5 };

/* A connection may have broken while it was idle, so one more is tried. */
static bool is_worth_repeating(const database *db, uint32_t attempts)
{
    if (db->status == DATABASE_UNREACHABLE)
        return attempts == 1 && !db->is_in_doubt;
    return db->status == DATABASE_CONFLICT && attempts < MAX_ATTEMPTS;
}

/* The fence: another daemon may have taken this one's sessions. */
static bool may_write(database *db)
{
    return !db->daemon ||
           database_run(db, "SELECT 1 FROM daemons WHERE id = $1", SQL_INTEGER(db->daemon)) ||
           database_fail(db, DATABASE_FAILED, "this daemon's lease has been revoked");
}

bool transaction_require_exclusive(database *db)
{
    return db->access == DATABASE_EXCLUSIVE ||
           database_fail(db, DATABASE_CONFLICT, "the transaction must run alone");
}

bool transaction_run(database *db, database_access access, uint32_t wait_ms, transaction_body *body,
                     void *context)
{
    for (uint32_t attempts = 1;; attempts++) {
        if (database_begin(db, access, wait_ms) && (access == DATABASE_READ || may_write(db)))
            body(db, context);
        if (database_commit(db) || !is_worth_repeating(db, attempts))
            return database_ok(db);
        if (db->status == DATABASE_CONFLICT && attempts == OPTIMISTIC_ATTEMPTS)
            access = DATABASE_EXCLUSIVE;
    }
}
