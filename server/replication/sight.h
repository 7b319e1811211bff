/* Decides whether one client sees one entity. */
#ifndef SERVER_REPLICATION_SIGHT_H
#define SERVER_REPLICATION_SIGHT_H

#include "server/replication/interest.h"

static inline double sight_margin(const interest_pass *pass)
{
    return pass->entities->creep * INTEREST_CREEP_TICKS;
}

static inline double sight_entering_radius(const interest_pass *pass)
{
    return pass->eye->radius + sight_margin(pass);
}

/* Further than the way in, so that an entity on the edge does not flicker. */
static inline double sight_leaving_radius(const interest_pass *pass)
{
    return pass->eye->radius + 1.5 * sight_margin(pass);
}

static inline bool sight_is_within(const interest_pass *pass, const double position[3],
                                   double radius)
{
    return roster_distance_squared(position, pass->eye->centre) <= radius * radius;
}

static inline bool sight_is_shown(const interest_pass *pass, uint32_t number)
{
    return view_find_shown(pass->shown, number) != VIEW_NO_HANDLE;
}

/* Shows the slot's entity or takes it out of the view, as its rules and its place call for. The
 * entity is zero if the slot has none. */
void sight_consider(interest_pass *pass, uint32_t number, tw_entity entity);

#endif
