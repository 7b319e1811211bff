/* Keeps a grid up to date with one component of a world. */
#ifndef SERVER_SPATIAL_INDEX_H
#define SERVER_SPATIAL_INDEX_H

#include "server/ecs/host.h"
#include "server/spatial/grid.h"
#include "server/spatial/host.h"

struct spatial_index {
    grid points;
    tw_world *world;
    const tw_component *component;
    struct {
        uint32_t offset;
        bool is_double;
    } axes[3];
    ecs_change_log *writes, *borrowed;
    bool may_be_stale; /* the game may have written through a pointer since the last read */
    bool must_repeat;  /* see spatial_set_repeatable */
};

/* Like spatial_update, but for use during game code, which may still write through pointers. */
void spatial_catch_up(spatial_index *index);

#endif
