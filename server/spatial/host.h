/* The spatial index as the host uses it. Between updates any number of threads may read it. */
#ifndef SERVER_SPATIAL_HOST_H
#define SERVER_SPATIAL_HOST_H

#include <tickwire/spatial.h>

typedef struct spatial_index spatial_index;

typedef struct spatial_neighbour {
    tw_entity entity;
    double distance_squared;
} spatial_neighbour;

/* The world's index, which the world owns, or NULL if none is attached. */
spatial_index *spatial_of(const tw_world *world);

const tw_component *spatial_component(const spatial_index *index);
uint32_t spatial_dimensions(const spatial_index *index);

/* The coordinates in a value of the component. False unless they are finite. */
bool spatial_read(const spatial_index *index, const void *value, double position[3]);

/* Raises an error unless the search's options suit its shape. */
bool spatial_check_shape(tw_world *world, const tw_search *given);

/* Applies what was written since the last update. Searches see the positions as of that update,
 * except that an entity is removed immediately when it loses its position. */
void spatial_update(spatial_index *index);

/* Fills `found`, up to `capacity`, and returns how many are within `radius` in all. Entries past
 * that count may be overwritten. */
uint32_t spatial_within(const spatial_index *index, const double centre[3], double radius,
                        spatial_neighbour *found, uint32_t capacity);

/* Call it between all steps, for as long as a replay must get the same hits. Every search then
 * gives the nearest first, so nothing of the grid's layout or history reaches the game. */
void spatial_set_repeatable(spatial_index *index, bool must_repeat);

#endif
