#include "tools/view/scene.h"

#include <math.h>

enum { OVERHANG = 80, LEAST_CELL = 24, MINOR_LINES = 5 };

#define FAR 1e6 /* pixels; a float holds this, whatever a game's coordinates are */

static float to_pixels(double distance, float window)
{
    return (float)fmin(fmax(distance, -FAR), FAR) + window / 2;
}

point scene_project(const scene *self, double x, double y)
{
    return (point){ to_pixels((x - self->centre_x) * self->scale, self->screen.width),
                    to_pixels((y - self->centre_y) * self->scale, self->screen.height) };
}

bool scene_shows(const scene *self, point at)
{
    return at.x > -OVERHANG && at.x < self->screen.width + OVERHANG && at.y > -OVERHANG &&
           at.y < self->screen.height + OVERHANG;
}

static void draw_rules(scene *self, box area, double spacing, colour ink)
{
    canvas *screen = &self->screen;
    float cell = (float)(spacing * self->scale);
    point anchor = scene_project(self, self->centre_x - fmod(self->centre_x, spacing),
                                 self->centre_y - fmod(self->centre_y, spacing));
    for (int i = (int)ceilf((area.x - anchor.x) / cell);
         anchor.x + (float)i * cell < area.x + area.w; i++)
        draw_box(screen, (box){ anchor.x + (float)i * cell, area.y, 1, area.h }, ink);
    for (int i = (int)ceilf((area.y - anchor.y) / cell);
         anchor.y + (float)i * cell < area.y + area.h; i++)
        draw_box(screen, (box){ area.x, anchor.y + (float)i * cell, area.w, 1 }, ink);
}

void scene_draw_grid(scene *self, box area)
{
    double spacing =
        2 * pow(MINOR_LINES, ceil(log(LEAST_CELL / self->scale / 2) / log(MINOR_LINES)));
    draw_rules(self, area, spacing, fade(SLATE, 0.25f));
    draw_rules(self, area, spacing * MINOR_LINES, fade(SLATE, 0.55f));
}

void scene_mark_newest(scene *self, point drawn, point newest, float radius)
{
    if (!scene_shows(self, newest) || hypotf(newest.x - drawn.x, newest.y - drawn.y) < 0.5f)
        return;
    draw_line(&self->screen, drawn, newest, 1, fade(WHITE, 0), fade(WHITE, 0.5f));
    draw_ring(&self->screen, newest, radius, 1, fade(WHITE, 0.6f));
}
