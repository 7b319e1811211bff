#include "tools/view/spectator.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_ROUND_DOTS = 2000, REACH = 14, LEAST_SPAN = 10 };

#define MIN_SCALE 1e-9
#define MAX_SCALE 1e6
#define FITTING_SECONDS 0.5

typedef struct place {
    double x, y;
} place;

/* Reading positions. */

static double coordinate(const tw_component *position, const void *data, uint32_t axis)
{
    tw_value value = { .type = TW_F64 };
    if (axis < position->field_count)
        tw_field_get(position, data, field_at(position, axis)->name, &value);
    return value.type == TW_F64 && isfinite(value.as.number) ? value.as.number : 0;
}

static place place_of(const spectator *self, const tw_component *position, const void *data)
{
    static const uint32_t axes[][2] = { { 0, 1 }, { 0, 2 }, { 1, 2 } };
    return (place){ coordinate(position, data, axes[self->plane][0]),
                    coordinate(position, data, axes[self->plane][1]) };
}

static const void *value_at(const tw_column *all, const tw_component *component, uint32_t row)
{
    return (const char *)all->values + (size_t)row * component->size;
}

/* The camera. */

static double within_scales(double scale)
{
    return fmin(fmax(scale, MIN_SCALE), MAX_SCALE);
}

static void zoom_at_mouse(scene *on, double factor)
{
    double before = on->scale;
    on->scale = within_scales(before * factor);
    on->centre_x += (on->mouse.x - on->screen.width / 2) * (1 / before - 1 / on->scale);
    on->centre_y += (on->mouse.y - on->screen.height / 2) * (1 / before - 1 / on->scale);
}

void spectator_take_event(spectator *self, scene *on, const SDL_Event *event)
{
    const tw_component *position = tw_client_get_status(on->client)->position;
    SDL_Keycode key = event->type == SDL_KEYDOWN ? event->key.keysym.sym : SDLK_UNKNOWN;
    if (event->type == SDL_MOUSEWHEEL) {
        zoom_at_mouse(on, pow(1.2, event->wheel.y));
        self->steered = true;
    } else if (event->type == SDL_MOUSEMOTION && event->motion.state) {
        on->centre_x -= event->motion.xrel / on->scale;
        on->centre_y -= event->motion.yrel / on->scale;
        self->steered = true;
    } else if (key == SDLK_f) {
        self->steered = false;
    } else if (key == SDLK_v && position && position->field_count > 2) {
        *self = (spectator){ .plane = (self->plane + 1) % 3 };
    }
}

static void fit(spectator *self, scene *on, const tw_component *position, const tw_column *all)
{
    place low = { INFINITY, INFINITY }, high = { -INFINITY, -INFINITY };
    for (uint32_t i = 0; i < all->count; i++) {
        place at = place_of(self, position, value_at(all, position, i));
        low = (place){ fmin(low.x, at.x), fmin(low.y, at.y) };
        high = (place){ fmax(high.x, at.x), fmax(high.y, at.y) };
    }
    double scale = 0.85 * fmin(on->screen.width / fmax(high.x - low.x, LEAST_SPAN),
                               on->screen.height / fmax(high.y - low.y, LEAST_SPAN));
    double share = self->fitted ? 1 - exp(-on->elapsed / FITTING_SECONDS) : 1;
    on->scale *= pow(within_scales(scale) / on->scale, share);
    on->centre_x = on->centre_x * (1 - share) + (low.x / 2 + high.x / 2) * share;
    on->centre_y = on->centre_y * (1 - share) + (low.y / 2 + high.y / 2) * share;
    self->fitted = true;
}

/* The world. */

colour spectator_colour_of(tw_client *client, tw_entity entity)
{
    static const colour inks[] = { CYAN, GOLD, RED, GREEN, VIOLET, 0xff9f5affu, 0xff8ad8ffu };
    const tw_component *component;
    uint32_t kind = 0;
    for (uint32_t i = 0; (component = tw_client_component_at(client, i)); i++)
        kind += tw_client_get_component(client, entity, component) ? i + 1 : 0;
    return inks[kind % SDL_arraysize(inks)];
}

static void draw_dot(scene *on, tw_entity entity, point at, bool crowded)
{
    colour ink = spectator_colour_of(on->client, entity);
    if (crowded) {
        draw_box(&on->screen, (box){ at.x - 1, at.y - 1, 3, 3 }, ink);
    } else {
        draw_glow(&on->screen, at, 12, fade(ink, 0.35f));
        draw_disc(&on->screen, at, 4, ink);
    }
    if (tw_client_owns(on->client, entity))
        draw_ring(&on->screen, at, 9, 1.5f, WHITE);
}

void spectator_draw_world(spectator *self, scene *on)
{
    const tw_component *position = tw_client_get_status(on->client)->position;
    tw_column all = { 0 };
    if (position)
        tw_client_column(on->client, position, &all);
    if (all.count && !self->steered)
        fit(self, on, position, &all);
    scene_draw_grid(on, (box){ 0, 0, on->screen.width, on->screen.height });

    void *newest = all.count && on->shows_newest ? malloc(position->size) : NULL;
    float nearest = REACH;
    self->pointed_at = 0;
    for (uint32_t i = 0; i < all.count; i++) {
        place drawn = place_of(self, position, value_at(&all, position, i));
        point at = scene_project(on, drawn.x, drawn.y);
        if (!scene_shows(on, at))
            continue;
        draw_dot(on, all.entities[i], at, all.count > MAX_ROUND_DOTS);
        if (newest && tw_client_read_newest(on->client, all.entities[i], position, newest)) {
            place heard = place_of(self, position, newest);
            scene_mark_newest(on, at, scene_project(on, heard.x, heard.y), 4);
        }
        float distance = hypotf(at.x - on->mouse.x, at.y - on->mouse.y);
        if (distance < nearest) {
            nearest = distance;
            self->pointed_at = all.entities[i];
        }
    }
    free(newest);
}
