/* The one queue through which the daemon reads and writes the rows of characters. Its requests take
 * effect in the order of their submission, even across failures and retries. So a claim can never
 * overtake the write of the session that the character has just left.
 *
 * One call to the store is under way at a time, and takes all that has gathered meanwhile. */
#ifndef SERVER_HOSTING_HOST_CHARACTER_QUEUE_H
#define SERVER_HOSTING_HOST_CHARACTER_QUEUE_H

#include "server/calls/character_call.h"
#include "server/services/services.h"

/* What becomes of a request when the store fails. */
typedef enum retry_policy { RETRY_NEVER, RETRY_IF_IN_DOUBT, RETRY_ALWAYS } retry_policy;

typedef struct character_result {
    const char *failure;       /* NULL if the store has run the request */
    const tw_row *const *rows; /* then one for each step: see character_row_from_reply */
    bool was_in_doubt;         /* an earlier attempt may have had its effect */
} character_result;

/* One transaction. */
typedef struct character_request {
    const char *session; /* for which it is made */
    const character_step *steps;
    uint32_t count;
    retry_policy retry;

    /* Called once, and never from character_queue_submit. It may submit more. Optional. */
    void (*done)(void *context, const character_result *result);
    void *context;
} character_request;

typedef struct character_queue {
    services *services; /* NULL once closed */
    service_caller caller;
    struct queued_request *first, *last;
    uint32_t sent;     /* how many are in the call under way */
    uint64_t retry_us; /* after a failure, nothing is sent before this */
    uint32_t guest_days;
    control_writer writer;
} character_queue;

void character_queue_init(character_queue *self, services *all);

/* Fails every request that remains, and all later ones. */
void character_queue_close(character_queue *self);

/* Copies the request. False if the queue is closed or memory runs out. */
bool character_queue_submit(character_queue *self, const character_request *request);

/* Sends what a failure has held up, if it is time. Call it often while there is a `first`. */
void character_queue_poll(character_queue *self);

/* Whether the store still lacks a write that must not be lost, made for this session. */
bool character_queue_is_behind(const character_queue *self, const char *session);

#endif
