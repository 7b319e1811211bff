#include "tools/view/spectator.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_ROUND_DOTS = 2000, HOVER_RADIUS = 14, MIN_SPAN = 10 };

#define MIN_SCALE 1e-9
#define MAX_SCALE 1e6
#define FITTING_SECONDS 0.5

typedef struct world_point {
    double x, y;
} world_point;

/* Reading positions. */

static double coordinate(const tw_component *position, const void *data, uint32_t axis)
{
    tw_value value = { .type = TW_F64 };
    if (axis < position->field_count)
        tw_field_get(position, data, field_at(position, axis)->name, &value);
    return value.type == TW_F64 && isfinite(value.as.number) ? value.as.number : 0;
}

static world_point position_of(const spectator *self, const tw_component *position,
                               const void *data)
{
    static const uint32_t axes[][2] = { { 0, 1 }, { 0, 2 }, { 1, 2 } };
    return (world_point){ coordinate(position, data, axes[self->plane][0]),
                          coordinate(position, data, axes[self->plane][1]) };
}

static const void *value_at(const tw_column *all, const tw_component *component, uint32_t row)
{
    return (const char *)all->values + (size_t)row * component->size;
}

/* The camera. */

static double clamp_scale(double scale)
{
    return fmin(fmax(scale, MIN_SCALE), MAX_SCALE);
}

static void zoom_at_mouse(viewport *vp, double factor)
{
    double before = vp->scale;
    vp->scale = clamp_scale(before * factor);
    vp->centre_x += (vp->mouse.x - vp->screen.width / 2) * (1 / before - 1 / vp->scale);
    vp->centre_y += (vp->mouse.y - vp->screen.height / 2) * (1 / before - 1 / vp->scale);
}

void spectator_handle_event(spectator *self, viewport *vp, const SDL_Event *event)
{
    const tw_component *position = tw_client_get_status(vp->client)->position;
    SDL_Keycode key = event->type == SDL_KEYDOWN ? event->key.keysym.sym : SDLK_UNKNOWN;
    if (event->type == SDL_MOUSEWHEEL) {
        zoom_at_mouse(vp, pow(1.2, event->wheel.y));
        self->manual_camera = true;
    } else if (event->type == SDL_MOUSEMOTION && event->motion.state) {
        vp->centre_x -= event->motion.xrel / vp->scale;
        vp->centre_y -= event->motion.yrel / vp->scale;
        self->manual_camera = true;
    } else if (key == SDLK_f) {
        self->manual_camera = false;
    } else if (key == SDLK_v && position && position->field_count > 2) {
        *self = (spectator){ .plane = (self->plane + 1) % 3 };
    }
}

static void fit(spectator *self, viewport *vp, const tw_component *position, const tw_column *all)
{
    world_point low = { INFINITY, INFINITY }, high = { -INFINITY, -INFINITY };
    for (uint32_t i = 0; i < all->count; i++) {
        world_point at = position_of(self, position, value_at(all, position, i));
        low = (world_point){ fmin(low.x, at.x), fmin(low.y, at.y) };
        high = (world_point){ fmax(high.x, at.x), fmax(high.y, at.y) };
    }
    double scale = 0.85 * fmin(vp->screen.width / fmax(high.x - low.x, MIN_SPAN),
                               vp->screen.height / fmax(high.y - low.y, MIN_SPAN));
    double fraction = self->fitted ? 1 - exp(-vp->elapsed / FITTING_SECONDS) : 1;
    vp->scale *= pow(clamp_scale(scale) / vp->scale, fraction);
    vp->centre_x = vp->centre_x * (1 - fraction) + (low.x / 2 + high.x / 2) * fraction;
    vp->centre_y = vp->centre_y * (1 - fraction) + (low.y / 2 + high.y / 2) * fraction;
    self->fitted = true;
}

/* The world. */

colour spectator_colour_of(tw_client *client, tw_entity entity)
{
    static const colour palette[] = { CYAN, GOLD, RED, GREEN, VIOLET, 0xff9f5affu, 0xff8ad8ffu };
    const tw_component *component;
    uint32_t kind = 0;
    for (uint32_t i = 0; (component = tw_client_component_at(client, i)); i++)
        kind += tw_client_get_component(client, entity, component) ? i + 1 : 0;
    return palette[kind % SDL_arraysize(palette)];
}

static void draw_dot(viewport *vp, tw_entity entity, point at, bool crowded)
{
    colour tint = spectator_colour_of(vp->client, entity);
    if (crowded) {
        draw_box(&vp->screen, (box){ at.x - 1, at.y - 1, 3, 3 }, tint);
    } else {
        draw_glow(&vp->screen, at, 12, fade(tint, 0.35f));
        draw_disc(&vp->screen, at, 4, tint);
    }
    if (tw_client_owns(vp->client, entity))
        draw_ring(&vp->screen, at, 9, 1.5f, WHITE);
}

void spectator_draw_world(spectator *self, viewport *vp)
{
    const tw_component *position = tw_client_get_status(vp->client)->position;
    tw_column all = { 0 };
    if (position)
        tw_client_column(vp->client, position, &all);
    if (all.count && !self->manual_camera)
        fit(self, vp, position, &all);
    viewport_draw_grid(vp, (box){ 0, 0, vp->screen.width, vp->screen.height });

    void *newest = all.count && vp->shows_newest ? malloc(position->size) : NULL;
    float nearest = HOVER_RADIUS;
    self->hovered = 0;
    for (uint32_t i = 0; i < all.count; i++) {
        world_point drawn = position_of(self, position, value_at(&all, position, i));
        point at = viewport_project(vp, drawn.x, drawn.y);
        if (!viewport_contains(vp, at))
            continue;
        draw_dot(vp, all.entities[i], at, all.count > MAX_ROUND_DOTS);
        if (newest && tw_client_read_newest(vp->client, all.entities[i], position, newest)) {
            world_point received = position_of(self, position, newest);
            viewport_mark_newest(vp, at, viewport_project(vp, received.x, received.y), 4);
        }
        float distance = hypotf(at.x - vp->mouse.x, at.y - vp->mouse.y);
        if (distance < nearest) {
            nearest = distance;
            self->hovered = all.entities[i];
        }
    }
    free(newest);
}
