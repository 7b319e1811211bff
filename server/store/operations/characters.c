#include "server/store/operations/characters.h"

#include "server/calls/character_call.h"
#include "server/calls/fleet_call.h"
#include "server/store/operations/guests.h"
#include "server/store/operations/owners.h"

#include <inttypes.h>

static character_row find_row(store_job *job, const char *id)
{
    character_row row = { .holder = "", .data = "" };
    if (database_run(job->db, "SELECT version, holder FROM characters WHERE id = $1",
                     SQL_TEXT(id))) {
        row.version = (uint64_t)database_integer(job->db, 0);
        row.holder = job_copy(job, database_text(job->db, 1));
    }
    return row;
}

static bool meets_condition(store_job *job, const character_step *step)
{
    if (step->action <= CHARACTER_GET)
        return true;
    character_row row = find_row(job, step->id);
    if (step->action != CHARACTER_CLAIM)
        return row.version == step->if_version;
    return !*row.holder ||
           (row.version == step->if_version && !owners_is_elsewhere(job->db, row.holder));
}

static void ask_holder(database *db, const char *id, character_row *row)
{
    row->is_elsewhere = owners_is_elsewhere(db, row->holder);
    uint64_t daemon = row->is_elsewhere ? owners_find(db, row->holder) : 0;
    char text[DATABASE_MAX_NOTICE];
    snprintf(text, sizeof text, "%" PRIu64 " %s", row->version, id);
    if (daemon)
        database_notify(db, daemon, NOTICE_RELEASE_CHARACTER, text);
}

static void change_row(store_job *job, const character_step *step, character_row *row)
{
    database *db = job->db;
    row->was_changed = true;
    if (step->action != CHARACTER_SET_DATA && step->action != CHARACTER_KEEP) {
        row->version++;
        row->holder = step->holder;
        database_run(db,
                     "INSERT INTO characters (id, version, holder, data) VALUES ($1, $2, $3, '')"
                     " ON CONFLICT (id) DO UPDATE SET version = $2, holder = $3",
                     SQL_TEXT(step->id), SQL_INTEGER(row->version), SQL_TEXT(row->holder));
    }
    if (*step->data)
        database_run(db, "UPDATE characters SET data = $2 WHERE id = $1 AND data <> $2",
                     SQL_TEXT(step->id), SQL_TEXT(step->data));
    guests_note(job, step->id,
                step->action == CHARACTER_KEEP ? GUEST_KEPT
                : *row->holder                 ? GUEST_PLAYING
                                               : GUEST_GONE);
}

static bool run_step(store_job *job, const character_step *step, bool may_change)
{
    character_row row = find_row(job, step->id);
    if (!row.version && (step->action == CHARACTER_CHECK || step->action == CHARACTER_CLAIM))
        row.version = guests_version_without_row(job->db, step->id);
    if (may_change && step->action > CHARACTER_GET)
        change_row(job, step, &row);
    else if (step->action == CHARACTER_CLAIM)
        ask_holder(job->db, step->id, &row);
    if ((step->action == CHARACTER_GET || (step->action == CHARACTER_CLAIM && may_change)) &&
        database_run(job->db, "SELECT data FROM characters WHERE id = $1", SQL_TEXT(step->id)))
        row.data = database_text(job->db, 0);
    tw_row added = character_row_to_reply(&row);
    return job_add_row(job, &added);
}

static bool run_transaction(store_job *job, const msgpack_object_array *list)
{
    character_step *steps = call_allocate(job->request, (list->size + 1) * sizeof *steps);
    if (!steps)
        return false;
    bool may_change = true;
    for (uint32_t i = 0; i < list->size; i++) {
        steps[i] = character_step_get(job->request, &list->ptr[i]);
        may_change = may_change && meets_condition(job, &steps[i]);
    }
    for (uint32_t i = 0; i < list->size; i++)
        if (!run_step(job, &steps[i], may_change))
            return false;
    return true;
}

bool characters_run_transactions(store_job *job)
{
    const msgpack_object *all =
        control_find(&job->request->root, "transactions", MSGPACK_OBJECT_ARRAY);
    for (uint32_t i = 0; all && i < all->via.array.size && job->row_bytes < STORE_MAX_REPLY / 2;
         i++) {
        const msgpack_object *steps = &all->via.array.ptr[i];
        if (steps->type != MSGPACK_OBJECT_ARRAY)
            return job_fail(job, "a transaction is an array of steps");
        if (!run_transaction(job, &steps->via.array))
            return false;
    }
    return true;
}
