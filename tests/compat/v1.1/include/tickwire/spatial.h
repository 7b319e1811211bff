/* Finds entities by where they are, in two or three dimensions, in a world without bounds.
 *
 * The index belongs to its world, tracks every write of the position automatically, and obeys the
 * world's rules for threads and errors. An entity with a NaN or infinite coordinate is not in it.
 */
#ifndef TICKWIRE_SPATIAL_H
#define TICKWIRE_SPATIAL_H

#include <tickwire/ecs.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Gives the world its index, once. The coordinates are the first two fields of `position`. If the
 * third field is a float or double and not an angle, it is a coordinate too, and must be named x, y
 * or z. Half the usual search radius is a good `cell_size`. */
TW_API bool tw_spatial_attach(tw_world *world, const tw_component *position, double cell_size);

typedef struct tw_hit {
    tw_entity entity;
    double distance; /* from `at`; for a ray, along it */
} tw_hit;

enum tw_shape {
    /* These return how many there are, even past `capacity`, in no particular order. */
    TW_RADIUS, /* within `radius` of `at` */
    TW_BOX,    /* between the corners `at` and `to`, edges included */
    TW_CELL,   /* in the cell that holds `at` */
    /* These return the nearest, in order, and no more than `capacity`. */
    TW_NEAREST, /* to `at`; within `radius` unless that is zero */
    TW_RAY      /* within `radius` of the line from `at` to `to` */
};

typedef struct tw_search {
    double at[3]; /* in two dimensions the third is ignored */
    double to[3];
    double radius;
    const tw_component *with;    /* only entities that have this */
    const tw_component *without; /* only entities that lack this */
    tw_entity except;            /* never this one */
    uint32_t shape;              /* enum tw_shape */
    uint32_t reserved;           /* zero */
} tw_search;

/* tw_spatial_search(world, hits, 16, .at = { x, y }, .radius = 5, .with = &Enemy_component) */
#define tw_spatial_search(world, hits, capacity, ...)                                          \
    tw_spatial_search_sized(world, TW_VALUE_(tw_search, __VA_ARGS__), sizeof(tw_search), hits, \
                            capacity)

/* Fills the caller's `hits`, up to `capacity`. A system sees what it wrote through tw_write once
 * that chunk is done; a parallel system sees the positions from before it began. */
TW_API uint32_t tw_spatial_search_sized(tw_world *world, const tw_search *given, size_t given_size,
                                        tw_hit *hits, uint32_t capacity);

#ifdef __cplusplus
}
#endif

#endif
