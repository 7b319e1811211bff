#include "server/store/operations/routing.h"

#include "server/calls/routing_call.h"
#include "server/store/operations/owners.h"
#include "server/store/operations/saves.h"

#include <sodium.h>

enum { BYTES_PER_NOTICE = (DATABASE_MAX_NOTICE - 64) / 4 * 3 };

static tw_row locate(database *db, const char *session)
{
    bool has_row =
        database_run(db, "SELECT daemon, run FROM owners WHERE session = $1", SQL_TEXT(session));
    tw_row row = { "", "", (uint64_t)database_integer(db, 0), .score = PRESENCE_NONE };
    if (database_integer(db, 1))
        row.score = PRESENCE_RUNNING;
    else if (saves_exist(db, session))
        row.score = has_row ? PRESENCE_MOVING : PRESENCE_DORMANT;
    return row;
}

bool routing_locate(store_job *job)
{
    tw_row row = locate(job->db, call_text_at(job->request, "session"));
    return job_add_row(job, &row);
}

bool routing_place(store_job *job)
{
    const msgpack_object *keys = &job->request->root;
    const char *session = call_text_at(job->request, "session");
    uint64_t candidate = call_get_number(keys, "candidate");
    tw_row row = locate(job->db, session);
    if (control_get_flag(keys, "only_new") && (row.version || row.score != PRESENCE_NONE))
        return job_conflict(job, "the name is taken");
    if (!row.version && candidate &&
        (row.score != PRESENCE_NONE || control_get_flag(keys, "may_create")))
        row.version = owners_assign(job->db, session, candidate);
    return job_add_row(job, &row);
}

static void send_batch(database *db, uint64_t to, const msgpack_object_bin *bytes)
{
    for (uint32_t at = 0; at < bytes->size; at += BYTES_PER_NOTICE) {
        char text[DATABASE_MAX_NOTICE];
        size_t head = (size_t)snprintf(text, sizeof text, "%u %u ", at, bytes->size);
        uint32_t size = bytes->size - at < BYTES_PER_NOTICE ? bytes->size - at : BYTES_PER_NOTICE;
        sodium_bin2base64(text + head, sizeof text - head, (const uint8_t *)bytes->ptr + at, size,
                          sodium_base64_VARIANT_ORIGINAL);
        database_notify(db, to, NOTICE_REMOTE_CALLS, text);
    }
}

bool routing_send(store_job *job)
{
    msgpack_object_array batches = call_get_array(&job->request->root, "batches");
    for (uint32_t i = 0; i < batches.size; i++) {
        const msgpack_object *bytes = control_find(&batches.ptr[i], "bytes", MSGPACK_OBJECT_BIN);
        if (bytes)
            send_batch(job->db, call_get_number(&batches.ptr[i], "to"), &bytes->via.bin);
    }
    return true;
}
