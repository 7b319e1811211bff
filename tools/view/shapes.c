/* Draws shapes as triangles. Edges are antialiased by a band one pixel wide that fades out. */
#include "tools/view/canvas.h"

#include <math.h>

enum { MAX_CORNERS = 64 };

#define PANEL_TINT 0x131a2be6u

typedef struct outline {
    point corners[MAX_CORNERS];
    int count;
} outline;

colour fade(colour tint, float fraction)
{
    return (tint & ~0xffu) | (colour)((float)(tint & 0xffu) * fminf(fmaxf(fraction, 0), 1));
}

point point_towards(point from, float angle, float distance)
{
    return (point){ from.x + distance * cosf(angle), from.y + distance * sinf(angle) };
}

static SDL_Vertex vertex(point at, colour tint)
{
    return (SDL_Vertex){ .position = at, .color = colour_parts(tint) };
}

static void draw_quad(canvas *self, const SDL_Vertex corners[4])
{
    static const int triangles[] = { 0, 1, 2, 0, 2, 3 };
    SDL_RenderGeometry(self->renderer, NULL, corners, 4, triangles, 6);
}

static void fill_outline(canvas *self, const outline *edge, point centre, colour centre_tint,
                         colour edge_tint)
{
    SDL_Vertex triangles[3 * MAX_CORNERS], *next = triangles;
    for (int i = 0; i < edge->count; i++) {
        *next++ = vertex(centre, centre_tint);
        *next++ = vertex(edge->corners[i], edge_tint);
        *next++ = vertex(edge->corners[(i + 1) % edge->count], edge_tint);
    }
    SDL_RenderGeometry(self->renderer, NULL, triangles, 3 * edge->count, NULL, 0);
}

/* Fills the band between two outlines that have the same number of corners. */
static void fill_between(canvas *self, const outline *inner, colour inner_tint,
                         const outline *outer, colour outer_tint)
{
    for (int i = 0; i < inner->count; i++) {
        int next = (i + 1) % inner->count;
        draw_quad(self, (SDL_Vertex[]){ vertex(inner->corners[i], inner_tint),
                                        vertex(inner->corners[next], inner_tint),
                                        vertex(outer->corners[next], outer_tint),
                                        vertex(outer->corners[i], outer_tint) });
    }
}

static int corners_for(float radius)
{
    return (int)fminf(6 + 4 * sqrtf(radius), MAX_CORNERS);
}

static outline circle(point centre, float radius, int count)
{
    outline result = { .count = count };
    for (int i = 0; i < count; i++)
        result.corners[i] = point_towards(centre, TURN * (float)i / (float)count, radius);
    return result;
}

void draw_disc(canvas *self, point centre, float radius, colour tint)
{
    outline inner = circle(centre, radius - 0.5f, corners_for(radius));
    outline outer = circle(centre, radius + 0.5f, inner.count);
    fill_outline(self, &inner, centre, tint, tint);
    fill_between(self, &inner, tint, &outer, fade(tint, 0));
}

void draw_ring(canvas *self, point centre, float radius, float width, colour tint)
{
    outline middle = circle(centre, radius, corners_for(radius));
    outline inner = circle(centre, radius - width, middle.count);
    outline outer = circle(centre, radius + width, middle.count);
    fill_between(self, &inner, fade(tint, 0), &middle, tint);
    fill_between(self, &middle, tint, &outer, fade(tint, 0));
}

void draw_glow(canvas *self, point centre, float radius, colour tint)
{
    outline inner = circle(centre, radius * 0.45f, corners_for(radius / 2));
    outline outer = circle(centre, radius, inner.count);
    fill_outline(self, &inner, centre, tint, fade(tint, 0.3f));
    fill_between(self, &inner, fade(tint, 0.3f), &outer, fade(tint, 0));
}

void draw_line(canvas *self, point from, point to, float width, colour from_tint, colour to_tint)
{
    float angle = atan2f(to.y - from.y, to.x - from.x);
    for (int side = -1; side <= 1; side += 2) {
        float across = angle + (float)side * TURN / 4;
        draw_quad(self,
                  (SDL_Vertex[]){ vertex(from, from_tint), vertex(to, to_tint),
                                  vertex(point_towards(to, across, width), fade(to_tint, 0)),
                                  vertex(point_towards(from, across, width), fade(from_tint, 0)) });
    }
}

void draw_polygon(canvas *self, const polygon *shape, point centre, float size, float angle,
                  colour fill, colour edge)
{
    float along = size * cosf(angle), across = size * sinf(angle);
    outline placed = { .count = shape->count };
    for (int i = 0; i < shape->count; i++) {
        point corner = shape->corners[i];
        placed.corners[i] = (point){ centre.x + corner.x * along - corner.y * across,
                                     centre.y + corner.x * across + corner.y * along };
    }
    fill_outline(self, &placed, centre, fill, fill);
    for (int i = 0; i < placed.count; i++)
        draw_line(self, placed.corners[i], placed.corners[(i + 1) % placed.count], 1.8f, edge,
                  edge);
}

void draw_box(canvas *self, box area, colour tint)
{
    SDL_Color parts = colour_parts(tint);
    SDL_SetRenderDrawColor(self->renderer, parts.r, parts.g, parts.b, parts.a);
    SDL_RenderFillRectF(self->renderer, &area);
}

static outline rounded(box area, float grown)
{
    enum { RADIUS = 8, STEPS = 5 };
    float left = area.x + RADIUS, right = area.x + area.w - RADIUS;
    float top = area.y + RADIUS, bottom = area.y + area.h - RADIUS;
    const point pivots[] = { { right, bottom }, { left, bottom }, { left, top }, { right, top } };
    outline result = { .count = 0 };
    for (int quarter = 0; quarter < 4; quarter++)
        for (int step = 0; step <= STEPS; step++)
            result.corners[result.count++] = point_towards(
                pivots[quarter], TURN / 4 * ((float)quarter + (float)step / STEPS), RADIUS + grown);
    return result;
}

void draw_panel(canvas *self, box area)
{
    outline inner = rounded(area, -1.5f), rim = rounded(area, -0.5f), outer = rounded(area, 0.5f);
    fill_outline(self, &inner, (point){ area.x + area.w / 2, area.y + area.h / 2 }, PANEL_TINT,
                 PANEL_TINT);
    fill_between(self, &inner, PANEL_TINT, &rim, SLATE);
    fill_between(self, &rim, SLATE, &outer, fade(SLATE, 0));
}
