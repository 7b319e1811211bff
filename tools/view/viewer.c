#include "tools/view/viewer.h"

#include <string.h>
#include <time.h>

enum { SWITCH_PITCH = 20, HEADER_HEIGHT = 122 };

/* Connecting. */

bool viewer_open(viewer *self, const viewer_options *options, error *problem)
{
    memset(self, 0, sizeof *self);
    self->options = *options;
    self->vp.scale = 1;
    self->vp.mouse = (point){ (float)options->width * 0.6f, (float)options->height / 2 };
    self->mode = TW_INTERPOLATE | TW_PREDICT;
    if (!canvas_open(&self->vp.screen, options->width, options->height, problem))
        return false;

    /* Lenient mode, because the game is not known until the client has joined. */
    self->options.client.components = arena_components;
    self->options.client.lenient = true;
    self->vp.client = tw_client_connect(&self->options.client);
    return self->vp.client || error_fail(problem, "out of memory");
}

void viewer_close(viewer *self)
{
    tw_client_destroy(self->vp.client);
    canvas_close(&self->vp.screen);
}

/* Prediction needs the game's own code, so a spectator only interpolates. */
static uint32_t effective_mode(const viewer *self)
{
    return self->plays ? self->mode : self->mode & TW_INTERPOLATE;
}

/* Events. */

static void handle_key(viewer *self, SDL_Keycode key)
{
    self->mode ^= key == SDLK_p ? TW_PREDICT : key == SDLK_i ? TW_INTERPOLATE : 0;
    self->vp.shows_newest ^= key == SDLK_g;
    self->hides_graph ^= key == SDLK_n;
    self->wants_screenshot |= key == SDLK_F12;
    self->wants_to_quit |= key == SDLK_ESCAPE;
}

static void handle_event(viewer *self, const SDL_Event *event)
{
    self->wants_to_quit |= event->type == SDL_QUIT;
    if (event->type == SDL_MOUSEMOTION)
        self->vp.mouse = (point){ (float)event->motion.x, (float)event->motion.y };
    if (!self->plays)
        spectator_handle_event(&self->spectating, &self->vp, event);
    else if (arena_handle_event(&self->game, &self->vp, event))
        return;
    if (event->type == SDL_KEYDOWN && !event->key.repeat)
        handle_key(self, event->key.keysym.sym);
}

/* Drawing. */

static void draw_header(viewer *self)
{
    canvas *screen = &self->vp.screen;
    draw_panel(screen, (box){ MARGIN, MARGIN, NETGRAPH_WIDTH, HEADER_HEIGHT });
    float left = MARGIN + 12, right = MARGIN + NETGRAPH_WIDTH - 12, y = MARGIN + 19;
    draw_text(screen, (pen){ { left, y }, WHITE, BOLD, .max_width = 100 }, "%s",
              tw_client_get_status(self->vp.client)->game);
    draw_text(screen, (pen){ { right, y }, GREY, SMALL, RIGHT, 130 }, "%s",
              self->options.client.address);

    const struct {
        const char *key, *name;
        bool enabled;
    } switches[] = {
        { "P", "prediction", effective_mode(self) & TW_PREDICT },
        { "I", "interpolation", self->mode & TW_INTERPOLATE },
        { "G", "server's positions", self->vp.shows_newest },
        { "N", "network graph", !self->hides_graph },
    };
    y += 4;
    for (size_t i = 0; i < SDL_arraysize(switches); i++) {
        bool enabled = switches[i].enabled;
        y += SWITCH_PITCH;
        draw_box(screen, (box){ left, y - 8, 16, 16 }, SLATE);
        draw_text(screen, (pen){ { left + 8, y }, WHITE, SMALL, .align = CENTRE }, "%s",
                  switches[i].key);
        draw_text(screen, (pen){ { left + 26, y }, enabled ? WHITE : GREY, .face = SMALL }, "%s",
                  switches[i].name);
        draw_text(screen, (pen){ { right, y }, enabled ? GREEN : GREY, SMALL, .align = RIGHT },
                  enabled ? "on" : "off");
    }
}

static void draw_connection_state(viewer *self)
{
    static const char *const headlines[] = {
        [TW_CONNECTING] = "Connecting", [TW_RESUMING] = "Reconnecting", [TW_CLOSED] = "Disconnected"
    };
    canvas *screen = &self->vp.screen;
    const char *detail =
        self->state == TW_CLOSED ? tw_client_error(self->vp.client) : self->options.client.address;
    point at = { screen->width / 2, screen->height / 2 - 16 };
    draw_box(screen, (box){ 0, 0, screen->width, screen->height }, fade(BACKDROP, 0.75f));
    draw_text(screen, (pen){ at, WHITE, LARGE, .align = CENTRE }, "%s", headlines[self->state]);
    draw_text(screen, (pen){ { at.x, at.y + 32 }, GREY, PLAIN, CENTRE, screen->width }, "%s",
              detail);
}

static void draw_game(viewer *self)
{
    viewport *vp = &self->vp;
    if (!self->plays) {
        spectator_draw_world(&self->spectating, vp);
        spectator_draw_hud(&self->spectating, vp);
    } else {
        arena_update(&self->game, vp);
        arena_draw_world(&self->game, vp);
        arena_draw_hud(&self->game, vp);
    }
    draw_header(self);
    netgraph_sample(&self->graph, vp);
    if (!self->hides_graph)
        netgraph_draw(&self->graph, &vp->screen, (point){ MARGIN, MARGIN + HEADER_HEIGHT + 8 });
}

static void save_screenshot(viewer *self)
{
    char path[64];
    struct tm local;
    strftime(path, sizeof path, "tickwire-%Y%m%d-%H%M%S.png",
             localtime_r(&(time_t){ time(NULL) }, &local));
    error problem;
    if (canvas_save(&self->vp.screen, path, &problem))
        text_feed_add(&self->notices, self->vp.now, GREEN, "Saved", "%s", path);
    else
        text_feed_add(&self->notices, self->vp.now, RED, "Sorry,", "%s", problem.text);
    self->wants_screenshot = false;
}

static void draw(viewer *self, bool joined)
{
    canvas_clear(&self->vp.screen);
    if (joined)
        draw_game(self);
    if (self->state != TW_CONNECTED)
        draw_connection_state(self);
    if (self->wants_screenshot)
        save_screenshot(self);
    text_feed_draw(&self->notices, &self->vp,
                   (pen){ { 2 * MARGIN + NETGRAPH_WIDTH, MARGIN + 19 }, .tint = WHITE },
                   SWITCH_PITCH);
    SDL_ShowCursor(!self->plays || self->state != TW_CONNECTED);
}

bool viewer_frame(viewer *self, double now, error *problem)
{
    viewport *vp = &self->vp;
    vp->elapsed = now - vp->now;
    vp->now = now;
    for (SDL_Event event; SDL_PollEvent(&event);)
        handle_event(self, &event);
    if (self->plays)
        arena_send_input(&self->game, vp);

    tw_client_set_mode(vp->client, effective_mode(self));
    self->state = tw_client_poll(vp->client, now);
    uint32_t schemas = tw_client_get_status(vp->client)->schemas;
    bool joined = tw_client_get_status(vp->client)->welcomes > 0;
    if (self->state == TW_CLOSED && !joined)
        return error_fail(problem, "%s", tw_client_error(vp->client));
    if (schemas != self->schemas)
        self->plays = !self->options.spectate && arena_recognise(vp->client);
    self->schemas = schemas;
    draw(self, joined);
    return true;
}
