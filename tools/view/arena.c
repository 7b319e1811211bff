#include "tools/view/arena.h"

#include <math.h>
#include <string.h>

enum { METRES_ACROSS = 64, MAX_ZOOM = 6 };

#define BEAM_WIDTH 0.5f

const tw_component *const arena_components[] = { ARENA_SHARED_COMPONENTS, ARENA_SERVER_EVENTS,
                                                 ARENA_CLIENT_EVENTS, NULL };

bool arena_recognise(tw_client *client)
{
    return strcmp(tw_client_get_status(client)->game, "arena") == 0 &&
           tw_client_send_input(client, &Controls_component, &(Controls){ 0 });
}

/* The keyboard and the mouse. */

static float either_held(const arena *self, SDL_Scancode key, SDL_Scancode other)
{
    return self->held[key] || self->held[other];
}

/* The player is in the middle of the window. */
void arena_steer(const arena *self, const scene *on)
{
    const Controls controls = {
        .move_x = either_held(self, SDL_SCANCODE_D, SDL_SCANCODE_RIGHT) -
                  either_held(self, SDL_SCANCODE_A, SDL_SCANCODE_LEFT),
        .move_y = either_held(self, SDL_SCANCODE_S, SDL_SCANCODE_DOWN) -
                  either_held(self, SDL_SCANCODE_W, SDL_SCANCODE_UP),
        .aim = atan2f(on->mouse.y - on->screen.height / 2, on->mouse.x - on->screen.width / 2),
        .fire = self->fire,
        .beam = self->beam || self->held[SDL_SCANCODE_SPACE],
    };
    tw_client_send_input(on->client, &Controls_component, &controls);
}

static void set_typing(arena *self, bool typing)
{
    self->typing = typing;
    self->draft = (Say){ 0 };
    memset(self->held, 0, sizeof self->held);
    (typing ? SDL_StartTextInput : SDL_StopTextInput)();
}

static bool is_enter(const SDL_KeyboardEvent *key)
{
    return !key->repeat && (key->keysym.sym == SDLK_RETURN || key->keysym.sym == SDLK_KP_ENTER);
}

static void erase_character(char *text)
{
    size_t length = strlen(text);
    while (length && (text[--length] & 0xc0) == 0x80)
        continue;
    text[length] = '\0';
}

static void edit_draft(arena *self, const scene *on, const SDL_Event *event)
{
    char *text = self->draft.text;
    if (event->type == SDL_TEXTINPUT) {
        size_t length = strlen(text);
        SDL_utf8strlcpy(text + length, event->text.text, sizeof self->draft.text - length);
    } else if (event->key.keysym.sym == SDLK_BACKSPACE) {
        erase_character(text);
    } else if (event->key.keysym.sym == SDLK_ESCAPE) {
        set_typing(self, false);
    } else if (is_enter(&event->key)) {
        if (*text)
            tw_client_send_event(on->client, &Say_component, &self->draft);
        set_typing(self, false);
    }
}

bool arena_take_event(arena *self, scene *on, const SDL_Event *event)
{
    uint32_t type = event->type;
    if (self->typing && (type == SDL_TEXTINPUT || type == SDL_KEYDOWN)) {
        edit_draft(self, on, event);
        return true;
    }
    bool clicked = type == SDL_MOUSEBUTTONDOWN || type == SDL_MOUSEBUTTONUP;
    if (type == SDL_KEYDOWN && is_enter(&event->key))
        set_typing(self, true);
    else if (type == SDL_KEYDOWN || type == SDL_KEYUP)
        self->held[event->key.keysym.scancode] = type == SDL_KEYDOWN;
    else if (clicked && event->button.button == SDL_BUTTON_LEFT)
        self->fire = type == SDL_MOUSEBUTTONDOWN;
    else if (clicked && event->button.button == SDL_BUTTON_RIGHT)
        self->beam = type == SDL_MOUSEBUTTONDOWN;
    else if (type == SDL_MOUSEWHEEL)
        self->zoom = fmin(fmax(self->zoom + event->wheel.y, -MAX_ZOOM), MAX_ZOOM);

    /* At once, so that a click within one frame counts. */
    arena_steer(self, on);
    return false;
}

/* What a poll brought. */

/* The server's word of a beam takes a round trip, so the player's own is drawn on trust. */
static void flash_own_beam(arena *self, const scene *on, const tw_step *step, Position from)
{
    const Controls *controls = step->input;
    const Inventory *inventory = tw_client_get(on->client, step->entity, Inventory);
    if (!controls->beam || !inventory || !inventory->cells || step->tick < self->beam_ready_tick)
        return;
    self->beam_ready_tick =
        step->tick + tw_client_get_status(on->client)->tick_rate / BEAMS_PER_SECOND;
    point muzzle = { from.x, from.y };
    effects_add(&self->flashes,
                (effect){ STREAK, muzzle, point_towards(muzzle, controls->aim, BEAM_RANGE),
                          BEAM_WIDTH, CYAN, on->now });
}

static void predict(arena *self, const scene *on)
{
    tw_client *client = on->client;
    for (const tw_step *step; (step = tw_client_next_step(client));) {
        Position *position = tw_client_predicted(client, step->entity, Position);
        Heading *heading = tw_client_predicted(client, step->entity, Heading);
        bool dead = tw_client_read_newest(client, step->entity, &Dead_component, &(Dead){ 0 });
        if (!position || !heading || dead)
            continue;
        if (!step->replay)
            flash_own_beam(self, on, step, *position);
        walk(position, heading, step->input, step->dt);
    }
}

static void show_beam(arena *self, const scene *on, const Beam *beam, uint64_t tick)
{
    const Player *shooter = tw_client_get(on->client, beam->shooter, Player);
    colour ink = shooter ? arena_colour_of(on, shooter->name) : WHITE;
    point from = { beam->from.x, beam->from.y }, to = { beam->to.x, beam->to.y };
    bool flashed = tw_client_owns(on->client, beam->shooter) && tick < self->beam_ready_tick;
    if (!flashed)
        effects_add(&self->flashes, (effect){ STREAK, from, to, BEAM_WIDTH, ink, on->now });
    if (beam->victim)
        effects_add(&self->flashes, (effect){ BURST, to, .size = 2, .ink = ink, .time = on->now });
}

static void show_event(arena *self, const scene *on, const tw_change *change)
{
    const Chat *chat = tw_change_as(change, Chat);
    const Kill *kill = tw_change_as(change, Kill);
    const Beam *beam = tw_change_as(change, Beam);
    if (chat && *chat->name)
        feed_add(&self->chat, on->now, arena_colour_of(on, chat->name), chat->name, "%s",
                 chat->text);
    else if (chat)
        feed_add(&self->chat, on->now, GOLD, "[host]", "%s", chat->text);
    else if (kill && *kill->killer)
        feed_add(&self->kills, on->now, arena_colour_of(on, kill->killer), kill->killer, "shot %s",
                 kill->victim);
    else if (kill)
        feed_add(&self->kills, on->now, RED, "An enemy", "shot %s", kill->victim);
    else if (beam)
        show_beam(self, on, beam, change->tick);
}

static void show_end(arena *self, const scene *on, tw_entity entity)
{
    const sighting *seen = &self->sightings[entity % MAX_SIGHTINGS];
    if (seen->entity == entity)
        effects_add(&self->flashes, (effect){ BURST, seen->last, .size = seen->burst,
                                              .ink = seen->ink, .time = on->now });
}

void arena_follow(arena *self, scene *on)
{
    predict(self, on);
    for (const tw_change *change; (change = tw_client_next_change(on->client));) {
        if (change->kind == TW_EVENT)
            show_event(self, on, change);
        else if (change->kind == TW_DESPAWNED ||
                 (change->kind == TW_ADDED && change->component == &Dead_component))
            show_end(self, on, change->entity);
    }

    const Position *own =
        tw_client_get(on->client, tw_client_get_status(on->client)->player, Position);
    if (own) {
        on->centre_x = own->x;
        on->centre_y = own->y;
    }
    on->scale = on->screen.width / METRES_ACROSS * pow(1.15, self->zoom);
}
