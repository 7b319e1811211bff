/* Guns fire, bullets hit, dead enemies are despawned, and dead players respawn. */
#include "arena.h"

#include <math.h>
#include <string.h>

enum {
    MAX_BULLETS = 2000,
    BULLET_TICKS = 2 * TICK_RATE,
    BULLET_DAMAGE = 25,
    RESPAWN_TICKS = 2 * TICK_RATE,
    MAX_COINS = 1000, /* past this, enemies drop none */
};

/* Tells a player's client which of the bullets that it predicted this one is. */
static void count_shot(tw_world *world, tw_entity shooter, const Gun *gun, tw_entity bullet)
{
    if (!tw_has(world, shooter, Shots))
        return;
    Shots *shots = tw_get_mut(world, shooter, Shots);
    *shots = (Shots){ shots->count + 1, gun->ready_tick };
    tw_set(world, bullet, tw_spawn_key, shooter, shots->count);
}

static void fire_guns(tw_chunk *chunk)
{
    uint32_t *bullets = chunk->context;
    uint64_t now = tw_world_tick(chunk->world);
    const Position *position = tw_read(chunk, Position);
    const Heading *heading = tw_read(chunk, Heading);
    Gun *gun = tw_write(chunk, Gun);
    for (uint32_t i = 0; i < chunk->count && *bullets < MAX_BULLETS; i++) {
        if (!gun[i].trigger || now < gun[i].ready_tick)
            continue;
        gun[i].ready_tick = now + gun[i].reload_ticks;
        float angle = heading[i].angle;
        tw_entity bullet = tw_spawn(
            chunk->world, TW_WITH_TAG(Bullet), TW_WITH(Position, position[i].x, position[i].y),
            TW_WITH(Velocity, BULLET_SPEED * cosf(angle), BULLET_SPEED * sinf(angle)),
            TW_WITH(Shot, .shooter = chunk->entities[i], .until_tick = now + BULLET_TICKS));
        if (bullet)
            count_shot(chunk->world, chunk->entities[i], &gun[i], bullet);
        ++*bullets;
    }
}

/* Spawns take effect only when the system ends, so it counts its new bullets itself. */
static void fire(tw_chunk *chunk)
{
    uint32_t bullets = tw_count(chunk->world, Bullet);
    tw_each(chunk->world, .run = fire_guns, .context = &bullets,
            .terms =
                TW_TERMS(TW_WRITE(Gun), TW_READ(Position), TW_READ(Heading), TW_WITHOUT(Dead)));
}

static void announce_death(tw_world *world, const Player *victim, const Player *killer)
{
    Kill kill = { 0 };
    memcpy(kill.victim, victim->name, sizeof kill.victim);
    if (killer)
        memcpy(kill.killer, killer->name, sizeof kill.killer);
    tw_event_send_all(world, &Kill_component, &kill);
}

void apply_damage(tw_world *world, tw_entity victim, tw_entity shooter, uint8_t damage)
{
    Health *health = tw_get_mut(world, victim, Health);
    if (health->points == 0)
        return; /* another shot killed it earlier in this tick */
    health->points = health->points > damage ? health->points - damage : 0;
    if (health->points > 0)
        return;
    Player *killer = tw_has(world, shooter, Player) ? tw_get_mut(world, shooter, Player) : NULL;
    if (killer)
        killer->kills++;
    if (tw_has(world, victim, Player))
        announce_death(world, tw_get(world, victim, Player), killer);
}

/* Casts a ray along each bullet's path in this tick, so that it cannot pass through a target. */
static void collide_bullets(tw_chunk *chunk)
{
    tw_world *world = chunk->world;
    const Position *position = tw_read(chunk, Position);
    const Velocity *velocity = tw_read(chunk, Velocity);
    const Shot *shot = tw_read(chunk, Shot);
    for (uint32_t i = 0; i < chunk->count; i++) {
        Position to = position[i];
        Position from = { to.x - velocity[i].x * chunk->dt, to.y - velocity[i].y * chunk->dt };
        tw_hit first;
        bool has_hit = tw_spatial_search(world, &first, 1, .shape = TW_RAY, .radius = BODY_RADIUS,
                                         .at = { from.x, from.y }, .to = { to.x, to.y },
                                         .with = &Health_component, .except = shot[i].shooter);
        if (has_hit)
            apply_damage(world, first.entity, shot[i].shooter, BULLET_DAMAGE);

        bool outside = to.x < 0 || to.x > ARENA_SIDE || to.y < 0 || to.y > ARENA_SIDE;
        if (has_hit || outside || tw_world_tick(world) >= shot[i].until_tick)
            tw_despawn(world, chunk->entities[i]);
    }
}

static void handle_deaths(tw_chunk *chunk)
{
    tw_world *world = chunk->world;
    const Health *health = tw_read(chunk, Health);
    const Position *position = tw_read(chunk, Position);
    for (uint32_t i = 0; i < chunk->count; i++) {
        tw_entity entity = chunk->entities[i];
        if (health[i].points > 0)
            continue;
        if (tw_has(world, entity, Player)) {
            tw_remove(world, entity, Health);
            tw_remove(world, entity, Magnetic);
            tw_set(world, entity, Dead, .until_tick = tw_world_tick(world) + RESPAWN_TICKS);
        } else {
            tw_despawn(world, entity);
            if (tw_count(world, Coin) < MAX_COINS)
                spawn_pickup(world, &Coin_component, position[i]);
        }
    }
}

static void respawn(tw_chunk *chunk)
{
    tw_world *world = chunk->world;
    const Dead *dead = tw_read(chunk, Dead);
    Position *position = tw_write(chunk, Position);
    for (uint32_t i = 0; i < chunk->count; i++) {
        tw_entity player = chunk->entities[i];
        if (tw_world_tick(world) < dead[i].until_tick)
            continue;
        position[i] = random_position(world);
        tw_teleport(world, player);
        tw_remove(world, player, Dead);
        tw_set(world, player, Health, FULL_HEALTH);
        tw_set(world, player, Inventory, .cells = INITIAL_CELLS);
    }
}

void add_combat(tw_world *world)
{
    tw_system_add(world, collide_bullets,
                  .terms = TW_TERMS(TW_READ(Shot), TW_READ(Position), TW_READ(Velocity)));
    tw_system_add(world, handle_deaths, .terms = TW_TERMS(TW_READ(Health), TW_READ(Position)));
    tw_system_add(world, fire);
    tw_system_add(world, respawn, .terms = TW_TERMS(TW_READ(Dead), TW_WRITE(Position)));
}
