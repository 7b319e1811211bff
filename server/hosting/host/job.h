/* The jobs that a worker does on a runner. */
#ifndef SERVER_HOSTING_HOST_JOB_H
#define SERVER_HOSTING_HOST_JOB_H

#include "server/hosting/runner/runner.h"

/* A world as bytes, on its way to the disk. */
typedef struct captured_world {
    save_bytes bytes;
    uint64_t tick;
    journal_capture journal;
    bool failed;
    error problem;
} captured_world;

typedef enum job_kind { JOB_CREATE, JOB_TICK, JOB_CAPTURE, JOB_WORLD, JOB_DESTROY } job_kind;

typedef struct runner_job {
    job_kind kind;
    captured_world *capture; /* for JOB_CAPTURE */
    host_request *request;   /* for JOB_WORLD */
    bool complete; /* the result: CREATE or TICK succeeded, or WORLD needs no more calls */
    uint64_t duration_ns;
} runner_job;

void runner_run(session_runner *self, runner_job *job);

#endif
