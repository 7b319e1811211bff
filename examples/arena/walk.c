/* The server runs this to move a player, and a client runs it to predict that movement. */
#include "components.h"

#include <math.h>

enum { PLAYER_SPEED = 10 };

static float clamp_to_arena(float coordinate)
{
    return fminf(fmaxf(coordinate, 0), ARENA_SIDE);
}

void walk(Position *position, Heading *heading, const Controls *controls, float dt)
{
    /* Diagonal movement is no faster. Unlike hypotf, sqrtf gives the same bits on every system. */
    float length = sqrtf(controls->move_x * controls->move_x + controls->move_y * controls->move_y);
    float distance = PLAYER_SPEED * dt / fmaxf(1, length);
    position->x = clamp_to_arena(position->x + controls->move_x * distance);
    position->y = clamp_to_arena(position->y + controls->move_y * distance);
    heading->angle = controls->aim;
}
