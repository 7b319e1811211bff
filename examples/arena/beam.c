/* The beam hits at once. It uses lag compensation to hit what the player saw, because the target
 * has moved by the time their input reaches the server. */
#include "arena.h"

#include <math.h>

enum { BEAM_DAMAGE = 50, BEAM_RELOAD_TICKS = TICK_RATE / BEAMS_PER_SECOND };

static void fire_beam(tw_world *world, tw_entity player, Position from, float angle)
{
    float x = cosf(angle), y = sinf(angle);
    tw_hit first = { .distance = BEAM_RANGE };
    if (tw_rewind_search(world, player, &first, 1, .shape = TW_RAY, .radius = BODY_RADIUS,
                         .at = { from.x, from.y },
                         .to = { from.x + BEAM_RANGE * x, from.y + BEAM_RANGE * y },
                         .with = &Health_component, .except = player))
        apply_damage(world, first.entity, player, BEAM_DAMAGE);

    float length = (float)first.distance;
    tw_send_seen(world, player, Beam, .shooter = player, .victim = first.entity, .from = from,
                 .to = { from.x + length * x, from.y + length * y });
}

static void fire_beams(tw_chunk *chunk)
{
    uint64_t now = tw_world_tick(chunk->world);
    const Controls *controls = tw_read(chunk, Controls);
    const Position *position = tw_read(chunk, Position);
    for (uint32_t i = 0; i < chunk->count; i++) {
        if (!controls[i].beam)
            continue;
        Inventory *inventory = tw_get_mut(chunk->world, chunk->entities[i], Inventory);
        if (!inventory->cells || now < inventory->beam_ready_tick)
            continue;
        inventory->cells--;
        inventory->beam_ready_tick = now + BEAM_RELOAD_TICKS;
        fire_beam(chunk->world, chunk->entities[i], position[i], controls[i].aim);
    }
}

void add_beams(tw_world *world)
{
    tw_system_add(world, fire_beams,
                  .terms = TW_TERMS(TW_READ(Controls), TW_READ(Position), TW_HAS(Inventory),
                                    TW_WITHOUT(Dead)));
}
