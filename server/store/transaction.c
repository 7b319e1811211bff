#include "server/store/transaction.h"

enum { OPTIMISTIC_ATTEMPTS = 2, MAX_ATTEMPTS = 5 };

/* A connection may have broken while it was idle, so one more is tried. */
static bool is_worth_repeating(const database *db, uint32_t attempts)
{
    if (db->status == DATABASE_UNREACHABLE)
        return attempts == 1 && !db->is_in_doubt;
    return db->status == DATABASE_CONFLICT && attempts < MAX_ATTEMPTS;
}

bool transaction_run(database *db, database_access access, uint32_t wait_ms, transaction_body *body,
                     void *context)
{
    for (uint32_t attempts = 1;; attempts++) {
        if (database_begin(db, access, wait_ms))
            body(db, context);
        if (database_commit(db) || !is_worth_repeating(db, attempts))
            return database_ok(db);
        if (access == DATABASE_WRITE && attempts == OPTIMISTIC_ATTEMPTS)
            access = DATABASE_EXCLUSIVE;
    }
}
