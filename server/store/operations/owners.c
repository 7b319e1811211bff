#include "server/store/operations/owners.h"

#include "server/calls/fleet_call.h"

/* The save of an `owners` row's session, if that was running when it was saved. */
#define HAS_LIVE_SAVE "EXISTS (SELECT 1 FROM saves WHERE session = owners.session AND dormant = 0)"

uint64_t owners_find(database *db, const char *session)
{
    database_run(db, "SELECT daemon FROM owners WHERE session = $1", SQL_TEXT(session));
    return (uint64_t)database_integer(db, 0);
}

static void write_row(database *db, const char *session, uint64_t daemon, uint64_t run)
{
    database_run(db,
                 "INSERT INTO owners (session, daemon, run) VALUES ($1, $2, $3)"
                 " ON CONFLICT (session) DO UPDATE SET daemon = $2, run = $3",
                 SQL_TEXT(session), SQL_INTEGER(daemon), SQL_INTEGER(run));
}

static bool has_lease(database *db, uint64_t daemon)
{
    return database_run(db, "SELECT 1 FROM daemons WHERE id = $1", SQL_INTEGER(daemon));
}

/* A daemon that has gone would never release it, so this one stands in for it. */
uint64_t owners_assign(database *db, const char *session, uint64_t daemon)
{
    uint64_t owner = owners_find(db, session);
    if (owner)
        return owner;
    owner = has_lease(db, daemon) ? daemon : db->daemon;
    write_row(db, session, owner, 0);
    return owner;
}

uint64_t owners_acquire(database *db, const char *session, uint64_t run)
{
    uint64_t owner = owners_find(db, session);
    if (owner && owner != db->daemon)
        return owner;
    write_row(db, session, db->daemon, run);
    return db->daemon;
}

bool owners_is_elsewhere(database *db, const char *session)
{
    return db->daemon &&
           database_run(db, "SELECT 1 FROM owners WHERE session = $1 AND (daemon <> $2 OR run = 0)",
                        SQL_TEXT(session), SQL_INTEGER(db->daemon));
}

void owners_release_all(database *db, uint64_t daemon)
{
    database_run(db, "UPDATE owners SET daemon = 0, run = 0 WHERE daemon = $1 AND " HAS_LIVE_SAVE,
                 SQL_INTEGER(daemon));
    database_run(db, "DELETE FROM owners WHERE daemon = $1", SQL_INTEGER(daemon));
    database_notify(db, 0, NOTICE_ADOPT, "");
}

bool owners_survey(store_job *job)
{
    database *db = job->db;
    for (bool found =
             database_run(db,
                          "SELECT session, CASE WHEN " HAS_LIVE_SAVE " THEN 1 END FROM owners"
                          " WHERE daemon = $1 AND run = 0",
                          SQL_INTEGER(db->daemon));
         found; found = database_next(db))
        if (!job_add_row(job,
                         &(tw_row){ database_text(db, 0), "", .score = database_integer(db, 1) }))
            return false;
    database_run(db, "SELECT count(*) FROM owners WHERE daemon = 0");
    job->body = job_copy(job, database_text(db, 0));
    return true;
}

bool owners_adopt(store_job *job)
{
    database_run(job->db,
                 "UPDATE owners SET daemon = $1"
                 " WHERE session IN (SELECT session FROM owners WHERE daemon = 0 LIMIT $2)",
                 SQL_INTEGER(job->db->daemon),
                 SQL_INTEGER(call_get_number(&job->request->root, "limit")));
    return true;
}

bool owners_release(store_job *job)
{
    database *db = job->db;
    const msgpack_object *keys = &job->request->root;
    const char *session = call_text_at(job->request, "session");
    if (!database_run(db,
                      "SELECT CASE WHEN " HAS_LIVE_SAVE " THEN 1 END FROM owners"
                      " WHERE session = $1 AND daemon = $2 AND run = $3",
                      SQL_TEXT(session), SQL_INTEGER(db->daemon),
                      SQL_INTEGER(call_get_number(keys, "run"))))
        return true;
    if (!database_integer(db, 0) || !call_get_number(keys, "goes_on")) {
        database_run(db, "DELETE FROM owners WHERE session = $1", SQL_TEXT(session));
        return true;
    }
    uint64_t successor = call_get_number(keys, "successor");
    successor = successor && has_lease(db, successor) ? successor : 0;
    write_row(db, session, successor, 0);
    database_notify(db, successor, NOTICE_ADOPT, "");
    return true;
}
