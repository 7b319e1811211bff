/* A call that the store's thread is running, as its operation sees it.
 *
 * An operation reads `request`, runs statements on `db`, and adds to the reply. If it returns false
 * or a statement fails, all that it wrote is undone. It may then be run again, with an empty reply,
 * so it must have no other effect. The reply is sent once the transaction is on the disk. */
#ifndef SERVER_STORE_OPERATIONS_JOB_H
#define SERVER_STORE_OPERATIONS_JOB_H

#include "server/services/service.h"
#include "server/store/database/database.h"

enum { STORE_MAX_NAME = 255, STORE_MAX_VALUE = 1 << 20, STORE_MAX_REPLY = 8 << 20 };

static inline size_t store_row_bytes(const tw_row *row)
{
    return sizeof *row + strlen(row->key) + strlen(row->value);
}

typedef struct store_job store_job;

typedef struct store_operation {
    const char *name;
    bool (*run)(store_job *job);
    bool writes;
} store_operation;

struct store_job {
    service_call *call;
    control_message *request; /* the call's */
    const store_operation *operation;
    database *db;

    /* The reply. */
    const char *body; /* optional; see job_copy */
    ARRAY(const tw_row *) rows;
    size_t row_bytes;
    bool failed, conflict;
    error problem;
};

/* A copy that lasts as long as the call. If memory runs out it is "", and the job will fail. */
const char *job_copy(store_job *self, const char *text);

/* Copies the row. False if the reply has grown too large, and then the job has failed. */
bool job_add_row(store_job *self, const tw_row *row);

/* Each fails the job, drops its rows, and returns false. Rows that are added later are sent. */
bool job_fail(store_job *self, const char *format, ...) PRINTF_LIKE(2);
bool job_conflict(store_job *self, const char *format, ...) PRINTF_LIKE(2);

/* Each fails the job unless the text is within its limit, and is UTF-8 that is not empty, or JSON.
 * `what` is the subject of the message, such as "a key". */
bool job_check_name(store_job *self, const char *what, const char *text);
bool job_check_json(store_job *self, const char *what, const char *text);

/* For the store's thread: empties the reply; sends it, and frees the job's memory. */
void job_reset(store_job *self);
void job_finish(store_job *self, enum tw_outcome if_failed);

#endif
