/* A small game that uses every part of playing under latency, and a player for it. Each test runs
 * in a process of its own, so the one yard is global. */
#ifndef TESTS_PLAY_YARD_H
#define TESTS_PLAY_YARD_H

#include "common/base/array.h"
#include "tests/sim/rig.h"

#include <criterion/criterion.h>
#include <math.h>

#define YARD_TURN 6.283185307179586

enum { YARD_RATE = 30, YARD_SPEED = 10 };

typedef struct Position {
    float x, y;
} Position;

/* The server adds it to a Position. */
typedef struct Drift {
    float x, y;
} Drift;

/* None of these has a trajectory. */
typedef struct Look {
    float height, angle;
    tw_quat turn;
    uint8_t frame;
} Look;

/* A shot goes from the player through the point. */
typedef struct Stick {
    float x, y;
    float aim_x, aim_y;
    uint16_t serial;
    bool fire;
} Stick;

typedef struct Note {
    uint32_t number;
    int8_t mood;
    float volume;
    tw_quat turn;
    char text[1000];
} Note;

extern const tw_component Position_component, Drift_component, Look_component, Stick_component;
extern const tw_component Note_component;
extern const tw_component Target_component, Bell_component; /* a tag, and an event with no data */

extern const tw_game yard_game;

typedef struct yard_state {
    rig *host;
    tw_world *world;
    char calls[256];   /* a letter for each callback: Join, Away, Back, Leave */
    ARRAY(Note) notes; /* from clients */
    uint32_t shots, hits, hits_without_rewinding;
    const char *refusal;
    void (*each_tick)(void); /* after movement */
} yard_state;

extern yard_state yard;

void yard_open(tw_session_options options);
void yard_close(void);
void yard_run(double seconds);

/* 150 ms round trip, 20 ms jitter, 5% loss. */
extern const link_conditions BAD_LINK;
extern const link_conditions CLEAN_LINK; /* the same round trip */

typedef struct guest {
    rig_client *line;
    tw_client *client;
    tw_entity player;
    Stick stick;
    void (*each_frame)(struct guest *self); /* after the poll and the steps; may move the stick */
    ARRAY(Note) notes;
    uint32_t changes[TW_EVENT + 1]; /* counted by kind */
    Position last_removed;
    uint32_t replays;
} guest;

/* Joins, and waits to be welcomed. It has 144 frames a second unless the options say otherwise. */
guest *yard_join(rig_client_options options, uint32_t mode);

static inline const tw_client_status *status_of(const guest *self)
{
    return tw_client_get_status(self->client);
}

#endif
