#include "server/store/operations/listings.h"

#include "server/calls/directory_call.h"
#include "server/directory/filter.h"
#include "server/directory/find_request.h"

#include <inttypes.h>

/* That one statement reads, since a driver may fetch all of its rows at once. */
enum { BATCH_ROWS = 256 };

bool listings_write(store_job *job)
{
    const msgpack_object *request = &job->request->root;
    sql_value daemon = SQL_INTEGER(call_get_number(request, "daemon"));
    if (!job->db->daemon) /* they are of an earlier run */
        database_run(job->db, "DELETE FROM listings WHERE daemon < $1 OR daemon > $1", daemon);
    msgpack_object_array all = call_get_array(request, "listings");
    for (uint32_t i = 0; i < all.size; i++) {
        listing each = listing_get(job->request, &all.ptr[i]);
        if (*each.label)
            database_run(job->db,
                         "INSERT INTO listings (session, daemon, players, max_players, label)"
                         " VALUES ($1, $2, $3, $4, $5) ON CONFLICT (session)"
                         " DO UPDATE SET daemon = $2, players = $3, max_players = $4, label = $5",
                         SQL_TEXT(each.session), daemon, SQL_INTEGER(each.players),
                         SQL_INTEGER(each.max_players), SQL_TEXT(each.label));
        else
            database_run(job->db, "DELETE FROM listings WHERE session = $1 AND daemon = $2",
                         SQL_TEXT(each.session), daemon);
    }
    return true;
}

static bool is_wanted(const find_request *wanted, const char *label)
{
    if (!json_object_size(wanted->filter))
        return true;
    json_t *parsed = document_read(label, strlen(label), &(error){ 0 });
    bool accepted = filter_accepts(wanted->filter, parsed);
    json_decref(parsed);
    return accepted;
}

/* A session's name has nothing that JSON would escape. */
static bool add_entry(store_job *job, const char *session)
{
    char entry[DIRECTORY_MAX_LABEL + TW_MAX_NAME + 128];
    snprintf(entry, sizeof entry,
             "{\"session\":\"%s\",\"players\":%" PRId64 ",\"max_players\":%" PRId64
             ",\"label\":%s}",
             session, database_integer(job->db, 1), database_integer(job->db, 2),
             database_text(job->db, 3));
    return job_add_row(job, &(tw_row){ session, .value = entry });
}

/* Moves `after` to the last session that it has read. Returns whether to read on from there. */
static bool read_batch(store_job *job, const find_request *wanted, char after[TW_MAX_NAME + 1])
{
    const msgpack_object *request = &job->request->root;
    uint32_t count = 0;
    for (bool has_row = database_run(
             job->db,
             "SELECT session, players, max_players, label FROM listings WHERE session > $1"
             " AND (daemon = $2 OR $3 <> 0) AND ($4 = 0 OR max_players - players >= $4)"
             " ORDER BY session LIMIT $5",
             SQL_TEXT(after), SQL_INTEGER(call_get_number(request, "daemon")),
             SQL_INTEGER(job->db->daemon), SQL_INTEGER(wanted->seats), SQL_INTEGER(BATCH_ROWS));
         has_row; has_row = database_next(job->db), count++) {
        snprintf(after, TW_MAX_NAME + 1, "%s", database_text(job->db, 0));
        if (is_wanted(wanted, database_text(job->db, 3)) &&
            (!add_entry(job, after) || job->rows.count == wanted->limit))
            return false;
    }
    return count == BATCH_ROWS;
}

bool listings_read(store_job *job)
{
    find_request wanted;
    error problem;
    if (!find_request_read(&wanted, call_text_at(job->request, "find"), &problem))
        return job_fail(job, "%s", problem.text);
    char after[TW_MAX_NAME + 1];
    snprintf(after, sizeof after, "%s", wanted.kind == FIND_LIST ? wanted.after : "");
    while (wanted.kind == FIND_LIST && read_batch(job, &wanted, after))
        continue;
    find_request_free(&wanted);
    return !job->failed;
}
