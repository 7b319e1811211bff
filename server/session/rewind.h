/* Lag compensation: keeps the recent past of the entities that have a `rewound` component, and
 * answers for the time that a player was looking at. */
#ifndef SERVER_SESSION_REWIND_H
#define SERVER_SESSION_REWIND_H

#include "server/session/reel.h"
#include "server/session/session.h"

/* The zero value keeps nothing. */
typedef struct past {
    ARRAY(reel) reels; /* the position's first, if there is one and anything is rewound */
    uint64_t oldest_tick;
    double longest; /* that a player's view may lag, in ticks */
} past;

/* Once the session is configured. */
bool rewind_init(session *self, error *problem);
void rewind_free(past *self);

/* After the tick's systems. */
void rewind_record(session *self);

void rewind_cut(session *self, tw_entity entity);

#endif
