#include "server/store/operations/guests.h"

#include "common/tickets/ticket.h"

#include <string.h>
#include <time.h>

enum { DAY_S = 24 * 60 * 60, EXPIRIES_PER_DEPARTURE = 2 };

/* A guest who is playing counts as present for this long, which outlasts a pause or an outage. */
enum { PRESENCE_S = 7 * DAY_S };

static uint64_t highest_expired_version(database *db)
{
    database_run(db, "SELECT highest_version FROM expired_characters");
    return (uint64_t)database_integer(db, 0);
}

/* False if no guest has been absent since before that time. */
static bool expire_oldest(database *db, int64_t before_s)
{
    if (!database_run(db,
                      "DELETE FROM characters WHERE id = (SELECT id FROM characters"
                      " WHERE absent_since_s < $1 ORDER BY absent_since_s LIMIT 1)"
                      " RETURNING version",
                      SQL_INTEGER(before_s)))
        return false;
    sql_value version = SQL_INTEGER(database_integer(db, 0));
    if ((uint64_t)version.integer > highest_expired_version(db)) {
        database_run(db, "DELETE FROM expired_characters");
        database_run(db, "INSERT INTO expired_characters (highest_version) VALUES ($1)", version);
    }
    return true;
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

void guests_note(store_job *job, const char *id, guest_presence presence)
{
    if (!is_guest(id))
        return;
    int64_t now_s = time(NULL);
    if (presence == GUEST_PLAYING) { /* most autosaves then write nothing */
        database_run(job->db,
                     "UPDATE characters SET absent_since_s = $2"
                     " WHERE id = $1 AND coalesce(absent_since_s, 0) < $3",
                     SQL_TEXT(id), SQL_INTEGER(now_s + PRESENCE_S),
                     SQL_INTEGER(now_s + PRESENCE_S - DAY_S));
        return;
    }
    database_run(job->db, "UPDATE characters SET absent_since_s = $2 WHERE id = $1", SQL_TEXT(id),
                 presence == GUEST_GONE ? SQL_INTEGER(now_s) : SQL_NULL);
    uint64_t days = call_get_number(&job->request->root, "guest_days");
    for (int i = 0; presence == GUEST_GONE && days && i < EXPIRIES_PER_DEPARTURE; i++)
        if (!expire_oldest(job->db, now_s - (int64_t)days * DAY_S))
            return;
}
