/* Something that is asked of a session from outside, and answered later on the loop's thread. */
#ifndef SERVER_ROOMS_ERRAND_H
#define SERVER_ROOMS_ERRAND_H

#include <stdbool.h>

struct room;

/* The caller owns it, and keeps it until `done`. */
typedef struct errand {
    /* Only for a visit: has the room to itself, on a worker. A long job does a few milliseconds'
     * worth and returns false, to be called again. */
    bool (*run)(void *context, struct room *item);

    /* Called once. `failure` is NULL if all went well. */
    void (*done)(void *context, const char *failure);
    void *context;
    struct errand *next;
} errand;

/* First come, first served. Zero is empty. */
typedef struct errand_queue {
    errand *first, *last;
} errand_queue;

void errands_push(errand_queue *queue, errand *item);
errand *errands_pop(errand_queue *queue); /* NULL if it is empty */

/* Empties the queue, and calls `done` on each that was in it. */
void errands_finish(errand_queue *queue, const char *failure);

#endif
