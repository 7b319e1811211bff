/* A small game that uses every feature for playing under latency, and a client for it. Each test
 * runs in a process of its own, so the one server is global. */
#ifndef TESTS_PLAY_LATENCY_GAME_H
#define TESTS_PLAY_LATENCY_GAME_H

#include "common/base/array.h"
#include "tests/sim/rig.h"

#include <criterion/criterion.h>
#include <math.h>

#define FULL_TURN 6.283185307179586

enum { TICK_RATE = 30, PLAYER_SPEED = 10 };

typedef struct Position {
    float x, y;
} Position;

/* A velocity, which only the server applies. */
typedef struct Drift {
    float x, y;
} Drift;

/* None of these has a trajectory. */
typedef struct Look {
    float height, angle;
    tw_quat turn;
    uint8_t frame;
} Look;

/* A shot goes from the player through the aim point. */
typedef struct Stick {
    float x, y;
    float aim_x, aim_y;
    uint16_t serial;
    bool fire;
} Stick;

typedef struct Note {
    uint32_t number;
    int8_t level;
    float volume;
    tw_quat turn;
    char text[1000];
} Note;

extern const tw_component Position_component, Drift_component, Look_component, Stick_component;
extern const tw_component Note_component;
extern const tw_component Target_component, Bell_component; /* a tag, and an event with no data */

extern const tw_game latency_game;

typedef struct test_server {
    rig *rig;
    tw_world *world;
    char calls[256];   /* a letter for each callback: Join, Away, Back, Leave */
    ARRAY(Note) notes; /* from clients */
    uint32_t shots, hits, hits_without_rewinding;
    const char *refusal;
    void (*each_tick)(void); /* after movement */
} test_server;

extern test_server server;

void server_open(tw_session_options options);
void server_close(void);
void run_seconds(double seconds);

/* For rig_reload: copies the world through a save. */
bool carry_over(tw_world *old, tw_world *new_world, error *problem);

/* 150 ms round trip, 20 ms jitter, 5% loss. */
extern const link_conditions BAD_LINK;
extern const link_conditions CLEAN_LINK; /* the same round trip */

typedef struct test_player {
    rig_client *connection;
    tw_client *client;
    tw_entity player;
    Stick stick;
    void (*each_frame)(
        struct test_player *self); /* after the poll and the steps; may move the stick */
    ARRAY(Note) notes;
    uint32_t changes[TW_EVENT + 1]; /* counted by kind */
    Position last_removed;
    uint32_t replays;
} test_player;

/* Joins, and waits for the welcome. It runs 144 frames a second unless the options say otherwise.
 */
test_player *join_player(rig_client_options options, uint32_t mode);

static inline const tw_client_status *status_of(const test_player *self)
{
    return tw_client_get_status(self->client);
}

#endif
