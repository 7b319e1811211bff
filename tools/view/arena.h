/* Plays arena: arena.c is all that a client of it must do, and the other two files draw. */
#ifndef TOOLS_VIEW_ARENA_H
#define TOOLS_VIEW_ARENA_H

#include "examples/arena/components.h"
#include "tools/view/effects.h"
#include "tools/view/feed.h"

enum { MAX_SIGHTINGS = 4093 };

/* Where an entity was first and last drawn, which the mirror does not keep. */
typedef struct sighting {
    tw_entity entity;
    point first, last;
    colour ink;
    float burst; /* the size of the flash at its end */
} sighting;

typedef struct arena {
    bool held[SDL_NUM_SCANCODES];
    bool fire, beam;
    uint64_t beam_ready_tick; /* as far as the player's own flashes go */
    double zoom;              /* turns of the wheel */

    bool typing;
    Say draft;
    feed chat, kills;

    effects flashes;
    sighting sightings[MAX_SIGHTINGS]; /* by id; a clash costs a flash at most */
} arena;

/* For the client's options. */
extern const tw_component *const arena_components[];

/* Whether a lenient client has joined an arena that it can steer. */
bool arena_recognise(tw_client *client);

/* True if the event was typed into the chat, and so is nobody else's. */
bool arena_take_event(arena *self, scene *on, const SDL_Event *event);

/* Before each poll, and after it. */
void arena_steer(const arena *self, const scene *on);
void arena_follow(arena *self, scene *on);

void arena_draw_world(arena *self, scene *on);
void arena_draw_hud(const arena *self, scene *on);

/* Another player's is the same in every window. */
colour arena_colour_of(const scene *on, const char *name);

#endif
