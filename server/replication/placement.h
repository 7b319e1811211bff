/* Turns the news of single entities into lists that each view can check cheaply: who may have come
 * near, and who may now be seen from afar. A family is placed by its anchor, the topmost ancestor
 * that has a position, and always gets its news together. */
#ifndef SERVER_REPLICATION_PLACEMENT_H
#define SERVER_REPLICATION_PLACEMENT_H

#include "server/replication/roster.h"

/* Fills the roster's lists of the tick from its news, and adds to `unbounded`. */
void placement_announce(roster *self);

/* Takes out of `unbounded` what no longer belongs there. */
void placement_tidy(roster *self);

/* The anchor's slot, which may be the entity's own, or zero if none of them has a position. */
uint32_t placement_anchor(const roster *self, tw_entity entity);

/* Arrivals are chained by strips of the world, a cell wide, so that a view looks only at those that
 * it overlaps. This numbers the strips; those ROSTER_STRIPS apart share a chain. */
uint32_t placement_strip(const roster *self, double x);

#endif
