/* Lag compensation: keeps the recent values of the entities that have a `rewound` component, and
 * answers for the time that a player was looking at. */
#ifndef SERVER_SESSION_REWIND_LAG_COMPENSATION_H
#define SERVER_SESSION_REWIND_LAG_COMPENSATION_H

#include "server/session/rewind/rewind_search.h"
#include "server/session/session.h"

/* The zero value keeps nothing. */
typedef struct rewind_history {
    ARRAY(rewind_buffer) buffers; /* the position's first, if anything is rewound */
    rewind_searcher searcher;
    uint64_t oldest_tick;
    double max_lag_ticks; /* the most that a player's view may lag */
} rewind_history;

/* Once the session is configured. */
bool rewind_init(session *self, error *problem);
void rewind_free(rewind_history *self);

/* After the tick's systems. */
void rewind_record(session *self);

void rewind_cut(session *self, tw_entity entity);

#endif
