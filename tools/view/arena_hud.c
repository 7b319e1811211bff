/* Draws arena's HUD: scores, the kill feed, chat, the map and the player's status. */
#include "tools/view/arena.h"

#include <math.h>

enum { SCORE_ROWS = 6, SCORES_WIDTH = 240, ROW_PITCH = 21, MAP_SIDE = 150, STATUS_WIDTH = 230 };

static bool outranks(const Player *one, const Player *other)
{
    if (one->kills != other->kills)
        return one->kills > other->kills;
    return one->coins != other->coins ? one->coins > other->coins
                                      : SDL_strcmp(one->name, other->name) < 0;
}

/* Fills `best` in order, and returns how many it holds. */
static int rank_players(const viewport *vp, const Player *best[SCORE_ROWS + 1])
{
    tw_column all;
    tw_client_column(vp->client, &Player_component, &all);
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
static float draw_scores(viewport *vp, const Player *own)
{
    canvas *screen = &vp->screen;
    const Player *best[SCORE_ROWS + 1];
    int count = rank_players(vp, best);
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
                     arena_colour_of(vp, best[i]->name),
                     own && best[i] == own ? BOLD : PLAIN,
                     .max_width = 125 };
        draw_text(screen, name, "%s", best[i]->name);
        draw_text(screen, (pen){ { kills_x, y }, WHITE, .align = RIGHT }, "%u", best[i]->kills);
        draw_text(screen, (pen){ { coins_x, y }, GOLD, .align = RIGHT }, "%u", best[i]->coins);
    }
    return area.y + area.h;
}

static void draw_on_map(viewport *vp, box map, const tw_component *kind, float size, colour tint)
{
    tw_column all;
    tw_client_column(vp->client, kind, &all);
    for (uint32_t i = 0; i < all.count; i++) {
        const Position *at = tw_client_get(vp->client, all.entities[i], Position);
        colour own_tint = tw_client_owns(vp->client, all.entities[i]) ? CYAN : tint;
        if (at)
            draw_box(&vp->screen,
                     (box){ map.x + map.w * at->x / ARENA_SIDE - size / 2,
                            map.y + map.h * at->y / ARENA_SIDE - size / 2, size, size },
                     own_tint);
    }
}

/* The whole arena, which shows how little of it the server sends. */
static void draw_map(viewport *vp)
{
    box area = { vp->screen.width - MARGIN - MAP_SIDE, vp->screen.height - MARGIN - MAP_SIDE,
                 MAP_SIDE, MAP_SIDE };
    draw_panel(&vp->screen, area);
    box map = { area.x + 6, area.y + 6, area.w - 12, area.h - 12 };
    draw_on_map(vp, map, &Coin_component, 1, fade(GOLD, 0.7f));
    draw_on_map(vp, map, &Enemy_component, 2, RED);
    draw_on_map(vp, map, &Player_component, 4, WHITE);
}

static void draw_status_bars(viewport *vp, const tw_client_status *status)
{
    canvas *screen = &vp->screen;
    const Health *health = tw_client_get(vp->client, status->player, Health);
    const Inventory *inventory = tw_client_get(vp->client, status->player, Inventory);
    box area = { roundf((screen->width - STATUS_WIDTH) / 2), screen->height - MARGIN - 56,
                 STATUS_WIDTH, 56 };
    draw_panel(screen, area);
    draw_text(screen, (pen){ { area.x + 12, area.y + 18 }, GREY, .face = SMALL }, "health");
    draw_text(screen, (pen){ { area.x + 12, area.y + 38 }, GREY, .face = SMALL }, "beam");

    box bar = { area.x + 60, area.y + 14, 158, 9 };
    draw_box(screen, bar, SLATE);
    float fraction = health ? (float)health->points / FULL_HEALTH : 0;
    if (fraction > 0) /* SDL draws a box of no width one pixel wide */
        draw_box(screen, (box){ bar.x, bar.y, bar.w * fraction, bar.h },
                 fraction > 0.3f ? GREEN : RED);

    bool ready = inventory && status->input_tick >= inventory->beam_ready_tick;
    for (int cell = 0; cell < MAX_CELLS; cell++) {
        colour tint = inventory && cell < inventory->cells ? fade(CYAN, ready ? 1 : 0.4f) : SLATE;
        draw_box(screen, (box){ bar.x + (float)cell * 16, bar.y + 20, 14, bar.h }, tint);
    }
}

static void draw_death(viewport *vp, const tw_client_status *status)
{
    canvas *screen = &vp->screen;
    const Dead *dead = tw_client_get(vp->client, status->player, Dead);
    if (!dead)
        return;
    double seconds = fmax((double)dead->until_tick - status->drawn_tick, 0) / status->tick_rate;
    draw_box(screen, (box){ 0, 0, screen->width, screen->height }, fade(RED, 0.08f));
    draw_text(screen,
              (pen){ { screen->width / 2, screen->height * 0.36f }, WHITE, LARGE, .align = CENTRE },
              "Back in %.1f", seconds);
}

static void draw_chat(const arena *self, viewport *vp)
{
    canvas *screen = &vp->screen;
    box entry = { MARGIN, screen->height - MARGIN - 30,
                  (screen->width - STATUS_WIDTH) / 2 - 2 * MARGIN, 30 };
    point at = { entry.x + 10, entry.y + 15 };
    text_feed_draw(&self->chat, vp,
                   (pen){ { at.x, at.y - 56 }, WHITE, .max_width = screen->width - MAP_SIDE - 200 },
                   -ROW_PITCH);
    if (!self->typing) {
        draw_text(screen, (pen){ at, GREY, SMALL, .max_width = entry.w },
                  "WASD move · left click fire · right click beam · Enter chat");
        return;
    }

    /* Draws the text transparent first to measure it, so that a long line shows its end. */
    draw_panel(screen, entry);
    float width = draw_text(screen, (pen){ .at = at }, "%s|", self->draft.text);
    at.x -= fmaxf(width - (entry.w - 20), 0);
    SDL_RenderSetClipRect(screen->renderer, &(SDL_Rect){ (int)entry.x + 8, (int)entry.y,
                                                         (int)entry.w - 16, (int)entry.h });
    draw_text(screen, (pen){ at, .tint = WHITE }, "%s|", self->draft.text);
    SDL_RenderSetClipRect(screen->renderer, NULL);
}

static void draw_crosshair(viewport *vp)
{
    for (int arm = 0; arm < 4; arm++) {
        float angle = TURN * (float)arm / 4;
        draw_line(&vp->screen, point_towards(vp->mouse, angle, 5),
                  point_towards(vp->mouse, angle, 13), 1.5f, WHITE, fade(WHITE, 0.5f));
    }
}

void arena_draw_hud(const arena *self, viewport *vp)
{
    const tw_client_status *status = tw_client_get_status(vp->client);
    draw_death(vp, status);
    float below = draw_scores(vp, tw_client_get(vp->client, status->player, Player));
    text_feed_draw(&self->kills, vp,
                   (pen){ { vp->screen.width - MARGIN - 12, below + 20 },
                          GREY,
                          .align = RIGHT,
                          .max_width = 180 },
                   ROW_PITCH);
    draw_map(vp);
    draw_status_bars(vp, status);
    draw_chat(self, vp);
    draw_crosshair(vp);
}
