/* A scene at one tick as plain data: either the server's truth or one client's mirror of it. */
#ifndef TOOLS_BENCH_REPLICATION_FRAME_H
#define TOOLS_BENCH_REPLICATION_FRAME_H

#include "common/base/array.h"
#include "tools/bench/scenes/scene.h"

#include <tickwire/client.h>
#include <tickwire/ecs.h>

typedef enum part {
    PART_POSITION,
    PART_KIND,
    PART_HEADING,
    PART_HEALTH,
    PART_PLACE,
    PART_FINE_PLACE,
    PART_AIM,
    PART_ROTATION,
    PARTS
} part;

typedef struct entity_state {
    tw_entity entity;
    Position position;
    Heading heading;
    Kind kind;
    Health health;
    uint8_t parts; /* a bit for each that it has; the others are zero */
    bool changed;  /* in the truth, since the tick before; in a mirror, by the last poll */
    Place place;   /* or its FinePlace */
    Aim aim;
    Rotation rotation;
} entity_state;

static inline bool entity_state_has(const entity_state *self, part which)
{
    return self->parts >> which & 1;
}

static inline double entity_state_place_precision(const entity_state *self)
{
    return entity_state_has(self, PART_FINE_PLACE) ? FINE_PRECISION : POSITION_PRECISION;
}

typedef struct frame {
    uint64_t tick;
    ARRAY(entity_state) states; /* in order of entity */
} frame;

/* The scene's synced components as `world` describes them, by part and ended by NULL. */
void frame_find_components(const tw_world *world, const tw_component *components[PARTS + 1]);

/* Leaves out what lies east of `east_limit`, and marks nothing as changed. */
void frame_read_world(frame *self, tw_world *world, float east_limit);

/* Also consumes the client's changes. */
void frame_read_mirror(frame *self, tw_client *client, const tw_component *const *components);

/* NULL if it is absent. */
const entity_state *frame_find(const frame *self, tw_entity entity);

/* The first field in which `shown` differs from `truth` by more than its precision, or NULL. */
const char *entity_state_difference(const entity_state *shown, const entity_state *truth);

#endif
