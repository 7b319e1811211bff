/* What the game and its client share. */
#ifndef DOTS_H
#define DOTS_H

#include <math.h>
#include <tickwire/schema.h>

enum { WIDTH = 60, HEIGHT = 16, SPEED = 8 };

typedef struct Position {
    float x, y;
} Position;

typedef struct Stick {
    int8_t x, y;
} Stick;

static const tw_field position_fields[] = {
    { TW_FIELD(Position, x), .precision = 0.01, .motion = TW_LINEAR },
    { TW_FIELD(Position, y), .precision = 0.01, .motion = TW_LINEAR },
};
TW_SHARED const tw_component Position_component = {
    TW_COMPONENT(Position, position_fields),
    .sync = TW_SYNC_ALL,
};

static const tw_field stick_fields[] = {
    { TW_FIELD(Stick, x), .min = -1, .max = 1 },
    { TW_FIELD(Stick, y), .min = -1, .max = 1 },
};
TW_SHARED const tw_component Stick_component = { TW_COMPONENT(Stick, stick_fields) };

#define DOTS_COMPONENTS TW_COMPONENTS(&Position_component, &Stick_component)

static inline void walk(Position *at, const Stick *stick, float dt)
{
    at->x = fminf(fmaxf(at->x + (float)stick->x * SPEED * dt, 0), WIDTH - 1);
    at->y = fminf(fmaxf(at->y + (float)stick->y * SPEED * dt, 0), HEIGHT - 1);
}

#endif
