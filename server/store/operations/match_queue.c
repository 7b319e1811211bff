#include "server/store/operations/match_queue.h"

#include "server/calls/directory_call.h"
#include "server/directory/matcher.h"
#include "server/services/private_name.h"

#include <math.h>

#define NO_PARTY UINT32_MAX

/* An entry that has no result yet. */
typedef struct queued {
    int64_t daemon;
    match_entry entry;
    uint32_t party; /* its index among those of its pool, if the party is complete */
} queued;

typedef ARRAY(queued) queued_list;

#define QUEUED_COLUMNS                                                                      \
    "daemon, id, pool, players, min_players, seats, party, party_size, skill, skill_range," \
    " since_ms, deadline_ms"

static void apply_changes(store_job *job, sql_value daemon)
{
    msgpack_object_array added = call_get_array(&job->request->root, "added"),
                         removed = call_get_array(&job->request->root, "removed");
    for (uint32_t i = 0; i < added.size; i++) {
        match_entry each = match_entry_get(job->request, &added.ptr[i]);
        database_run(job->db,
                     "INSERT INTO match_queue (" QUEUED_COLUMNS ")"
                     " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)"
                     " ON CONFLICT (daemon, id) DO NOTHING",
                     daemon, SQL_INTEGER(each.id), SQL_TEXT(each.pool), SQL_INTEGER(each.players),
                     SQL_INTEGER(each.min_players), SQL_INTEGER(each.seats), SQL_TEXT(each.party),
                     SQL_INTEGER(each.party_size), SQL_INTEGER(each.skill),
                     SQL_INTEGER(each.skill_range), SQL_INTEGER(each.since_ms),
                     SQL_INTEGER(each.deadline_ms));
    }
    for (uint32_t i = 0; i < removed.size; i++)
        database_run(job->db, "DELETE FROM match_queue WHERE daemon = $1 AND id = $2", daemon,
                     SQL_INTEGER(removed.ptr[i].via.u64));
}

static queued read_row(store_job *job)
{
    database *db = job->db;
    return (queued){ database_integer(db, 0),
                     { .id = (uint64_t)database_integer(db, 1),
                       .pool = job_copy(job, database_text(db, 2)),
                       .players = (uint64_t)database_integer(db, 3),
                       .min_players = (uint64_t)database_integer(db, 4),
                       .seats = (uint64_t)database_integer(db, 5),
                       .party = job_copy(job, database_text(db, 6)),
                       .party_size = (uint64_t)database_integer(db, 7),
                       .skill = database_integer(db, 8),
                       .skill_range = database_integer(db, 9),
                       .since_ms = database_integer(db, 10),
                       .deadline_ms = database_integer(db, 11) },
                     NO_PARTY };
}

/* Those of the pools in which this daemon has an entry. The members of a party are adjacent. */
static bool read_queue(store_job *job, sql_value daemon, queued_list *all)
{
    for (bool has_row = database_run(
             job->db,
             "SELECT " QUEUED_COLUMNS " FROM match_queue WHERE session IS NULL AND pool"
             " IN (SELECT pool FROM match_queue WHERE daemon = $1 AND session IS NULL)"
             " ORDER BY pool, party, party_size, since_ms, daemon, id",
             daemon);
         has_row; has_row = database_next(job->db))
        if (!array_push(all, read_row(job)))
            return false;
    return !job->request->out_of_memory;
}

/* Adds up the party that begins with `members`, and returns how many entries it has. */
static uint32_t read_party(const queued *members, uint32_t available, match_party *party)
{
    const match_entry *first = &members->entry;
    *party = (match_party){ .skill_range = INFINITY, first->since_ms, first->deadline_ms };
    uint32_t count = 0;
    for (; count < available && party->size < first->party_size; count++) {
        const match_entry *each = &members[count].entry;
        if (each->party_size != first->party_size || strcmp(each->party, first->party) != 0)
            break;
        party->size += (uint32_t)each->seats;
        party->skill += (double)each->skill * (double)each->seats / (double)each->party_size;
        party->skill_range = fmin(party->skill_range, (double)each->skill_range);
        if (each->deadline_ms < party->deadline_ms)
            party->deadline_ms = each->deadline_ms;
    }
    party->skill = round(party->skill); /* or equal skills could differ by a rounding error */
    return count;
}

static uint32_t read_parties(queued *pool, uint32_t count, match_party *parties)
{
    uint32_t complete = 0;
    for (uint32_t at = 0, members; at < count; at += members) {
        members = read_party(&pool[at], count - at, &parties[complete]);
        if (parties[complete].size != pool[at].entry.party_size)
            continue;
        for (uint32_t i = 0; i < members; i++)
            pool[at + i].party = complete;
        complete++;
    }
    return complete;
}

static void set_result(store_job *job, const queued *row, const char *session)
{
    database_run(job->db, "UPDATE match_queue SET session = $3 WHERE daemon = $1 AND id = $2",
                 SQL_INTEGER(row->daemon), SQL_INTEGER(row->entry.id), SQL_TEXT(session));
}

static void set_results(store_job *job, const queued *pool, uint32_t count,
                        const match_party *parties, const char **names, int64_t now_ms)
{
    for (const queued *row = pool; row < pool + count; row++) {
        uint32_t match = row->party == NO_PARTY ? 0 : parties[row->party].match;
        if (match && !names[match])
            names[match] = job_copy(job, private_name_make().text);
        if (match || now_ms >= row->entry.deadline_ms)
            set_result(job, row, match ? names[match] : "");
    }
}

static bool match_pool(store_job *job, queued *pool, uint32_t count)
{
    match_rules rules = { (uint32_t)pool->entry.players, (uint32_t)pool->entry.min_players,
                          call_get_integer(&job->request->root, "now_ms") };
    match_party *parties = calloc(count, sizeof *parties);
    const char **names = calloc((size_t)count + 1, sizeof *names); /* by match */
    bool has_run =
        parties && names && matcher_run(parties, read_parties(pool, count, parties), &rules);
    if (has_run)
        set_results(job, pool, count, parties, names, rules.now_ms);
    free(parties);
    free(names);
    return has_run;
}

static bool match_pools(store_job *job, const queued_list *all)
{
    for (uint32_t start = 0, end = 0; start < all->count; start = end) {
        const char *pool = all->items[end++].entry.pool;
        while (end < all->count && strcmp(all->items[end].entry.pool, pool) == 0)
            end++;
        if (!match_pool(job, &all->items[start], end - start))
            return false;
    }
    return true;
}

static bool add_results(store_job *job, sql_value daemon)
{
    for (bool has_row = database_run(job->db,
                                     "SELECT id, session FROM match_queue WHERE daemon = $1"
                                     " AND session IS NOT NULL ORDER BY id",
                                     daemon);
         has_row; has_row = database_next(job->db)) {
        uint64_t id = (uint64_t)database_integer(job->db, 0);
        if (!job_add_row(job, &(tw_row){ database_text(job->db, 1), "", .version = id }))
            return false;
    }
    return true;
}

bool match_queue_run_round(store_job *job)
{
    sql_value daemon = SQL_INTEGER(call_get_number(&job->request->root, "daemon"));
    if (!job->db->daemon) /* they are of an earlier run */
        database_run(job->db, "DELETE FROM match_queue WHERE daemon < $1 OR daemon > $1", daemon);
    apply_changes(job, daemon);
    queued_list all = { 0 };
    bool has_run = read_queue(job, daemon, &all) && match_pools(job, &all);
    array_free(&all);
    return has_run ? add_results(job, daemon) : job_fail(job, "out of memory");
}
