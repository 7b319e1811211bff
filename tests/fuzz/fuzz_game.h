/* A small game with one of everything that can be synced, sent or saved, and a change on every
 * tick. It aborts if it receives an input, an event or a message that is out of its ranges. */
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

/* A component and an event, with lists within a list. */
typedef struct Leg {
    Spot end;
    uint8_t tolls[2];
    int8_t toll_count;
} Leg;

typedef struct Route {
    int leg_count;
    Leg legs[3];
    uint32_t stops[4];
    uint16_t fare;
    char name[8];
} Route;

/* A Route from another version of the game, in which every field differs. */
typedef struct OldLeg {
    int16_t tolls[3];
} OldLeg;

typedef struct OldRoute {
    OldLeg legs[2];
    uint8_t leg_count;
    uint8_t stops[3], stop_count;
    float price;
    char name[3];
} OldRoute;

extern const tw_component Route_component, OldRoute_component;
extern const tw_component Spot_component, Input_component, Shout_component, Npc_component;
TW_API extern const tw_game tw_game_description;

/* One tick of a player's walk, on the server or the client. */
static inline void fuzz_game_walk(Spot *position, const Input *input, float dt)
{
    position->x += input->x * 10 * dt;
    position->y += input->y * 10 * dt;
}

#endif
