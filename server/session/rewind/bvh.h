/* A bounding volume hierarchy: finds the boxes that are near a line segment. It is built lazily. A
 * node is split when a search first reaches it, so one search costs about as much as a scan, and
 * many cost little more than what they find. */
#ifndef SERVER_SESSION_REWIND_BVH_H
#define SERVER_SESSION_REWIND_BVH_H

#include "common/base/array.h"

typedef struct bvh_box {
    float low[3], high[3];
} bvh_box;

typedef struct bvh_item {
    bvh_box box;
    uint32_t id;
} bvh_item;

typedef struct bvh_node {
    bvh_box box;
    uint32_t first, count; /* in `items` */
    uint32_t children;     /* the first of two nodes, or zero until it is split */
} bvh_node;

/* The zero value is empty. */
typedef struct bvh {
    ARRAY(bvh_item) items;
    ARRAY(bvh_node) nodes;
} bvh;

/* The points within `radius` of the segment from `from` to `from + span`. */
typedef struct bvh_capsule {
    double from[3], span[3], radius;
} bvh_capsule;

typedef void bvh_visitor(void *context, uint32_t id);

void bvh_free(bvh *self);

/* Empties it, and reserves space for `count` items. False when memory runs out. */
bool bvh_reset(bvh *self, uint32_t count);

/* Adds the box around two finite points. Call only between a reset and the first search. */
void bvh_add(bvh *self, uint32_t id, const double a[3], const double b[3]);

/* Visits once each item whose box touches the capsule, and some that are only close to it. */
void bvh_search(bvh *self, const bvh_capsule *capsule, bvh_visitor *visit, void *context);

#endif
