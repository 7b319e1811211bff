/* The structs that the game and its tests share, and how they are sent. */
#ifndef GAME_H
#define GAME_H

#include <tickwire/schema.h>

typedef struct Position {
    float x, y;
} Position;

/* What a player sends. */
typedef struct Stick {
    int8_t x, y;
} Stick;

static const tw_field position_fields[] = {
    { TW_FIELD(Position, x), .precision = 0.1, .motion = TW_LINEAR },
    { TW_FIELD(Position, y), .precision = 0.1, .motion = TW_LINEAR },
};
TW_SHARED const tw_component Position_component = { TW_COMPONENT(Position, position_fields),
                                                    .sync = TW_SYNC_ALL, .predicted = true };

static const tw_field stick_fields[] = {
    { TW_FIELD(Stick, x), .min = -1, .max = 1 },
    { TW_FIELD(Stick, y), .min = -1, .max = 1 },
};
TW_SHARED const tw_component Stick_component = { TW_COMPONENT(Stick, stick_fields) };

#endif
