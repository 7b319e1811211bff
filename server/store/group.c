#include "server/store/group.h"

#include "common/cli/clock.h"
#include "server/store/database/transaction.h"
#include "server/store/operations/operations.h"

/* A group takes no more calls after either. */
enum { MAX_JOBS = 256, MAX_WORK_US = 20000 };

/* With more savepoints than this in a transaction, PostgreSQL slows down for all its clients. */
enum { MAX_SHARED_JOBS = 64 };

/* Counted from a call's start, so that a queue of calls waits once and not once for each. */
enum { BUSY_WAIT_MS = 2000 };

typedef struct group {
    store_job *jobs;
    uint32_t count;
    fair_queue *charged;
    group_source *source; /* optional */
    void *context;
} group;

static store_job job_for(database *db, service_call *call)
{
    return (store_job){ call, &call->request, operations_find(&call->request), .db = db };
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

static bool take_job(group *self, database *db, uint64_t deadline_us)
{
    bool has_room = self->source && db->access != DATABASE_READ && database_ok(db) &&
                    self->count < (db->is_shared ? MAX_SHARED_JOBS : MAX_JOBS) &&
                    clock_now_us() < deadline_us;
    service_call *call = has_room ? self->source(self->context) : NULL;
    if (call)
        self->jobs[self->count++] = job_for(db, call);
    return call;
}

static void run_jobs(database *db, void *context)
{
    group *self = context;
    uint64_t deadline_us = clock_now_us() + MAX_WORK_US;
    for (uint32_t i = 0; i < self->count || take_job(self, db, deadline_us); i++) {
        uint64_t start_us = clock_now_us();
        run_job(&self->jobs[i]);
        fair_queue_charge(self->charged, self->jobs[i].call, clock_now_us() - start_us);
    }
}

static void transact(group *self)
{
    const store_job *first = self->jobs;
    uint64_t age_ms = (clock_now_us() - first->call->started_us) / 1000;
    transaction_run(first->db, first->operation->writes ? DATABASE_WRITE : DATABASE_READ,
                    age_ms < BUSY_WAIT_MS ? (uint32_t)(BUSY_WAIT_MS - age_ms) : 0, run_jobs, self);
}

static void finish(store_job *job)
{
    if (!database_ok(job->db))
        job_fail(job, "the store failed: %s", job->db->problem.text);
    job_finish(job,
               job->db->is_in_doubt && job->operation->writes ? TW_OUTCOME_UNKNOWN : TW_FAILED);
}

void group_run(database *db, service_call *first, fair_queue *charged, group_source *source,
               void *context)
{
    store_job jobs[MAX_JOBS];
    jobs[0] = job_for(db, first);
    group all = { jobs, 1, charged, source, context };
    transact(&all);

    /* One call must not fail the others: on a full disk, a read or a smaller write still works. */
    bool tries_each = !database_ok(db) && !db->is_in_doubt && all.count > 1;
    for (uint32_t i = 0; i < all.count; i++) {
        if (tries_each)
            transact(&(group){ &jobs[i], .count = 1, charged });
        finish(&jobs[i]);
    }
}
