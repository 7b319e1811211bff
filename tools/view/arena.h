/* A client of arena. arena.c has the input, prediction and events; the other two files draw. */
#ifndef TOOLS_VIEW_ARENA_H
#define TOOLS_VIEW_ARENA_H

#include "examples/arena/components.h"
#include "tools/view/effects.h"
#include "tools/view/text_feed.h"

enum { MAX_DRAWN = 4093 };

/* Where an entity was first and last drawn, which the mirror does not keep. */
typedef struct drawn_entity {
    tw_entity entity;
    point first, last;
    colour tint;
    float burst; /* the size of its explosion */
} drawn_entity;

typedef struct arena {
    bool held[SDL_NUM_SCANCODES];
    bool fire, beam;
    uint64_t beam_ready_tick; /* predicted, for drawing the player's own beam */
    double zoom;              /* in steps of the mouse wheel */

    bool typing;
    Say draft;
    text_feed chat, kills;

    effects effects;
    drawn_entity drawn[MAX_DRAWN]; /* by id; a collision loses one effect at most */
} arena;

/* For the client's options. */
extern const tw_component *const arena_components[];

/* Whether a lenient client has joined a game of arena that accepts its input. */
bool arena_recognise(tw_client *client);

/* True if the chat consumed the event. */
bool arena_handle_event(arena *self, viewport *vp, const SDL_Event *event);

/* Call the first before each poll, and the second after it. */
void arena_send_input(const arena *self, const viewport *vp);
void arena_update(arena *self, viewport *vp);

void arena_draw_world(arena *self, viewport *vp);
void arena_draw_hud(const arena *self, viewport *vp);

/* Other players' colours come from their names, so they are the same in every window. */
colour arena_colour_of(const viewport *vp, const char *name);

#endif
