#include "server/store/operations/values.h"

#include "server/calls/store_call.h"
#include "server/store/operations/ranking.h"

#include <inttypes.h>

enum { MAX_STEPS = 256, DEFAULT_PAGE_ROWS = 100, MAX_PAGE_ROWS = 1000 };

/* A row of the table `entries`. */
typedef struct entry {
    tw_row row;
    int64_t scored_at; /* zero if it has no score */
} entry;

#define SELECT_ENTRIES "SELECT key, value, version, minus_score, scored_at FROM entries"

/* Its texts last only for the database's row. */
static entry read_entry(database *db)
{
    return (entry){ { .key = database_text(db, 0),
                      .value = database_text(db, 1),
                      .version = (uint64_t)database_integer(db, 2),
                      .score = -database_integer(db, 3) },
                    .scored_at = database_integer(db, 4) };
}

static entry absent_entry(const char *key)
{
    return (entry){ .row = { key, "", .version = TW_ABSENT } };
}

static ranking_place place_of(const entry *scored)
{
    return (ranking_place){ -scored->row.score, scored->scored_at };
}

/* Steps on one key. */

static entry find_entry(store_job *job, const tw_store_step *step)
{
    if (!database_run(job->db, SELECT_ENTRIES " WHERE collection = $1 AND key = $2",
                      SQL_TEXT(step->collection), SQL_TEXT(step->key)))
        return absent_entry(step->key);
    entry found = read_entry(job->db);
    found.row.key = step->key;
    found.row.value = job_copy(job, found.row.value);
    return found;
}

static bool add_entry(store_job *job, const char *collection, entry added)
{
    if (added.scored_at)
        added.row.rank = ranking_rank(job->db, collection, place_of(&added));
    return job_add_row(job, &added.row);
}

static void delete_entry(database *db, const char *collection, const entry *old)
{
    database_run(db, "DELETE FROM entries WHERE collection = $1 AND key = $2", SQL_TEXT(collection),
                 SQL_TEXT(old->row.key));
    if (old->scored_at)
        ranking_remove(db, collection, place_of(old));
}

static void write_entry(database *db, const char *collection, const entry *old, const entry *new)
{
    bool moves = new->scored_at != old->scored_at;
    if (moves && old->scored_at)
        delete_entry(db, collection, old);
    database_run(db,
                 "INSERT INTO entries (collection, key, version, minus_score, scored_at, value)"
                 " VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (collection, key)"
                 " DO UPDATE SET version = $3, minus_score = $4, scored_at = $5, value = $6",
                 SQL_TEXT(collection), SQL_TEXT(new->row.key), SQL_INTEGER(new->row.version),
                 new->scored_at ? SQL_INTEGER(-new->row.score) : SQL_NULL,
                 new->scored_at ? SQL_INTEGER(new->scored_at) : SQL_NULL, SQL_TEXT(new->row.value));
    if (moves)
        ranking_add(db, collection, place_of(new));
}

static bool check_score(store_job *job, int64_t score)
{
    return (score >= -VALUES_MAX_SCORE && score <= VALUES_MAX_SCORE) ||
           job_fail(job, "a score must be from -%" PRId64 " to %" PRId64, VALUES_MAX_SCORE,
                    VALUES_MAX_SCORE);
}

/* A put, or one of the actions on scores. */
static bool update_entry(store_job *job, const tw_store_step *step, const entry *old)
{
    if (step->action == TW_STORE_BEST_SCORE && old->scored_at && old->row.score >= step->score)
        return add_entry(job, step->collection, *old);

    entry new = *old;
    new.row.version = database_serial(job->db);
    new.row.value = step->value ? step->value : *old->row.value ? old->row.value : "null";
    if (step->action != TW_STORE_PUT) {
        new.row.score = step->score + (step->action == TW_STORE_ADD_SCORE ? old->row.score : 0);
        if (!old->scored_at || new.row.score != old->row.score)
            new.scored_at = (int64_t) new.row.version;
    }
    if (!check_score(job, new.row.score))
        return false;
    write_entry(job->db, step->collection, old, &new);
    return add_entry(job, step->collection, new);
}

static bool report_conflict(store_job *job, const tw_store_step *step, const entry *found)
{
    const char *state = step->if_version == TW_ABSENT     ? "exists already"
                        : found->row.version == TW_ABSENT ? "does not exist"
                                                          : "has another version";
    job_conflict(job, "'%.100s' in '%.100s' %s", step->key, step->collection, state);
    add_entry(job, step->collection, *found);
    return false;
}

static bool run_on_key(store_job *job, const tw_store_step *step)
{
    if (!job_check_name(job, "a key", step->key) || !check_score(job, step->score) ||
        (step->value && !job_check_json(job, "a value", step->value)))
        return false;
    entry old = find_entry(job, step);
    if (step->if_version && step->if_version != old.row.version)
        return report_conflict(job, step, &old);
    if (step->action == TW_STORE_GET)
        return add_entry(job, step->collection, old);
    if (step->action != TW_STORE_DELETE)
        return update_entry(job, step, &old);
    delete_entry(job->db, step->collection, &old);
    return add_entry(job, step->collection, absent_entry(step->key));
}

/* Pages. */

/* From the database's current row on. A rank of zero stays so. */
static bool add_page(store_job *job, uint64_t rank)
{
    size_t full = job->row_bytes + VALUES_PAGE_BYTES;
    do {
        tw_row row = read_entry(job->db).row;
        row.rank = rank ? rank++ : 0;
        if (!job_add_row(job, &row))
            return false;
    } while (job->row_bytes < full && database_next(job->db));
    return true;
}

static bool list_by_key(store_job *job, const tw_store_step *step, uint64_t limit)
{
    if (*step->key && !job_check_name(job, "a key", step->key))
        return false;
    return !database_run(job->db,
                         SELECT_ENTRIES " WHERE collection = $1 AND key > $2 ORDER BY key LIMIT $3",
                         SQL_TEXT(step->collection), SQL_TEXT(step->key), SQL_INTEGER(limit)) ||
           add_page(job, 0);
}

static bool list_by_rank(store_job *job, const tw_store_step *step, uint64_t limit)
{
    uint64_t rank = step->first_rank ? step->first_rank : 1;
    ranking_place first;
    return !ranking_find(job->db, step->collection, rank, &first) ||
           !database_run(job->db,
                         SELECT_ENTRIES " WHERE collection = $1 AND minus_score IS NOT NULL"
                                        " AND (minus_score, scored_at) >= ($2, $3)"
                                        " ORDER BY minus_score, scored_at LIMIT $4",
                         SQL_TEXT(step->collection), SQL_INTEGER(first.minus_score),
                         SQL_INTEGER(first.scored_at), SQL_INTEGER(limit)) ||
           add_page(job, rank);
}

static bool run_step(store_job *job, const tw_store_step *step)
{
    if (!job_check_name(job, "a collection's name", step->collection))
        return false;
    if (!store_action_pages(step->action))
        return run_on_key(job, step);
    uint64_t limit = step->limit ? step->limit : DEFAULT_PAGE_ROWS;
    if (limit > MAX_PAGE_ROWS)
        return job_fail(job, "a page can have up to %d rows", MAX_PAGE_ROWS);
    return (step->action == TW_STORE_LIST ? list_by_key : list_by_rank)(job, step, limit);
}

bool values_run_steps(store_job *job)
{
    const msgpack_object *steps = control_find(&job->request->root, "steps", MSGPACK_OBJECT_ARRAY);
    uint32_t count = steps ? steps->via.array.size : 0;
    if (count > MAX_STEPS)
        return job_fail(job, "a transaction can have up to %d steps", MAX_STEPS);
    for (uint32_t i = 0; i < count; i++) {
        tw_store_step step = store_call_get_step(job->request, &steps->via.array.ptr[i]);
        if (!run_step(job, &step))
            return false;
    }
    return true;
}

/* One search for each name, since DISTINCT would visit every row. */
bool values_list_collections(store_job *job)
{
    const char *name = call_text_at(job->request, "after");
    uint64_t limit = call_get_number(&job->request->root, "limit");
    while (job->rows.count < limit &&
           database_run(job->db,
                        "SELECT collection FROM entries WHERE collection > $1"
                        " ORDER BY collection LIMIT 1",
                        SQL_TEXT(name))) {
        name = job_copy(job, database_text(job->db, 0));
        if (!job_add_row(job, &(tw_row){ name, "", .rank = ranking_count(job->db, name) }))
            return false;
    }
    return true;
}
