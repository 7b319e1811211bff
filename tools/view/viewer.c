#include "tools/view/viewer.h"

#include <string.h>
#include <time.h>

enum { SWITCH_PITCH = 20, HEADER_HEIGHT = 122 };

/* Connecting. */

bool viewer_open(viewer *self, const viewer_options *options, error *problem)
{
    memset(self, 0, sizeof *self);
    self->options = *options;
    self->shown.scale = 1;
    self->shown.mouse = (point){ (float)options->width * 0.6f, (float)options->height / 2 };
    self->mode = TW_INTERPOLATE | TW_PREDICT;
    if (!canvas_open(&self->shown.screen, options->width, options->height, problem))
        return false;

    /* Leniently, since the game is not known until the join. */
    self->options.client.components = arena_components;
    self->options.client.lenient = true;
    self->shown.client = tw_client_connect(&self->options.client);
    return self->shown.client || error_fail(problem, "out of memory");
}

void viewer_close(viewer *self)
{
    tw_client_destroy(self->shown.client);
    canvas_close(&self->shown.screen);
}

/* Only a game's own code can predict it. */
static uint32_t mode_in_force(const viewer *self)
{
    return self->plays ? self->mode : self->mode & TW_INTERPOLATE;
}

/* Events. */

static void take_key(viewer *self, SDL_Keycode key)
{
    self->mode ^= key == SDLK_p ? TW_PREDICT : key == SDLK_i ? TW_INTERPOLATE : 0;
    self->shown.shows_newest ^= key == SDLK_g;
    self->hides_graph ^= key == SDLK_n;
    self->wants_screenshot |= key == SDLK_F12;
    self->wants_to_quit |= key == SDLK_ESCAPE;
}

static void take_event(viewer *self, const SDL_Event *event)
{
    self->wants_to_quit |= event->type == SDL_QUIT;
    if (event->type == SDL_MOUSEMOTION)
        self->shown.mouse = (point){ (float)event->motion.x, (float)event->motion.y };
    if (!self->plays)
        spectator_take_event(&self->watcher, &self->shown, event);
    else if (arena_take_event(&self->game, &self->shown, event))
        return;
    if (event->type == SDL_KEYDOWN && !event->key.repeat)
        take_key(self, event->key.keysym.sym);
}

/* Drawing. */

static void draw_header(viewer *self)
{
    canvas *screen = &self->shown.screen;
    draw_panel(screen, (box){ MARGIN, MARGIN, NETGRAPH_WIDTH, HEADER_HEIGHT });
    float left = MARGIN + 12, right = MARGIN + NETGRAPH_WIDTH - 12, y = MARGIN + 19;
    draw_text(screen, (pen){ { left, y }, WHITE, BOLD, .room = 100 }, "%s",
              tw_client_get_status(self->shown.client)->game);
    draw_text(screen, (pen){ { right, y }, GREY, SMALL, RIGHT, 130 }, "%s",
              self->options.client.address);

    const struct {
        const char *key, *name;
        bool on;
    } switches[] = {
        { "P", "prediction", mode_in_force(self) & TW_PREDICT },
        { "I", "interpolation", self->mode & TW_INTERPOLATE },
        { "G", "server's positions", self->shown.shows_newest },
        { "N", "network graph", !self->hides_graph },
    };
    y += 4;
    for (size_t i = 0; i < SDL_arraysize(switches); i++) {
        bool on = switches[i].on;
        y += SWITCH_PITCH;
        draw_box(screen, (box){ left, y - 8, 16, 16 }, SLATE);
        draw_text(screen, (pen){ { left + 8, y }, WHITE, SMALL, .align = CENTRE }, "%s",
                  switches[i].key);
        draw_text(screen, (pen){ { left + 26, y }, on ? WHITE : GREY, .face = SMALL }, "%s",
                  switches[i].name);
        draw_text(screen, (pen){ { right, y }, on ? GREEN : GREY, SMALL, .align = RIGHT },
                  on ? "on" : "off");
    }
}

static void draw_trouble(viewer *self)
{
    static const char *const headlines[] = {
        [TW_CONNECTING] = "Connecting", [TW_RESUMING] = "Reconnecting", [TW_CLOSED] = "Disconnected"
    };
    canvas *screen = &self->shown.screen;
    const char *detail = self->state == TW_CLOSED ? tw_client_error(self->shown.client)
                                                  : self->options.client.address;
    point at = { screen->width / 2, screen->height / 2 - 16 };
    draw_box(screen, (box){ 0, 0, screen->width, screen->height }, fade(NIGHT, 0.75f));
    draw_text(screen, (pen){ at, WHITE, LARGE, .align = CENTRE }, "%s", headlines[self->state]);
    draw_text(screen, (pen){ { at.x, at.y + 32 }, GREY, PLAIN, CENTRE, screen->width }, "%s",
              detail);
}

static void draw_game(viewer *self)
{
    scene *shown = &self->shown;
    if (!self->plays) {
        spectator_draw_world(&self->watcher, shown);
        spectator_draw_hud(&self->watcher, shown);
    } else {
        arena_follow(&self->game, shown);
        arena_draw_world(&self->game, shown);
        arena_draw_hud(&self->game, shown);
    }
    draw_header(self);
    netgraph_sample(&self->graph, shown);
    if (!self->hides_graph)
        netgraph_draw(&self->graph, &shown->screen, (point){ MARGIN, MARGIN + HEADER_HEIGHT + 8 });
}

static void save_screenshot(viewer *self)
{
    char path[64];
    struct tm local;
    strftime(path, sizeof path, "tickwire-%Y%m%d-%H%M%S.png",
             localtime_r(&(time_t){ time(NULL) }, &local));
    error problem;
    if (canvas_save(&self->shown.screen, path, &problem))
        feed_add(&self->notices, self->shown.now, GREEN, "Saved", "%s", path);
    else
        feed_add(&self->notices, self->shown.now, RED, "Sorry,", "%s", problem.text);
    self->wants_screenshot = false;
}

static void draw(viewer *self, bool joined)
{
    canvas_clear(&self->shown.screen);
    if (joined)
        draw_game(self);
    if (self->state != TW_CONNECTED)
        draw_trouble(self);
    if (self->wants_screenshot)
        save_screenshot(self);
    feed_draw(&self->notices, &self->shown,
              (pen){ { 2 * MARGIN + NETGRAPH_WIDTH, MARGIN + 19 }, .ink = WHITE }, SWITCH_PITCH);
    SDL_ShowCursor(!self->plays || self->state != TW_CONNECTED);
}

bool viewer_frame(viewer *self, double now, error *problem)
{
    scene *shown = &self->shown;
    shown->elapsed = now - shown->now;
    shown->now = now;
    for (SDL_Event event; SDL_PollEvent(&event);)
        take_event(self, &event);
    if (self->plays)
        arena_steer(&self->game, shown);

    tw_client_set_mode(shown->client, mode_in_force(self));
    self->state = tw_client_poll(shown->client, now);
    uint32_t schemas = tw_client_get_status(shown->client)->schemas;
    bool joined = tw_client_get_status(shown->client)->welcomes > 0;
    if (self->state == TW_CLOSED && !joined)
        return error_fail(problem, "%s", tw_client_error(shown->client));
    if (schemas != self->schemas)
        self->plays = !self->options.spectate && arena_recognise(shown->client);
    self->schemas = schemas;
    draw(self, joined);
    return true;
}
