/* Something that is asked of a session from outside, and answered later on the loop's thread. */
#ifndef SERVER_HOSTING_REQUEST_H
#define SERVER_HOSTING_REQUEST_H

#include <stdbool.h>

struct session_host;

/* The caller owns it, and keeps it until `done`. */
typedef struct host_request {
    /* Only for a visit: has the room to itself, on a worker. A long job does a few milliseconds'
     * worth and returns false, to be called again. */
    bool (*run)(void *context, struct session_host *item);

    /* Called once. `failure` is NULL if all went well. */
    void (*done)(void *context, const char *failure);
    void *context;
    struct host_request *next;
} host_request;

/* First come, first served. Zero is empty. */
typedef struct errand_queue {
    host_request *first, *last;
} errand_queue;

void errands_push(errand_queue *queue, host_request *item);
host_request *errands_pop(errand_queue *queue); /* NULL if it is empty */

/* Empties the queue, and calls `done` on each that was in it. */
void errands_finish(errand_queue *queue, const char *failure);

#endif
