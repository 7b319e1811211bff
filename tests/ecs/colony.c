#include "tests/ecs/colony.h"

#include "tests/ecs/fixture.h"

#include <tickwire/spatial.h>

static void wander(tw_chunk *chunk)
{
    Position *position = tw_write(chunk, Position);
    for (uint32_t i = 0; i < chunk->count; i++) {
        position[i].x += (float)tw_random_between(chunk->world, -2, 2);
        position[i].y += (float)tw_random_between(chunk->world, -2, 2);
    }
}

static void infect(tw_chunk *chunk)
{
    tw_world *world = chunk->world;
    const Position *position = tw_read(chunk, Position);
    for (uint32_t i = 0; i < chunk->count; i++) {
        tw_hit hit;
        if (tw_random_below(world, 8) ||
            !tw_spatial_search(world, &hit, 1, .shape = TW_NEAREST, .except = chunk->entities[i],
                               .at = { position[i].x, position[i].y }))
            continue;
        tw_set(world, hit.entity, Poison, tw_get(world, hit.entity, Health)->points % 5);
        tw_pair_add(world, chunk->entities[i], &Follows, hit.entity);
    }
}

static void count_followers(tw_chunk *chunk)
{
    *(int32_t *)chunk->context += (int32_t)chunk->count;
}

static void recover(tw_chunk *chunk)
{
    Poison *poison = tw_write(chunk, Poison);
    for (uint32_t i = 0; i < chunk->count; i++) {
        tw_each(chunk->world, .run = count_followers, .terms = TW_TERMS(TW_PAIR(&Follows)),
                .target = chunk->entities[i], .context = &poison[i].points);
        if (--poison[i].points <= 0)
            tw_remove(chunk->world, chunk->entities[i], Poison);
    }
}

static void grow_old(tw_chunk *chunk)
{
    Health *health = tw_write(chunk, Health);
    for (uint32_t i = 0; i < chunk->count; i++)
        health[i].points--;
}

static void respawn(tw_chunk *chunk)
{
    tw_world *world = chunk->world;
    const Health *health = tw_read(chunk, Health);
    const Position *position = tw_read(chunk, Position);
    for (uint32_t i = 0; i < chunk->count; i++) {
        if (health[i].points > 0)
            continue;
        tw_entity replacement = tw_spawn(world, { &Position_component, &position[i] },
                                         TW_WITH(Health, (int32_t)tw_random_below(world, 12)));
        tw_entity shadow = tw_spawn(world, TW_WITH_TAG(Stunned));
        tw_set_parent(world, shadow, replacement);
        tw_pair_add(world, replacement, &InCell, tw_single(world, Enemy));
        tw_despawn(world, chunk->entities[i]);
    }
}

tw_world *colony_create(uint64_t seed, uint32_t population)
{
    tw_world *world = fixture_world((tw_world_options){ .seed = seed });
    if (!world)
        return NULL;
    tw_spatial_attach(world, &Position_component, 10);
    tw_system_add(world, wander, .parallel = 1, .terms = TW_TERMS(TW_WRITE(Position)));
    tw_system_add(world, grow_old, .parallel = 1, .terms = TW_TERMS(TW_WRITE(Health)));
    tw_system_add(world, infect, .parallel = 1,
                  .terms = TW_TERMS(TW_READ(Position), TW_LOOKUP(Health)));
    tw_system_add(world, recover, .parallel = 1, .terms = TW_TERMS(TW_WRITE(Poison)));
    tw_system_add(world, respawn, .parallel = 1, .every = 2,
                  .terms = TW_TERMS(TW_CHANGED(Health), TW_READ(Position)));

    tw_entity_set_name(world, tw_spawn(world, TW_WITH_TAG(Enemy)), "queen");
    for (uint32_t i = 0; i < population; i++) {
        float x = (float)tw_random_between(world, -50, 50);
        float y = (float)tw_random_between(world, -50, 50);
        tw_spawn(world, TW_WITH(Position, x, y), TW_WITH(Health, (int32_t)(i % 12)));
    }
    return world;
}
