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
void arena_send_input(const arena *self, const viewport *vp)
{
    const Controls controls = {
        .move_x = either_held(self, SDL_SCANCODE_D, SDL_SCANCODE_RIGHT) -
                  either_held(self, SDL_SCANCODE_A, SDL_SCANCODE_LEFT),
        .move_y = either_held(self, SDL_SCANCODE_S, SDL_SCANCODE_DOWN) -
                  either_held(self, SDL_SCANCODE_W, SDL_SCANCODE_UP),
        .aim = atan2f(vp->mouse.y - vp->screen.height / 2, vp->mouse.x - vp->screen.width / 2),
        .fire = self->fire,
        .beam = self->beam || self->held[SDL_SCANCODE_SPACE],
    };
    tw_client_send_input(vp->client, &Controls_component, &controls);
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

static void edit_draft(arena *self, const viewport *vp, const SDL_Event *event)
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
            tw_client_send_event(vp->client, &Say_component, &self->draft);
        set_typing(self, false);
    }
}

bool arena_handle_event(arena *self, viewport *vp, const SDL_Event *event)
{
    uint32_t type = event->type;
    if (self->typing && (type == SDL_TEXTINPUT || type == SDL_KEYDOWN)) {
        edit_draft(self, vp, event);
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

    /* Sends the input now, so that a press and release within one frame is not lost. */
    arena_send_input(self, vp);
    return false;
}

/* Prediction and events, after each poll. */

/* The server's Beam event takes a round trip, so the player's own beam is drawn at once. */
static void predict_beam(arena *self, const viewport *vp, const tw_step *step, Position from)
{
    const Controls *controls = step->input;
    const Inventory *inventory = tw_client_get(vp->client, step->entity, Inventory);
    if (!controls->beam || !inventory || !inventory->cells || step->tick < self->beam_ready_tick)
        return;
    self->beam_ready_tick =
        step->tick + tw_client_get_status(vp->client)->tick_rate / BEAMS_PER_SECOND;
    point muzzle = { from.x, from.y };
    effects_add(&self->effects,
                (effect){ STREAK, muzzle, point_towards(muzzle, controls->aim, BEAM_RANGE),
                          BEAM_WIDTH, CYAN, vp->now });
}

/* A stand-in flies along its heading until the server's bullet takes its place. */
static void predict_shot(tw_client *client, const tw_step *step, Position from, Heading heading)
{
    const Controls *controls = step->input;
    Shots *shots = tw_client_predicted(client, step->entity, Shots);
    if (!shots || !controls->fire || step->tick < shots->ready_tick)
        return;
    uint32_t reload_ticks = tw_client_get_status(client)->tick_rate / SHOTS_PER_SECOND;
    *shots = (Shots){ shots->count + 1, step->tick + reload_ticks };
    tw_client_spawn(client, shots->count, TW_WITH_TAG(Bullet), TW_WITH(Position, from.x, from.y),
                    TW_WITH(Heading, heading.angle));
}

static void predict(arena *self, const viewport *vp)
{
    tw_client *client = vp->client;
    for (const tw_step *step; (step = tw_client_next_step(client));) {
        Position *position = tw_client_predicted(client, step->entity, Position);
        Heading *heading = tw_client_predicted(client, step->entity, Heading);
        bool dead = tw_client_read_newest(client, step->entity, &Dead_component, &(Dead){ 0 });
        if (!position || !heading || dead)
            continue;
        if (tw_client_has(client, step->entity, Bullet)) {
            position->x += BULLET_SPEED * cosf(heading->angle) * step->dt;
            position->y += BULLET_SPEED * sinf(heading->angle) * step->dt;
            continue;
        }
        if (!step->replay)
            predict_beam(self, vp, step, *position);
        walk(position, heading, step->input, step->dt);
        predict_shot(client, step, *position, *heading);
    }
}

static void show_beam(arena *self, const viewport *vp, const Beam *beam, uint64_t tick)
{
    const Player *shooter = tw_client_get(vp->client, beam->shooter, Player);
    colour tint = shooter ? arena_colour_of(vp, shooter->name) : WHITE;
    point from = { beam->from.x, beam->from.y }, to = { beam->to.x, beam->to.y };
    bool predicted = tw_client_owns(vp->client, beam->shooter) && tick < self->beam_ready_tick;
    if (!predicted)
        effects_add(&self->effects, (effect){ STREAK, from, to, BEAM_WIDTH, tint, vp->now });
    if (beam->victim)
        effects_add(&self->effects,
                    (effect){ BURST, to, .size = 2, .tint = tint, .time = vp->now });
}

static void show_event(arena *self, const viewport *vp, const tw_change *change)
{
    const Chat *chat = tw_change_as(change, Chat);
    const Kill *kill = tw_change_as(change, Kill);
    const Beam *beam = tw_change_as(change, Beam);
    if (chat && *chat->name)
        text_feed_add(&self->chat, vp->now, arena_colour_of(vp, chat->name), chat->name, "%s",
                      chat->text);
    else if (chat)
        text_feed_add(&self->chat, vp->now, GOLD, "[host]", "%s", chat->text);
    else if (kill && *kill->killer)
        text_feed_add(&self->kills, vp->now, arena_colour_of(vp, kill->killer), kill->killer,
                      "shot %s", kill->victim);
    else if (kill)
        text_feed_add(&self->kills, vp->now, RED, "An enemy", "shot %s", kill->victim);
    else if (beam)
        show_beam(self, vp, beam, change->tick);
}

static void show_explosion(arena *self, const viewport *vp, tw_entity entity)
{
    const drawn_entity *drawn = &self->drawn[entity % MAX_DRAWN];
    if (drawn->entity == entity)
        effects_add(&self->effects, (effect){ BURST, drawn->last, .size = drawn->burst,
                                              .tint = drawn->tint, .time = vp->now });
}

/* The server's bullet keeps the tail of its stand-in. */
static void hand_over(arena *self, tw_entity stand_in, tw_entity successor)
{
    drawn_entity drawn = self->drawn[stand_in % MAX_DRAWN];
    if (drawn.entity != stand_in)
        return;
    drawn.entity = successor;
    self->drawn[successor % MAX_DRAWN] = drawn;
}

void arena_update(arena *self, viewport *vp)
{
    predict(self, vp);
    for (const tw_change *change; (change = tw_client_next_change(vp->client));) {
        if (change->kind == TW_EVENT)
            show_event(self, vp, change);
        else if (change->kind == TW_CONFIRMED)
            hand_over(self, change->entity, *(const tw_entity *)change->data);
        else if (change->kind == TW_DESPAWNED ||
                 (change->kind == TW_ADDED && change->component == &Dead_component))
            show_explosion(self, vp, change->entity);
    }

    const Position *own =
        tw_client_get(vp->client, tw_client_get_status(vp->client)->player, Position);
    if (own) {
        vp->centre_x = own->x;
        vp->centre_y = own->y;
    }
    vp->scale = vp->screen.width / METRES_ACROSS * pow(1.15, self->zoom);
}
