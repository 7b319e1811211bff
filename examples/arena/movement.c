/* Players follow their controls, enemies wander or chase a player, and velocities are applied. */
#include "arena.h"

#include <math.h>

#define FULL_TURN 6.2831853

enum { ENEMY_SPEED = 4, ENEMY_SIGHT = 12 };

static void apply_controls(tw_chunk *chunk)
{
    const Controls *controls = tw_read(chunk, Controls);
    Position *position = tw_write(chunk, Position);
    Heading *heading = tw_write(chunk, Heading);
    Gun *gun = tw_write(chunk, Gun);
    for (uint32_t i = 0; i < chunk->count; i++) {
        walk(&position[i], &heading[i], &controls[i], chunk->dt);
        gun[i].trigger = controls[i].fire;
    }
}

static void steer_enemies(tw_chunk *chunk)
{
    tw_world *world = chunk->world;
    const Position *position = tw_read(chunk, Position);
    Velocity *velocity = tw_write(chunk, Velocity);
    Heading *heading = tw_write(chunk, Heading);
    Gun *gun = tw_write(chunk, Gun);
    for (uint32_t i = 0; i < chunk->count; i++) {
        tw_entity player = nearest_player(world, position[i], ENEMY_SIGHT);
        if (player) {
            const Position *target = tw_get(world, player, Position);
            heading[i].angle = atan2f(target->y - position[i].y, target->x - position[i].x);
        } else if (tw_random_below(world, 4) == 0) {
            heading[i].angle = (float)tw_random_between(world, 0, FULL_TURN);
        }
        velocity[i] = (Velocity){ ENEMY_SPEED * cosf(heading[i].angle),
                                  ENEMY_SPEED * sinf(heading[i].angle) };
        gun[i].trigger = player != 0;
    }
}

static void move(tw_chunk *chunk)
{
    const Velocity *velocity = tw_read(chunk, Velocity);
    Position *position = tw_write(chunk, Position);
    for (uint32_t i = 0; i < chunk->count; i++) {
        position[i].x += velocity[i].x * chunk->dt;
        position[i].y += velocity[i].y * chunk->dt;
    }
}

static void stop_at_walls(tw_chunk *chunk)
{
    Position *position = tw_write(chunk, Position);
    for (uint32_t i = 0; i < chunk->count; i++) {
        position[i].x = fminf(fmaxf(position[i].x, 0), ARENA_SIDE);
        position[i].y = fminf(fmaxf(position[i].y, 0), ARENA_SIDE);
    }
}

void add_movement(tw_world *world)
{
    tw_system_add(world, apply_controls,
                  .terms = TW_TERMS(TW_READ(Controls), TW_WRITE(Position), TW_WRITE(Heading),
                                    TW_WRITE(Gun), TW_WITHOUT(Dead)));
    tw_system_add(world, steer_enemies, .every = TICK_RATE / 2,
                  .terms = TW_TERMS(TW_HAS(Enemy), TW_READ(Position), TW_WRITE(Velocity),
                                    TW_WRITE(Heading), TW_WRITE(Gun)));
    tw_system_add(world, move, .terms = TW_TERMS(TW_READ(Velocity), TW_WRITE(Position)));
    tw_system_add(world, stop_at_walls, .terms = TW_TERMS(TW_WRITE(Position), TW_HAS(Enemy)));
}
