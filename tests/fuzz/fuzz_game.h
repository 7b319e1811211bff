/* A small game with one of everything that can be synced, sent or saved, and a change on every
 * tick. It aborts if it receives an input or an event that is out of its ranges. */
#ifndef TESTS_FUZZ_FUZZ_GAME_H
#define TESTS_FUZZ_FUZZ_GAME_H

#include <tickwire/game.h>

typedef struct Spot {
    float x, y, z;
} Spot;

typedef struct Input {
    float x, y;
    double gaze;
    int16_t trick;
    bool whip;
    tw_quat lean;
} Input;

typedef struct Shout {
    char words[24];
    int8_t mood;
    float volume;
    tw_entity at;
    Spot from[2];
    bool twice;
} Shout;

extern const tw_component Spot_component, Input_component, Shout_component, Npc_component;
TW_API extern const tw_game tw_game_description;

/* One tick of a player's walk, on the server or the client. */
static inline void fuzz_game_walk(Spot *position, const Input *input, float dt)
{
    position->x += input->x * 10 * dt;
    position->y += input->y * 10 * dt;
}

#endif
