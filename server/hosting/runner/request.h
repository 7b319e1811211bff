/* A request to a hosted session, which is answered later on the loop's thread. */
#ifndef SERVER_HOSTING_RUNNER_REQUEST_H
#define SERVER_HOSTING_RUNNER_REQUEST_H

#include <stdbool.h>

struct session_runner;

/* The caller owns it, and keeps it until `done`. */
typedef struct host_request {
    /* Only for a world job: runs on a worker, with the session to itself. A long job does a few
     * milliseconds of work and returns false, to be called again. */
    bool (*run)(void *context, struct session_runner *runner);

    /* Called once. `failure` is NULL on success. */
    void (*done)(void *context, const char *failure);
    void *context;

    /* Optional, for a world job: `run` is stuck, so `done` may never be called. */
    void (*stuck)(void *context);
    struct host_request *next;
} host_request;

/* First in, first out. Zero is empty. */
typedef struct request_queue {
    host_request *first, *last;
} request_queue;

void requests_push(request_queue *queue, host_request *request);
host_request *requests_pop(request_queue *queue); /* NULL if it is empty */

/* Empties the queue, and calls `done` on each request that was in it. */
void requests_finish(request_queue *queue, const char *failure);

#endif
