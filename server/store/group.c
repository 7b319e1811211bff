#include "server/store/group.h"

#include "common/cli/clock.h"
#include "server/store/operations.h"

/* A group takes no more calls after either. */
enum { MAX_JOBS = 256, MAX_WORK_US = 20000 };

/* Counted from a call's start, so that a queue of calls waits once and not once for each. */
enum { BUSY_WAIT_MS = 2000 };

static store_job job_for(database *db, service_call *call)
{
    return (store_job){ call, &call->request, operations_find(&call->request), .db = db };
}

static bool begin(const store_job *job)
{
    uint64_t age_ms = (clock_now_us() - job->call->started_us) / 1000;
    return database_begin(job->db, job->operation->writes,
                          age_ms < BUSY_WAIT_MS ? (uint32_t)(BUSY_WAIT_MS - age_ms) : 0);
}

static void run_job(store_job *job)
{
    job_reset(job);
    database_run(job->db, "SAVEPOINT job");
    bool succeeded = database_ok(job->db) && job->operation->run(job);
    if (job->request->out_of_memory)
        succeeded = job_fail(job, "out of memory");
    if (!succeeded)
        database_run(job->db, "ROLLBACK TO job");
    database_run(job->db, "RELEASE job");
}

typedef enum ending { COMMITTED, ROLLED_BACK, IN_DOUBT } ending;

static ending end_transaction(database *db)
{
    bool tries = database_ok(db);
    if (database_commit(db))
        return COMMITTED;
    return tries && db->status == DATABASE_FAILED ? IN_DOUBT : ROLLED_BACK;
}

static void finish(store_job *job, ending end)
{
    if (end != COMMITTED)
        job_fail(job, "the store failed: %s", job->db->problem.text);
    job_finish(job, end == IN_DOUBT && job->operation->writes ? TW_OUTCOME_UNKNOWN : TW_FAILED);
}

static void run_alone(store_job *job)
{
    begin(job);
    run_job(job);
    finish(job, end_transaction(job->db));
}

void group_run(database *db, service_call *first, group_source *source, void *context)
{
    store_job jobs[MAX_JOBS];
    uint32_t count = 1;
    jobs[0] = job_for(db, first);
    begin(&jobs[0]);
    uint64_t deadline_us = clock_now_us() + MAX_WORK_US;
    run_job(&jobs[0]);
    for (service_call *call; jobs[0].operation->writes && database_ok(db) && count < MAX_JOBS &&
                             clock_now_us() < deadline_us && (call = source(context));) {
        jobs[count] = job_for(db, call);
        run_job(&jobs[count++]);
    }

    /* One call must not fail the others: on a full disk, a read or a smaller write still works. */
    ending end = end_transaction(db);
    for (uint32_t i = 0; i < count; i++)
        if (end == ROLLED_BACK && count > 1)
            run_alone(&jobs[i]);
        else
            finish(&jobs[i], end);
}
