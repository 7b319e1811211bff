/* Keeps a grid in step with one component of a world. */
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
    ecs_change_log *writes, *loans;
};

/* Like spatial_update, but in the midst of game code, which may still write through pointers. */
void spatial_catch_up(spatial_index *index);

#endif
