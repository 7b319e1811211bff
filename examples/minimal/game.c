/* The smallest complete game: each player is a dot that walks about. */
#include "dots.h"

#include <tickwire/game.h>

static void move(tw_chunk *chunk)
{
    Position *position = tw_write(chunk, Position);
    const Stick *stick = tw_read(chunk, Stick);
    for (uint32_t i = 0; i < chunk->count; i++)
        walk(&position[i], &stick[i], chunk->dt);
}

static void setup(tw_world *world)
{
    tw_system_add(world, move, .terms = TW_TERMS(TW_WRITE(Position), TW_READ(Stick)));
}

static void join(tw_world *world, tw_entity player)
{
    tw_set(world, player, Position, .x = WIDTH / 2.0f, .y = (float)tw_random_below(world, HEIGHT));
}

TW_GAME(.name = "dots", .components = DOTS_COMPONENTS, .position = &Position_component,
        .input = &Stick_component, .setup = setup, .join = join);
