/* Draws arena's floor and what is on it. */
#include "tools/view/arena.h"

#include <math.h>
#include <string.h>

#define FLOOR_INK 0x101728ffu

static const figure ship = { 4, { { 1.5f, 0 }, { -1, 1 }, { -0.45f, 0 }, { -1, -1 } } };
static const figure drone = { 6,
                              { { 1.25f, 0 },
                                { 0.35f, 0.85f },
                                { -0.7f, 0.7f },
                                { -0.95f, 0 },
                                { -0.7f, -0.7f },
                                { 0.35f, -0.85f } } };
static const figure gem = { 4, { { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } } };

/* One entity, as it is about to be drawn. */
typedef struct sprite {
    tw_entity entity;
    point at, first; /* in the window; the second is where it was first seen */
    float radius;
    colour ink;
} sprite;

colour arena_colour_of(const scene *on, const char *name)
{
    static const colour others[] = { GREEN,       VIOLET,      0xff9f5affu,
                                     0xff8ad8ffu, 0x7c9cffffu, 0xc4e860ffu };
    const Player *own = tw_client_get(on->client, tw_client_get_status(on->client)->player, Player);
    if (own && strcmp(own->name, name) == 0)
        return CYAN;
    return others[SDL_crc32(0, name, strlen(name)) % SDL_arraysize(others)];
}

static void draw_floor(scene *on)
{
    canvas *screen = &on->screen;
    point low = scene_project(on, 0, 0), high = scene_project(on, ARENA_SIDE, ARENA_SIDE);
    box area = { .x = fmaxf(low.x, 0), .y = fmaxf(low.y, 0) };
    area.w = fminf(high.x, screen->width) - area.x;
    area.h = fminf(high.y, screen->height) - area.y;
    draw_box(screen, area, FLOOR_INK);
    scene_draw_grid(on, area);

    const point corners[] = { low, { high.x, low.y }, high, { low.x, high.y }, low };
    for (int i = 0; i < 4; i++) {
        draw_line(screen, corners[i], corners[i + 1], 14, fade(CYAN, 0.15f), fade(CYAN, 0.15f));
        draw_line(screen, corners[i], corners[i + 1], 1.5f, fade(CYAN, 0.7f), fade(CYAN, 0.7f));
    }
}

static float phase_of(const scene *on, const sprite *it)
{
    return (float)fmod(on->now * 2 + (double)(it->entity % 61), TURN);
}

static void draw_coin(scene *on, const sprite *it)
{
    draw_glow(&on->screen, it->at, it->radius * 3.5f,
              fade(it->ink, 0.35f + 0.1f * sinf(phase_of(on, it))));
    draw_disc(&on->screen, it->at, it->radius, it->ink);
    draw_ring(&on->screen, it->at, it->radius * 0.55f, 1, fade(NIGHT, 0.4f));
}

static void draw_magnet(scene *on, const sprite *it)
{
    draw_glow(&on->screen, it->at, it->radius * 3, fade(it->ink, 0.5f));
    draw_figure(&on->screen, &gem, it->at, it->radius, phase_of(on, it), fade(it->ink, 0.4f),
                it->ink);
}

/* A bullet flies straight, so its tail points to where it was first seen. */
static void draw_bullet(scene *on, const sprite *it)
{
    float dx = it->first.x - it->at.x, dy = it->first.y - it->at.y;
    point tail = point_towards(it->at, atan2f(dy, dx), fminf(hypotf(dx, dy), it->radius * 18));
    draw_line(&on->screen, tail, it->at, it->radius, fade(it->ink, 0), fade(it->ink, 0.8f));
    draw_glow(&on->screen, it->at, it->radius * 4, fade(it->ink, 0.5f));
    draw_disc(&on->screen, it->at, it->radius * 0.8f, WHITE);
}

static void draw_body(scene *on, const sprite *it, const figure *shape, float full_health)
{
    canvas *screen = &on->screen;
    const Heading *heading = tw_client_get(on->client, it->entity, Heading);
    const Health *health = tw_client_get(on->client, it->entity, Health);
    float angle = heading ? heading->angle : 0;
    if (!health) {
        draw_figure(screen, shape, it->at, it->radius, angle, 0, fade(GREY, 0.4f));
        return;
    }
    draw_glow(screen, it->at, it->radius * 3, fade(it->ink, 0.35f));
    draw_figure(screen, shape, it->at, it->radius, angle, fade(it->ink, 0.35f), it->ink);
    draw_disc(screen, point_towards(it->at, angle, it->radius * 0.25f), it->radius * 0.2f, WHITE);
    if (health->points < full_health) {
        box bar = { it->at.x - it->radius, it->at.y + it->radius * 1.7f, it->radius * 2, 3 };
        draw_box(screen, bar, SLATE);
        bar.w *= (float)health->points / full_health;
        draw_box(screen, bar, it->ink);
    }
}

static void draw_enemy(scene *on, const sprite *it)
{
    draw_body(on, it, &drone, ENEMY_HEALTH);
}

static void draw_player(scene *on, const sprite *it)
{
    if (tw_client_get(on->client, it->entity, Magnetic)) {
        float pulse = (float)fmod(on->now, 1);
        draw_ring(&on->screen, it->at, it->radius * (6 - 4 * pulse), 2, fade(VIOLET, pulse * 0.6f));
    }
    draw_body(on, it, &ship, FULL_HEALTH);
    pen label = { { it->at.x, it->at.y - it->radius * 1.6f - 9 }, it->ink, SMALL, CENTRE, 140 };
    draw_text(&on->screen, label, "%s", tw_client_get(on->client, it->entity, Player)->name);
}

/* From the bottom to the top. Sizes are metres. */
static const struct look {
    const tw_component *component;
    void (*draw)(scene *on, const sprite *it);
    colour ink;
    float radius, burst;
} looks[] = {
    { &Coin_component, draw_coin, GOLD, 0.3f, 1 },
    { &Magnet_component, draw_magnet, VIOLET, 0.55f, 2 },
    { &Bullet_component, draw_bullet, 0xffe2b0ffu, 0.14f, 0.7f },
    { &Enemy_component, draw_enemy, RED, BODY_RADIUS, 3 },
    { &Player_component, draw_player, CYAN, BODY_RADIUS, 4 },
};

static void draw_entity(arena *self, scene *on, tw_entity entity, const struct look *look)
{
    const Position *position = tw_client_get(on->client, entity, Position);
    if (!position)
        return;
    const Player *player = tw_client_get(on->client, entity, Player);
    colour ink = player ? arena_colour_of(on, player->name) : look->ink;
    point place = { position->x, position->y };
    sighting *seen = &self->sightings[entity % MAX_SIGHTINGS];
    *seen =
        (sighting){ entity, seen->entity == entity ? seen->first : place, place, ink, look->burst };

    sprite it = { entity, scene_project(on, place.x, place.y),
                  scene_project(on, seen->first.x, seen->first.y), look->radius * (float)on->scale,
                  ink };
    if (!scene_shows(on, it.at))
        return;
    look->draw(on, &it);
    Position newest;
    if (on->shows_newest && tw_client_read_newest(on->client, entity, &Position_component, &newest))
        scene_mark_newest(on, it.at, scene_project(on, newest.x, newest.y), it.radius);
}

void arena_draw_world(arena *self, scene *on)
{
    draw_floor(on);
    for (size_t kind = 0; kind < SDL_arraysize(looks); kind++) {
        tw_column all;
        tw_client_column(on->client, looks[kind].component, &all);
        for (uint32_t i = 0; i < all.count; i++)
            draw_entity(self, on, all.entities[i], &looks[kind]);
    }
    effects_draw(&self->flashes, on);
}
