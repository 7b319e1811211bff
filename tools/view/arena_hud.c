/* Draws what lies over arena's world: scores, feeds, the map and the player's own state. */
#include "tools/view/arena.h"

#include <math.h>

enum { SCORE_ROWS = 6, SCORES_WIDTH = 240, ROW_PITCH = 21, MAP_SIDE = 150, VITALS_WIDTH = 230 };

static bool outranks(const Player *one, const Player *other)
{
    if (one->kills != other->kills)
        return one->kills > other->kills;
    return one->coins != other->coins ? one->coins > other->coins
                                      : SDL_strcmp(one->name, other->name) < 0;
}

/* Fills `best` in order, and returns how many it holds. */
static int rank_players(const scene *on, const Player *best[SCORE_ROWS + 1])
{
    tw_column all;
    tw_client_column(on->client, &Player_component, &all);
    const Player *players = all.values;
    int count = 0;
    for (uint32_t i = 0; i < all.count; i++) {
        int place = count;
        for (; place > 0 && outranks(&players[i], best[place - 1]); place--)
            best[place] = best[place - 1];
        best[place] = &players[i];
        count += count < SCORE_ROWS;
    }
    return count;
}

/* Returns the panel's lower edge. The player's own row is always among those shown. */
static float draw_scores(scene *on, const Player *own)
{
    canvas *screen = &on->screen;
    const Player *best[SCORE_ROWS + 1];
    int count = rank_players(on, best);
    if (count && own && outranks(best[count - 1], own))
        best[count - 1] = own;

    box area = { screen->width - MARGIN - SCORES_WIDTH, MARGIN, SCORES_WIDTH,
                 (float)(count * ROW_PITCH + 38) };
    draw_panel(screen, area);
    float name_x = area.x + 12, kills_x = area.x + area.w - 62, coins_x = area.x + area.w - 12;
    float y = area.y + 18;
    draw_text(screen, (pen){ { name_x, y }, GREY, .face = SMALL }, "players in view");
    draw_text(screen, (pen){ { kills_x, y }, GREY, SMALL, .align = RIGHT }, "kills");
    draw_text(screen, (pen){ { coins_x, y }, GREY, SMALL, .align = RIGHT }, "coins");
    for (int i = 0; i < count; i++) {
        y += ROW_PITCH;
        pen name = { { name_x, y },
                     arena_colour_of(on, best[i]->name),
                     own && best[i] == own ? BOLD : PLAIN,
                     .room = 125 };
        draw_text(screen, name, "%s", best[i]->name);
        draw_text(screen, (pen){ { kills_x, y }, WHITE, .align = RIGHT }, "%u", best[i]->kills);
        draw_text(screen, (pen){ { coins_x, y }, GOLD, .align = RIGHT }, "%u", best[i]->coins);
    }
    return area.y + area.h;
}

static void draw_on_map(scene *on, box map, const tw_component *kind, float size, colour ink)
{
    tw_column all;
    tw_client_column(on->client, kind, &all);
    for (uint32_t i = 0; i < all.count; i++) {
        const Position *at = tw_client_get(on->client, all.entities[i], Position);
        colour own_ink = tw_client_owns(on->client, all.entities[i]) ? CYAN : ink;
        if (at)
            draw_box(&on->screen,
                     (box){ map.x + map.w * at->x / ARENA_SIDE - size / 2,
                            map.y + map.h * at->y / ARENA_SIDE - size / 2, size, size },
                     own_ink);
    }
}

/* The whole arena, which shows how little of it the server sends. */
static void draw_map(scene *on)
{
    box area = { on->screen.width - MARGIN - MAP_SIDE, on->screen.height - MARGIN - MAP_SIDE,
                 MAP_SIDE, MAP_SIDE };
    draw_panel(&on->screen, area);
    box map = { area.x + 6, area.y + 6, area.w - 12, area.h - 12 };
    draw_on_map(on, map, &Coin_component, 1, fade(GOLD, 0.7f));
    draw_on_map(on, map, &Enemy_component, 2, RED);
    draw_on_map(on, map, &Player_component, 4, WHITE);
}

static void draw_vitals(scene *on, const tw_client_status *status)
{
    canvas *screen = &on->screen;
    const Health *health = tw_client_get(on->client, status->player, Health);
    const Inventory *inventory = tw_client_get(on->client, status->player, Inventory);
    box area = { roundf((screen->width - VITALS_WIDTH) / 2), screen->height - MARGIN - 56,
                 VITALS_WIDTH, 56 };
    draw_panel(screen, area);
    draw_text(screen, (pen){ { area.x + 12, area.y + 18 }, GREY, .face = SMALL }, "health");
    draw_text(screen, (pen){ { area.x + 12, area.y + 38 }, GREY, .face = SMALL }, "beam");

    box bar = { area.x + 60, area.y + 14, 158, 9 };
    draw_box(screen, bar, SLATE);
    float share = health ? (float)health->points / FULL_HEALTH : 0;
    if (share > 0) /* SDL draws a box of no width one pixel wide */
        draw_box(screen, (box){ bar.x, bar.y, bar.w * share, bar.h }, share > 0.3f ? GREEN : RED);

    bool ready = inventory && status->input_tick >= inventory->beam_ready_tick;
    for (int cell = 0; cell < MAX_CELLS; cell++) {
        colour ink = inventory && cell < inventory->cells ? fade(CYAN, ready ? 1 : 0.4f) : SLATE;
        draw_box(screen, (box){ bar.x + (float)cell * 16, bar.y + 20, 14, bar.h }, ink);
    }
}

static void draw_death(scene *on, const tw_client_status *status)
{
    canvas *screen = &on->screen;
    const Dead *dead = tw_client_get(on->client, status->player, Dead);
    if (!dead)
        return;
    double seconds = fmax((double)dead->until_tick - status->drawn_tick, 0) / status->tick_rate;
    draw_box(screen, (box){ 0, 0, screen->width, screen->height }, fade(RED, 0.08f));
    draw_text(screen,
              (pen){ { screen->width / 2, screen->height * 0.36f }, WHITE, LARGE, .align = CENTRE },
              "Back in %.1f", seconds);
}

static void draw_chat(const arena *self, scene *on)
{
    canvas *screen = &on->screen;
    box entry = { MARGIN, screen->height - MARGIN - 30,
                  (screen->width - VITALS_WIDTH) / 2 - 2 * MARGIN, 30 };
    point at = { entry.x + 10, entry.y + 15 };
    feed_draw(&self->chat, on,
              (pen){ { at.x, at.y - 56 }, WHITE, .room = screen->width - MAP_SIDE - 200 },
              -ROW_PITCH);
    if (!self->typing) {
        draw_text(screen, (pen){ at, GREY, SMALL, .room = entry.w },
                  "WASD move · left click fire · right click beam · Enter chat");
        return;
    }

    /* Measured in no ink first, so that a long line shows its end. */
    draw_panel(screen, entry);
    float width = draw_text(screen, (pen){ .at = at }, "%s|", self->draft.text);
    at.x -= fmaxf(width - (entry.w - 20), 0);
    SDL_RenderSetClipRect(screen->renderer, &(SDL_Rect){ (int)entry.x + 8, (int)entry.y,
                                                         (int)entry.w - 16, (int)entry.h });
    draw_text(screen, (pen){ at, .ink = WHITE }, "%s|", self->draft.text);
    SDL_RenderSetClipRect(screen->renderer, NULL);
}

static void draw_sight(scene *on)
{
    for (int arm = 0; arm < 4; arm++) {
        float angle = TURN * (float)arm / 4;
        draw_line(&on->screen, point_towards(on->mouse, angle, 5),
                  point_towards(on->mouse, angle, 13), 1.5f, WHITE, fade(WHITE, 0.5f));
    }
}

void arena_draw_hud(const arena *self, scene *on)
{
    const tw_client_status *status = tw_client_get_status(on->client);
    draw_death(on, status);
    float below = draw_scores(on, tw_client_get(on->client, status->player, Player));
    feed_draw(
        &self->kills, on,
        (pen){ { on->screen.width - MARGIN - 12, below + 20 }, GREY, .align = RIGHT, .room = 180 },
        ROW_PITCH);
    draw_map(on);
    draw_vitals(on, status);
    draw_chat(self, on);
    draw_sight(on);
}
