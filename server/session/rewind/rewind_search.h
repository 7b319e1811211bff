/* Searches the recorded positions of the rewound entities. */
#ifndef SERVER_SESSION_REWIND_REWIND_SEARCH_H
#define SERVER_SESSION_REWIND_REWIND_SEARCH_H

#include "server/session/rewind/bvh.h"
#include "server/session/rewind/rewind_buffer.h"

#include <tickwire/spatial.h>

/* The paths that the entities took between two ticks. */
typedef struct rewind_index {
    bvh paths;
    uint64_t from, to; /* both zero until it is built */
} rewind_index;

/* The zero value is ready. A frame gets an index only when it is searched. */
typedef struct rewind_searcher {
    ARRAY(rewind_index) indexes; /* by `to`, wrapped as the frames are */
    ARRAY(tw_hit) hits;          /* of the last search, nearest first */
} rewind_searcher;

void rewind_searcher_free(rewind_searcher *self);

/* Fills `hits`, for a valid TW_RADIUS or TW_RAY. False when memory runs out. */
bool rewind_search(rewind_searcher *self, tw_world *world, const rewind_buffer *positions,
                   rewind_time time, const tw_search *given);

#endif
