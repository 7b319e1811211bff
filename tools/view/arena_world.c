/* Draws arena's floor and what is on it. */
#include "tools/view/arena.h"

#include <math.h>
#include <string.h>

#define FLOOR_TINT 0x101728ffu

static const polygon ship = { 4, { { 1.5f, 0 }, { -1, 1 }, { -0.45f, 0 }, { -1, -1 } } };
static const polygon drone = { 6,
                               { { 1.25f, 0 },
                                 { 0.35f, 0.85f },
                                 { -0.7f, 0.7f },
                                 { -0.95f, 0 },
                                 { -0.7f, -0.7f },
                                 { 0.35f, -0.85f } } };
static const polygon gem = { 4, { { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } } };

/* One entity, as it is about to be drawn. */
typedef struct sprite {
    tw_entity entity;
    point at, first; /* in the window; `first` is where it first appeared */
    float radius;
    colour tint;
} sprite;

colour arena_colour_of(const viewport *vp, const char *name)
{
    static const colour others[] = { GREEN,       VIOLET,      0xff9f5affu,
                                     0xff8ad8ffu, 0x7c9cffffu, 0xc4e860ffu };
    const Player *own = tw_client_get(vp->client, tw_client_get_status(vp->client)->player, Player);
    if (own && strcmp(own->name, name) == 0)
        return CYAN;
    return others[SDL_crc32(0, name, strlen(name)) % SDL_arraysize(others)];
}

static void draw_floor(viewport *vp)
{
    canvas *screen = &vp->screen;
    point low = viewport_project(vp, 0, 0), high = viewport_project(vp, ARENA_SIDE, ARENA_SIDE);
    box area = { .x = fmaxf(low.x, 0), .y = fmaxf(low.y, 0) };
    area.w = fminf(high.x, screen->width) - area.x;
    area.h = fminf(high.y, screen->height) - area.y;
    draw_box(screen, area, FLOOR_TINT);
    viewport_draw_grid(vp, area);

    const point corners[] = { low, { high.x, low.y }, high, { low.x, high.y }, low };
    for (int i = 0; i < 4; i++) {
        draw_line(screen, corners[i], corners[i + 1], 14, fade(CYAN, 0.15f), fade(CYAN, 0.15f));
        draw_line(screen, corners[i], corners[i + 1], 1.5f, fade(CYAN, 0.7f), fade(CYAN, 0.7f));
    }
}

static float phase_of(const viewport *vp, const sprite *self)
{
    return (float)fmod(vp->now * 2 + (double)(self->entity % 61), TURN);
}

static void draw_coin(viewport *vp, const sprite *self)
{
    draw_glow(&vp->screen, self->at, self->radius * 3.5f,
              fade(self->tint, 0.35f + 0.1f * sinf(phase_of(vp, self))));
    draw_disc(&vp->screen, self->at, self->radius, self->tint);
    draw_ring(&vp->screen, self->at, self->radius * 0.55f, 1, fade(BACKDROP, 0.4f));
}

static void draw_magnet(viewport *vp, const sprite *self)
{
    draw_glow(&vp->screen, self->at, self->radius * 3, fade(self->tint, 0.5f));
    draw_polygon(&vp->screen, &gem, self->at, self->radius, phase_of(vp, self),
                 fade(self->tint, 0.4f), self->tint);
}

/* A bullet flies straight, so its tail points to where it was first seen. */
static void draw_bullet(viewport *vp, const sprite *self)
{
    float dx = self->first.x - self->at.x, dy = self->first.y - self->at.y;
    point tail = point_towards(self->at, atan2f(dy, dx), fminf(hypotf(dx, dy), self->radius * 18));
    draw_line(&vp->screen, tail, self->at, self->radius, fade(self->tint, 0),
              fade(self->tint, 0.8f));
    draw_glow(&vp->screen, self->at, self->radius * 4, fade(self->tint, 0.5f));
    draw_disc(&vp->screen, self->at, self->radius * 0.8f, WHITE);
}

static void draw_body(viewport *vp, const sprite *self, const polygon *shape, float full_health)
{
    canvas *screen = &vp->screen;
    const Heading *heading = tw_client_get(vp->client, self->entity, Heading);
    const Health *health = tw_client_get(vp->client, self->entity, Health);
    float angle = heading ? heading->angle : 0;
    if (!health) {
        draw_polygon(screen, shape, self->at, self->radius, angle, 0, fade(GREY, 0.4f));
        return;
    }
    draw_glow(screen, self->at, self->radius * 3, fade(self->tint, 0.35f));
    draw_polygon(screen, shape, self->at, self->radius, angle, fade(self->tint, 0.35f), self->tint);
    draw_disc(screen, point_towards(self->at, angle, self->radius * 0.25f), self->radius * 0.2f,
              WHITE);
    if (health->points < full_health) {
        box bar = { self->at.x - self->radius, self->at.y + self->radius * 1.7f, self->radius * 2,
                    3 };
        draw_box(screen, bar, SLATE);
        bar.w *= (float)health->points / full_health;
        draw_box(screen, bar, self->tint);
    }
}

static void draw_enemy(viewport *vp, const sprite *self)
{
    draw_body(vp, self, &drone, ENEMY_HEALTH);
}

static void draw_player(viewport *vp, const sprite *self)
{
    if (tw_client_get(vp->client, self->entity, Magnetic)) {
        float pulse = (float)fmod(vp->now, 1);
        draw_ring(&vp->screen, self->at, self->radius * (6 - 4 * pulse), 2,
                  fade(VIOLET, pulse * 0.6f));
    }
    draw_body(vp, self, &ship, FULL_HEALTH);
    pen label = {
        { self->at.x, self->at.y - self->radius * 1.6f - 9 }, self->tint, SMALL, CENTRE, 140
    };
    draw_text(&vp->screen, label, "%s", tw_client_get(vp->client, self->entity, Player)->name);
}

/* In drawing order. Sizes are in metres. */
static const struct sprite_kind {
    const tw_component *component;
    void (*draw)(viewport *vp, const sprite *self);
    colour tint;
    float radius, burst;
} sprite_kinds[] = {
    { &Coin_component, draw_coin, GOLD, 0.3f, 1 },
    { &Magnet_component, draw_magnet, VIOLET, 0.55f, 2 },
    { &Bullet_component, draw_bullet, 0xffe2b0ffu, 0.14f, 0.7f },
    { &Enemy_component, draw_enemy, RED, BODY_RADIUS, 3 },
    { &Player_component, draw_player, CYAN, BODY_RADIUS, 4 },
};

static void draw_entity(arena *self, viewport *vp, tw_entity entity, const struct sprite_kind *kind)
{
    const Position *position = tw_client_get(vp->client, entity, Position);
    if (!position)
        return;
    const Player *player = tw_client_get(vp->client, entity, Player);
    colour tint = player ? arena_colour_of(vp, player->name) : kind->tint;
    point place = { position->x, position->y };
    drawn_entity *drawn = &self->drawn[entity % MAX_DRAWN];
    *drawn = (drawn_entity){ entity, drawn->entity == entity ? drawn->first : place, place, tint,
                             kind->burst };

    sprite shown = { entity, viewport_project(vp, place.x, place.y),
                     viewport_project(vp, drawn->first.x, drawn->first.y),
                     kind->radius * (float)vp->scale, tint };
    if (!viewport_contains(vp, shown.at))
        return;
    kind->draw(vp, &shown);
    Position newest;
    if (vp->shows_newest && tw_client_read_newest(vp->client, entity, &Position_component, &newest))
        viewport_mark_newest(vp, shown.at, viewport_project(vp, newest.x, newest.y), shown.radius);
}

void arena_draw_world(arena *self, viewport *vp)
{
    draw_floor(vp);
    for (size_t kind = 0; kind < SDL_arraysize(sprite_kinds); kind++) {
        tw_column all;
        tw_client_column(vp->client, sprite_kinds[kind].component, &all);
        for (uint32_t i = 0; i < all.count; i++)
            draw_entity(self, vp, all.entities[i], &sprite_kinds[kind]);
    }
    effects_draw(&self->effects, vp);
}
