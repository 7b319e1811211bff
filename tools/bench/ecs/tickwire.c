/* Our ECS, through its public header alone. */
#include "tools/bench/ecs/contender.h"

#include <tickwire/ecs.h>

#include <math.h>
#include <stdlib.h>

static const tw_component tags[FRAGMENTING_TAGS] = {
    { TW_TAG(A) }, { TW_TAG(B) }, { TW_TAG(C) }, { TW_TAG(D) }, { TW_TAG(E) },
    { TW_TAG(F) }, { TW_TAG(G) }, { TW_TAG(H) }, { TW_TAG(I) }, { TW_TAG(J) },
};

typedef struct game {
    contender_state base;
    tw_world *world;
} game;

static tw_world *world_of(contender_state *self)
{
    return ((game *)self)->world;
}

static contender_state *open_world(void)
{
    const tw_component *components[4 + FRAGMENTING_TAGS + 1] = {
        &Location_component, &Heading_component, &Shield_component, &Burning_component
    };
    for (int i = 0; i < FRAGMENTING_TAGS; i++)
        components[4 + i] = &tags[i];
    game *self = calloc(1, sizeof *self);
    if (self)
        self->world = tw_world_create(&(tw_world_options){ .components = components }, NULL, 0);
    if (self && self->world)
        return &self->base;
    free(self);
    return NULL;
}

static void close_world(contender_state *self)
{
    tw_world_destroy(world_of(self));
    free(self);
}

static void spawn(contender_state *self)
{
    tw_entity *ids = self->ids;
    for (uint32_t i = 0; i < self->load.count; i++)
        ids[i] = tw_spawn(world_of(self), { &Location_component, &self->load.locations[i] },
                          { &Heading_component, &self->load.headings[i] });
}

static void spawn_bulk(contender_state *self)
{
    tw_spawn_many(world_of(self),
                  TW_PARTS({ &Location_component, self->load.locations },
                           { &Heading_component, self->load.headings }),
                  self->load.count, self->ids);
}

static void despawn(contender_state *self)
{
    const tw_entity *ids = self->ids;
    for (uint32_t i = 0; i < self->load.count; i++)
        tw_despawn(world_of(self), ids[i]);
}

static void fragment(contender_state *self)
{
    const tw_entity *ids = self->ids;
    for (uint32_t i = 0; i < self->load.count; i++)
        for (int bit = 0; bit < FRAGMENTING_TAGS; bit++)
            if (i >> bit & 1)
                tw_component_add(world_of(self), ids[i], &tags[bit]);
}

static void move(tw_chunk *chunk)
{
    move_all(tw_write(chunk, Location), tw_read(chunk, Heading), chunk->count);
}

static void iterate(contender_state *self)
{
    tw_each(world_of(self), .run = move, .terms = TW_TERMS(TW_WRITE(Location), TW_READ(Heading)));
}

static void add_remove(contender_state *self, const tw_component *component, const void *value)
{
    const tw_entity *ids = self->ids;
    for (uint32_t i = 0; i < self->load.count; i++)
        tw_component_set(world_of(self), ids[i], component, value);
    for (uint32_t i = 0; i < self->load.count; i++)
        tw_component_remove(world_of(self), ids[i], component);
}

static void add_remove_table(contender_state *self)
{
    add_remove(self, &Shield_component, &(Shield){ 1, 2 });
}

static void add_remove_sparse(contender_state *self)
{
    add_remove(self, &Burning_component, &(Burning){ 1, 2 });
}

static void get_random(contender_state *self)
{
    const tw_entity *ids = self->ids;
    const workload load = self->load;
    tw_world *world = world_of(self);
    double sum = 0;
    for (uint32_t i = 0; i < load.count; i++)
        sum += tw_get(world, ids[load.shuffled[i]], Location)->x;
    self->looked_up = sum;
}

static void add_up(tw_chunk *chunk)
{
    *(double *)chunk->context += sum_all(tw_read(chunk, Location), chunk->count);
}

static double sum_locations(contender_state *self)
{
    double sum = 0;
    tw_each(world_of(self), .run = add_up, .terms = TW_TERMS(TW_READ(Location)), .context = &sum);
    return tw_world_error(world_of(self)) ? NAN : sum;
}

const contender tickwire_contender = {
    .open = open_world,
    .close = close_world,
    .operations = { [SPAWN] = spawn,
                    [SPAWN_BULK] = spawn_bulk,
                    [DESPAWN] = despawn,
                    [FRAGMENT] = fragment,
                    [ITERATE] = iterate,
                    [ADD_REMOVE_TABLE] = add_remove_table,
                    [ADD_REMOVE_SPARSE] = add_remove_sparse,
                    [GET_RANDOM] = get_random },
    .sum_locations = sum_locations,
};
