/* Every shape is triangles. Its edge is a band one pixel wide that fades to nothing. */
#include "tools/view/canvas.h"

#include <math.h>

enum { MAX_CORNERS = 64 };

#define PANEL_INK 0x131a2be6u

typedef struct loop {
    point corners[MAX_CORNERS];
    int count;
} loop;

colour fade(colour ink, float share)
{
    return (ink & ~0xffu) | (colour)((float)(ink & 0xffu) * fminf(fmaxf(share, 0), 1));
}

point point_towards(point from, float angle, float distance)
{
    return (point){ from.x + distance * cosf(angle), from.y + distance * sinf(angle) };
}

static SDL_Vertex vertex(point at, colour ink)
{
    return (SDL_Vertex){ .position = at, .color = colour_parts(ink) };
}

static void draw_quad(canvas *self, const SDL_Vertex corners[4])
{
    static const int triangles[] = { 0, 1, 2, 0, 2, 3 };
    SDL_RenderGeometry(self->renderer, NULL, corners, 4, triangles, 6);
}

static void fill_loop(canvas *self, const loop *edge, point centre, colour centre_ink,
                      colour edge_ink)
{
    SDL_Vertex triangles[3 * MAX_CORNERS], *next = triangles;
    for (int i = 0; i < edge->count; i++) {
        *next++ = vertex(centre, centre_ink);
        *next++ = vertex(edge->corners[i], edge_ink);
        *next++ = vertex(edge->corners[(i + 1) % edge->count], edge_ink);
    }
    SDL_RenderGeometry(self->renderer, NULL, triangles, 3 * edge->count, NULL, 0);
}

/* The band between two loops with as many corners. */
static void join_loops(canvas *self, const loop *inner, colour inner_ink, const loop *outer,
                       colour outer_ink)
{
    for (int i = 0; i < inner->count; i++) {
        int next = (i + 1) % inner->count;
        draw_quad(self, (SDL_Vertex[]){ vertex(inner->corners[i], inner_ink),
                                        vertex(inner->corners[next], inner_ink),
                                        vertex(outer->corners[next], outer_ink),
                                        vertex(outer->corners[i], outer_ink) });
    }
}

static int corners_for(float radius)
{
    return (int)fminf(6 + 4 * sqrtf(radius), MAX_CORNERS);
}

static loop circle(point centre, float radius, int count)
{
    loop made = { .count = count };
    for (int i = 0; i < count; i++)
        made.corners[i] = point_towards(centre, TURN * (float)i / (float)count, radius);
    return made;
}

void draw_disc(canvas *self, point centre, float radius, colour ink)
{
    loop inner = circle(centre, radius - 0.5f, corners_for(radius));
    loop outer = circle(centre, radius + 0.5f, inner.count);
    fill_loop(self, &inner, centre, ink, ink);
    join_loops(self, &inner, ink, &outer, fade(ink, 0));
}

void draw_ring(canvas *self, point centre, float radius, float width, colour ink)
{
    loop middle = circle(centre, radius, corners_for(radius));
    loop inner = circle(centre, radius - width, middle.count);
    loop outer = circle(centre, radius + width, middle.count);
    join_loops(self, &inner, fade(ink, 0), &middle, ink);
    join_loops(self, &middle, ink, &outer, fade(ink, 0));
}

void draw_glow(canvas *self, point centre, float radius, colour ink)
{
    loop inner = circle(centre, radius * 0.45f, corners_for(radius / 2));
    loop outer = circle(centre, radius, inner.count);
    fill_loop(self, &inner, centre, ink, fade(ink, 0.3f));
    join_loops(self, &inner, fade(ink, 0.3f), &outer, fade(ink, 0));
}

void draw_line(canvas *self, point from, point to, float width, colour from_ink, colour to_ink)
{
    float angle = atan2f(to.y - from.y, to.x - from.x);
    for (int side = -1; side <= 1; side += 2) {
        float across = angle + (float)side * TURN / 4;
        draw_quad(self,
                  (SDL_Vertex[]){ vertex(from, from_ink), vertex(to, to_ink),
                                  vertex(point_towards(to, across, width), fade(to_ink, 0)),
                                  vertex(point_towards(from, across, width), fade(from_ink, 0)) });
    }
}

void draw_figure(canvas *self, const figure *shape, point centre, float size, float angle,
                 colour fill, colour edge)
{
    float along = size * cosf(angle), across = size * sinf(angle);
    loop placed = { .count = shape->count };
    for (int i = 0; i < shape->count; i++) {
        point corner = shape->corners[i];
        placed.corners[i] = (point){ centre.x + corner.x * along - corner.y * across,
                                     centre.y + corner.x * across + corner.y * along };
    }
    fill_loop(self, &placed, centre, fill, fill);
    for (int i = 0; i < placed.count; i++)
        draw_line(self, placed.corners[i], placed.corners[(i + 1) % placed.count], 1.8f, edge,
                  edge);
}

void draw_box(canvas *self, box area, colour ink)
{
    SDL_Color parts = colour_parts(ink);
    SDL_SetRenderDrawColor(self->renderer, parts.r, parts.g, parts.b, parts.a);
    SDL_RenderFillRectF(self->renderer, &area);
}

static loop rounded(box area, float grown)
{
    enum { RADIUS = 8, STEPS = 5 };
    float left = area.x + RADIUS, right = area.x + area.w - RADIUS;
    float top = area.y + RADIUS, bottom = area.y + area.h - RADIUS;
    const point pivots[] = { { right, bottom }, { left, bottom }, { left, top }, { right, top } };
    loop made = { .count = 0 };
    for (int quarter = 0; quarter < 4; quarter++)
        for (int step = 0; step <= STEPS; step++)
            made.corners[made.count++] = point_towards(
                pivots[quarter], TURN / 4 * ((float)quarter + (float)step / STEPS), RADIUS + grown);
    return made;
}

void draw_panel(canvas *self, box area)
{
    loop inner = rounded(area, -1.5f), rim = rounded(area, -0.5f), outer = rounded(area, 0.5f);
    fill_loop(self, &inner, (point){ area.x + area.w / 2, area.y + area.h / 2 }, PANEL_INK,
              PANEL_INK);
    join_loops(self, &inner, PANEL_INK, &rim, SLATE);
    join_loops(self, &rim, SLATE, &outer, fade(SLATE, 0));
}
