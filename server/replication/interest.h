/* Keeps one client's view to the entities that it may see.
 *
 * A view reaches a margin beyond its radius. Nothing unseen can cross that margin unannounced
 * until the viewer's own path, and the roster's creep for each tick, add up to it. Only then is
 * the grid searched again; in between, the work follows the news. */
#ifndef SERVER_REPLICATION_INTEREST_H
#define SERVER_REPLICATION_INTEREST_H

#include "server/replication/roster.h"
#include "server/replication/view.h"

/* An entity that moves less than the margin in this many ticks is no news. */
#define INTEREST_CREEP_TICKS 24

/* Only `player` is set beforehand. */
typedef struct viewer {
    tw_entity player;
    uint64_t teams;
    uint32_t room;
    double centre[3];
    double radius; /* zero before the first tick */
    double slack;  /* what is left of the margin */
} viewer;

/* One worker's, for one client at a time. */
typedef struct interest_scratch {
    ARRAY(uint32_t) handles;
    slot_list candidates;
    ARRAY(spatial_neighbour) neighbours;
    ARRAY(uint8_t) marks; /* by slot; all zero between uses */
} interest_scratch;

typedef struct interest_pass {
    const roster *entities;
    const tw_view *rules; /* its radius is positive */
    viewer *eye;
    view *shown;
    interest_scratch *scratch;
    slot_list *uncaptured; /* gets twice the slot, plus the audience, of each without versions */
    bool out_of_memory;
} interest_pass;

/* Shows, removes and marks as pending whatever this tick calls for. */
void interest_update(interest_pass *pass);

void interest_scratch_free(interest_scratch *scratch);

#endif
