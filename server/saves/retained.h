/* Retained data: what a save held and the game's code has no place for. It belongs to the world, is
 * saved with it, and is offered to the code again at each restore. Only a restore adds to it. */
#ifndef SERVER_SAVES_RETAINED_H
#define SERVER_SAVES_RETAINED_H

#include "common/base/array.h"
#include "common/base/map.h"

#include <msgpack.h>
#include <tickwire/ecs.h>

enum { RETAINED_MAX_LAYOUTS = TW_MAX_COMPONENTS, RETAINED_MAX_RELATIONS = 4 * TW_MAX_RELATIONS };

/* Old structs of one layout. Whatever was restored from them is zero, and the rest is retained. */
typedef struct retained_component {
    const tw_component *layout;
    bool whole;                /* the entities' having the component is retained too */
    bool superseded;           /* newer values took their place, so these never come back */
    ARRAY(tw_entity) entities; /* for each row; zero once it is dropped */
    ARRAY(char) values;
    hash_map rows; /* by entity */
} retained_component;

typedef struct retained_pair {
    tw_entity source, target;
} retained_pair;

typedef struct retained_relation {
    const char *name;
    bool superseded; /* they lost to other targets, so they fit no exclusive relation */
    ARRAY(retained_pair) pairs;
} retained_relation;

/* Entities are held by their whole ids, so nothing passes to one that reuses an index. */
typedef struct retained_data {
    ARRAY(retained_component *) components; /* newest first */
    ARRAY(retained_relation *) relations;
    msgpack_zone zone; /* holds the items of both, their layouts and their names */
} retained_data;

/* Never NULL: a world without retained data has empty lists. */
const retained_data *retained_of(const tw_world *world);

static inline char *retained_row(const retained_component *self, uint32_t row)
{
    return self->values.items + (size_t)row * self->layout->size;
}

static inline bool retained_pair_is_alive(const tw_world *world, retained_pair pair)
{
    return tw_alive(world, pair.source) && tw_alive(world, pair.target);
}

/* These count only what belongs to live entities. */
bool retained_is_empty(const tw_world *world);
uint32_t retained_count_rows(const tw_world *world, const retained_component *self);
uint32_t retained_count_pairs(const tw_world *world, const retained_relation *self);

/* Frees all its rows. */
void retained_drop_rows(retained_component *self);

/* ---- For a restore. Each fails only when memory runs out. ---- */

/* Copies the layout. `owner` is the world's component of that name or former name, or NULL. The
 * copy takes its name, and an entity that loses it loses its row. */
retained_component *retained_add_component(tw_world *world, const tw_component *layout,
                                           const tw_component *owner);
bool retained_add_row(retained_component *self, tw_entity entity, const char *value);

retained_relation *retained_add_relation(tw_world *world, const char *name);

#endif
