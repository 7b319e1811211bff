/* What all drawing code needs: the canvas, the client, the time, the camera and the mouse. */
#ifndef TOOLS_VIEW_VIEWPORT_H
#define TOOLS_VIEW_VIEWPORT_H

#include "tools/view/canvas.h"

#include <tickwire/client.h>

typedef struct viewport {
    canvas screen;
    tw_client *client;
    double now, elapsed; /* in seconds; `elapsed` is since the last frame */

    double centre_x, centre_y; /* the window's centre in the world; y points down */
    double scale;              /* pixels to a unit of the world */
    point mouse;
    bool shows_newest; /* marks the newest positions from the server */
} viewport;

point viewport_project(const viewport *self, double x, double y);

/* Whether a sprite at this window position, or its glow or label, may be visible. */
bool viewport_contains(const viewport *self, point at);

/* Lines at round coordinates, within a part of the window. */
void viewport_draw_grid(viewport *self, box area);

/* Draws a line from an entity's drawn position to its newest position from the server. */
void viewport_mark_newest(viewport *self, point drawn, point newest, float radius);

#endif
