/* A game whose future depends on all that a checkpoint must hold. It draws a random number for each
 * thing that it visits, so any other order of ids, rows or hits soon changes the whole world. */
#ifndef TESTS_SIMULATION_CHAOS_GAME_H
#define TESTS_SIMULATION_CHAOS_GAME_H

#include <tickwire/game.h>

typedef struct Spot {
    float x, y;
} Spot;

typedef struct Helm {
    int32_t turn;
} Helm;

/* Goes both ways. Each end numbers those that it sends to the other from zero. */
typedef struct Count {
    uint32_t number;
} Count;

typedef struct Account {
    uint32_t sent, received, payloads;
    uint32_t is_out_of_order;
    uint64_t request; /* that waits for its answer */
} Account;

extern const tw_component Spot_component, Helm_component, Count_component, Account_component;

/* Its settings are `crowd`, the entities that it starts with; `interval`, the ticks in a snapshot;
 * and `late`, to leave the spatial index to replication for the first half. */
extern const tw_game CHAOS_GAME;

enum { CHAOS_PLAY_TICKS = 120 /* it sends nothing that is numbered after these */ };

/* A payload's size and bytes follow from its number. */
size_t chaos_payload_size(uint32_t number);
uint8_t chaos_payload_byte(uint32_t number, size_t at);

#endif
