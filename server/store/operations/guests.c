#include "server/store/operations/guests.h"

#include "common/tickets/ticket.h"

#include <string.h>
#include <time.h>

enum { DAY_S = 24 * 60 * 60, EXPIRIES_PER_DEPARTURE = 2 };

static uint64_t highest_expired_version(database *db)
{
    database_run(db, "SELECT max(version) FROM expired_characters");
    return (uint64_t)database_integer(db, 0);
}

static void delete_character(database *db, const char *id)
{
    if (!database_run(db, "DELETE FROM characters WHERE id = $1 AND holder = '' RETURNING version",
                      SQL_TEXT(id)))
        return;
    sql_value version = SQL_INTEGER(database_integer(db, 0));
    if ((uint64_t)version.integer <= highest_expired_version(db))
        return;
    database_run(db, "DELETE FROM expired_characters");
    database_run(db, "INSERT INTO expired_characters VALUES ($1)", version);
}

static void expire_oldest(store_job *job, int64_t before_s)
{
    for (int i = 0; i < EXPIRIES_PER_DEPARTURE; i++) {
        if (!database_run(job->db,
                          "SELECT id FROM absent_guests WHERE since < $1 ORDER BY since LIMIT 1",
                          SQL_INTEGER(before_s)))
            return;
        const char *id = job_copy(job, database_text(job->db, 0));
        database_run(job->db, "DELETE FROM absent_guests WHERE id = $1", SQL_TEXT(id));
        delete_character(job->db, id);
    }
}

static bool is_guest(const char *id)
{
    return strncmp(id, GUEST_ID_PREFIX, strlen(GUEST_ID_PREFIX)) == 0;
}

uint64_t guests_version_without_row(database *db, const char *id)
{
    uint64_t expired = is_guest(id) ? highest_expired_version(db) : 0;
    return expired ? expired + 1 : 0;
}

void guests_note_holder(store_job *job, const char *id, const char *holder)
{
    if (!is_guest(id))
        return;
    database_run(job->db, "DELETE FROM absent_guests WHERE id = $1", SQL_TEXT(id));
    if (*holder)
        return;
    int64_t now_s = time(NULL);
    database_run(job->db, "INSERT INTO absent_guests VALUES ($1, $2)", SQL_TEXT(id),
                 SQL_INTEGER(now_s));
    uint64_t days;
    if (control_get_number(&job->request->root, "guest_days", UINT32_MAX, &days) && days)
        expire_oldest(job, now_s - (int64_t)days * DAY_S);
}
