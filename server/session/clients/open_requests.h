/* The requests that a session's clients have made. They are numbered in order and all wait for the
 * same time, so one queue serves to find them and to expire them. */
#ifndef SERVER_SESSION_CLIENTS_OPEN_REQUESTS_H
#define SERVER_SESSION_CLIENTS_OPEN_REQUESTS_H

#include "common/base/array.h"

#include <tickwire/schema.h>

typedef struct open_request {
    tw_entity player;      /* zero once it has ended */
    uint64_t login, epoch; /* of the player's slot; when either changes, nobody waits any more */
    double began_s;        /* on the queue's clock */
    uint32_t number;       /* the client's */
} open_request;

/* Set `first_id` before the first request. The rest starts as zero. */
typedef struct open_requests {
    ARRAY(open_request) all;
    uint32_t oldest;   /* all before this index have ended */
    uint64_t first_id; /* the game's number for all[0] */
    double now_s;      /* game time, which a reload to another tick rate does not bend */
} open_requests;

/* Returns its id, or zero when memory runs out. */
uint64_t open_requests_add(open_requests *self, open_request added);

/* Each is NULL unless there is such a request that has not ended. It lasts until the next call. */
open_request *open_requests_find(const open_requests *self, uint64_t id);
open_request *open_requests_oldest(open_requests *self);

#endif
