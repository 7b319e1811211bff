/* Coins and magnets stay until a player walks over them. A magnet attracts anything that is
 * Collectable, so a new kind of pickup needs no change to it. */
#include "arena.h"

#define PICKUP_REACH 1.5

enum { MAGNET_TICKS = 10 * TICK_RATE, MAGNET_RANGE = 15, PULL_SPEED = 15, MAX_PULLED = 64 };

void spawn_pickup(tw_world *world, const tw_component *kind, Position position)
{
    tw_spawn(world, { kind, NULL }, TW_WITH_TAG(Collectable),
             TW_WITH(Position, position.x, position.y));
}

static void pull(Position *item, Position magnet, double distance, double step)
{
    float fraction = distance > step ? (float)(step / distance) : 1;
    item->x += (magnet.x - item->x) * fraction;
    item->y += (magnet.y - item->y) * fraction;
}

static void attract(tw_chunk *chunk)
{
    tw_world *world = chunk->world;
    const Magnetic *magnetic = tw_read(chunk, Magnetic);
    const Position *position = tw_read(chunk, Position);
    for (uint32_t i = 0; i < chunk->count; i++) {
        tw_hit items[MAX_PULLED];
        uint32_t count = tw_spatial_search(world, items, MAX_PULLED, .shape = TW_NEAREST,
                                           .at = { position[i].x, position[i].y },
                                           .radius = MAGNET_RANGE, .with = &Collectable_component);
        for (uint32_t n = 0; n < count; n++)
            pull(tw_get_mut(world, items[n].entity, Position), position[i], items[n].distance,
                 PULL_SPEED * chunk->dt);

        if (tw_world_tick(world) >= magnetic[i].until_tick)
            tw_remove(world, chunk->entities[i], Magnetic);
    }
}

/* Each item looks for a player, rather than the other way round, so that only one can have it. */
static void collect(tw_chunk *chunk)
{
    tw_world *world = chunk->world;
    const Position *position = tw_read(chunk, Position);
    for (uint32_t i = 0; i < chunk->count; i++) {
        tw_entity item = chunk->entities[i];
        tw_entity player = nearest_player(world, position[i], PICKUP_REACH);
        if (!player)
            continue;
        if (tw_has(world, item, Coin)) {
            tw_get_mut(world, player, Player)->coins++;
            Inventory *inventory = tw_get_mut(world, player, Inventory);
            if (inventory && inventory->cells < MAX_CELLS)
                inventory->cells++;
        }
        if (tw_has(world, item, Magnet))
            tw_set(world, player, Magnetic, .until_tick = tw_world_tick(world) + MAGNET_TICKS);
        tw_despawn(world, item);
    }
}

void add_pickups(tw_world *world)
{
    tw_system_add(world, attract, .terms = TW_TERMS(TW_READ(Magnetic), TW_READ(Position)));
    tw_system_add(world, collect, .terms = TW_TERMS(TW_HAS(Collectable), TW_READ(Position)));
}
