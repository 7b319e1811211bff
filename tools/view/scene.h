/* What every part of the viewer draws from: the mirror, and the part of the world in the window. */
#ifndef TOOLS_VIEW_SCENE_H
#define TOOLS_VIEW_SCENE_H

#include "tools/view/canvas.h"

#include <tickwire/client.h>

typedef struct scene {
    canvas screen;
    tw_client *client;
    double now, elapsed; /* seconds; the second since the frame before */

    double centre_x, centre_y; /* of the window, in the world, whose y runs down */
    double scale;              /* pixels to a unit of the world */
    point mouse;
    bool shows_newest; /* marks where the server last said that things are */
} scene;

point scene_project(const scene *self, double x, double y);

/* Whether something at this place in the window, with its glow and label, may show. */
bool scene_shows(const scene *self, point at);

/* Lines at round coordinates, within a part of the window. */
void scene_draw_grid(scene *self, box area);

/* Ties a thing as it is drawn to the place that the server last gave it. */
void scene_mark_newest(scene *self, point drawn, point newest, float radius);

#endif
