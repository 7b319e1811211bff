#include "server/store/operations/daemons.h"

#include "server/store/database/schema.h"
#include "server/store/database/transaction.h"
#include "server/store/operations/owners.h"

enum { WAIT_MS = 2000 };

typedef struct joining {
    uint64_t id;
    uint32_t lease_ms;
} joining;

static void add_daemon(database *db, void *context)
{
    joining *self = context;
    schema_read_version(db); /* another daemon may have migrated it since it was opened */
    self->id = database_serial(db);
    database_run(db, "INSERT INTO daemons (id, lease_ms, renewals, state) VALUES ($1, $2, 0, '{}')",
                 SQL_INTEGER(self->id), SQL_INTEGER(self->lease_ms));
}

bool daemons_join(database *db, uint32_t lease_ms)
{
    joining self = { .lease_ms = lease_ms };
    if (transaction_run(db, DATABASE_WRITE, WAIT_MS, add_daemon, &self))
        db->daemon = self.id;
    return database_ok(db);
}

static void remove_daemon(database *db, uint64_t id)
{
    database_run(db, "DELETE FROM daemons WHERE id = $1", SQL_INTEGER(id));
    database_run(db, "DELETE FROM listings WHERE daemon = $1", SQL_INTEGER(id));
    database_run(db, "DELETE FROM match_queue WHERE daemon = $1", SQL_INTEGER(id));
    owners_release_all(db, id);
}

static void remove_self(database *db, void *context)
{
    (void)context;
    remove_daemon(db, db->daemon);
}

bool daemons_leave(database *db)
{
    return transaction_run(db, DATABASE_WRITE, WAIT_MS, remove_self, NULL);
}

bool daemons_renew(store_job *job)
{
    database_run(job->db, "UPDATE daemons SET renewals = renewals + 1, state = $2 WHERE id = $1",
                 SQL_INTEGER(job->db->daemon), SQL_TEXT(call_text_at(job->request, "state")));
    return true;
}

bool daemons_survey(store_job *job)
{
    database *db = job->db;
    for (bool found =
             database_run(db, "SELECT state, id, renewals, lease_ms FROM daemons ORDER BY id");
         found; found = database_next(db)) {
        tw_row row = { "", database_text(db, 0), (uint64_t)database_integer(db, 1),
                       .score = database_integer(db, 2),
                       .rank = (uint64_t)database_integer(db, 3) };
        if (!job_add_row(job, &row))
            return false;
    }
    return owners_survey(job);
}

bool daemons_revoke(store_job *job)
{
    /* So that each write of that daemon either is over, or will find the row gone. */
    if (!transaction_require_exclusive(job->db))
        return false;
    uint64_t id = call_get_number(&job->request->root, "daemon");
    if (!database_run(job->db, "SELECT id FROM daemons WHERE id = $1 AND renewals = $2",
                      SQL_INTEGER(id),
                      SQL_INTEGER(call_get_number(&job->request->root, "renewals"))))
        return true;
    job->body = job_copy(job, database_text(job->db, 0));
    database_run(job->db,
                 "UPDATE saves SET lost_daemons = lost_daemons + 1"
                 " WHERE session IN (SELECT session FROM owners WHERE daemon = $1 AND run <> 0)",
                 SQL_INTEGER(id));
    remove_daemon(job->db, id);
    return true;
}
