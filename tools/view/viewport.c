#include "tools/view/viewport.h"

#include <math.h>

enum { OVERHANG = 80, MIN_CELL = 24, MINOR_LINES = 5 };

#define FAR 1e6 /* pixels; clamping to this keeps any coordinate within a float */

static float to_pixels(double distance, float window)
{
    return (float)fmin(fmax(distance, -FAR), FAR) + window / 2;
}

point viewport_project(const viewport *self, double x, double y)
{
    return (point){ to_pixels((x - self->centre_x) * self->scale, self->screen.width),
                    to_pixels((y - self->centre_y) * self->scale, self->screen.height) };
}

bool viewport_contains(const viewport *self, point at)
{
    return at.x > -OVERHANG && at.x < self->screen.width + OVERHANG && at.y > -OVERHANG &&
           at.y < self->screen.height + OVERHANG;
}

static void draw_grid_lines(viewport *self, box area, double spacing, colour tint)
{
    canvas *screen = &self->screen;
    float cell = (float)(spacing * self->scale);
    point anchor = viewport_project(self, self->centre_x - fmod(self->centre_x, spacing),
                                    self->centre_y - fmod(self->centre_y, spacing));
    for (int i = (int)ceilf((area.x - anchor.x) / cell);
         anchor.x + (float)i * cell < area.x + area.w; i++)
        draw_box(screen, (box){ anchor.x + (float)i * cell, area.y, 1, area.h }, tint);
    for (int i = (int)ceilf((area.y - anchor.y) / cell);
         anchor.y + (float)i * cell < area.y + area.h; i++)
        draw_box(screen, (box){ area.x, anchor.y + (float)i * cell, area.w, 1 }, tint);
}

void viewport_draw_grid(viewport *self, box area)
{
    double spacing = 2 * pow(MINOR_LINES, ceil(log(MIN_CELL / self->scale / 2) / log(MINOR_LINES)));
    draw_grid_lines(self, area, spacing, fade(SLATE, 0.25f));
    draw_grid_lines(self, area, spacing * MINOR_LINES, fade(SLATE, 0.55f));
}

void viewport_mark_newest(viewport *self, point drawn, point newest, float radius)
{
    if (!viewport_contains(self, newest) || hypotf(newest.x - drawn.x, newest.y - drawn.y) < 0.5f)
        return;
    draw_line(&self->screen, drawn, newest, 1, fade(WHITE, 0), fade(WHITE, 0.5f));
    draw_ring(&self->screen, newest, radius, 1, fade(WHITE, 0.6f));
}
