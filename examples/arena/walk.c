/* The server runs this to move a player, and a client runs it to predict the same. */
#include "components.h"

#include <math.h>

enum { PLAYER_SPEED = 10 };

static float within_walls(float coordinate)
{
    return fminf(fmaxf(coordinate, 0), ARENA_SIDE);
}

void walk(Position *position, Heading *heading, const Controls *controls, float dt)
{
    /* A diagonal is no quicker. Unlike hypotf, sqrtf gives the same bits on every system. */
    float push = sqrtf(controls->move_x * controls->move_x + controls->move_y * controls->move_y);
    float stride = PLAYER_SPEED * dt / fmaxf(1, push);
    position->x = within_walls(position->x + controls->move_x * stride);
    position->y = within_walls(position->y + controls->move_y * stride);
    heading->angle = controls->aim;
}
