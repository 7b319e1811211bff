/* Each player is a dot that walks about. */
#include "game.h"

#include <tickwire/game.h>

/* A client predicts this step, and must get the same bits. Scripts compute in doubles. */
static void walk(tw_chunk *chunk)
{
    Position *position = tw_write(chunk, Position);
    const Stick *stick = tw_read(chunk, Stick);
    for (uint32_t i = 0; i < chunk->count; i++) {
        position[i].x = (float)(position[i].x + 200.0 * stick[i].x * chunk->dt);
        position[i].y = (float)(position[i].y + 200.0 * stick[i].y * chunk->dt);
    }
}

static void setup(tw_world *world)
{
    tw_session_configure(world, &(tw_session_options){ .grace_seconds = 5 });
    tw_system_add(world, walk, .terms = TW_TERMS(TW_WRITE(Position), TW_READ(Stick)));
}

static void join(tw_world *world, tw_entity player)
{
    float x = (float)tw_random_below(world, 600), y = (float)tw_random_below(world, 400);
    tw_set(world, player, Position, x, y);
}

TW_GAME(.name = "dots", .components = TW_COMPONENTS(&Position_component, &Stick_component),
        .position = &Position_component, .input = &Stick_component, .setup = setup, .join = join);
