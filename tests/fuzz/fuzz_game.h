/* A small game with one of everything that can be synced, sent or saved, and always something
 * happening. It aborts if it is handed an input or an event that is out of its ranges. */
#ifndef TESTS_FUZZ_FUZZ_GAME_H
#define TESTS_FUZZ_FUZZ_GAME_H

#include <tickwire/game.h>

typedef struct Spot {
    float x, y, z;
} Spot;

typedef struct Reins {
    float x, y;
    double gaze;
    int16_t trick;
    bool whip;
    tw_quat lean;
} Reins;

typedef struct Shout {
    char words[24];
    int8_t mood;
    float volume;
    tw_entity at;
    Spot from[2];
    bool twice;
} Shout;

extern const tw_component Spot_component, Reins_component, Shout_component, Act_component;
TW_API extern const tw_game tw_game_description;

/* One tick of a player's walk, on either end. */
static inline void fuzz_game_walk(Spot *place, const Reins *held, float dt)
{
    place->x += held->x * 10 * dt;
    place->y += held->y * 10 * dt;
}

#endif
