/* The viewer on SDL's dummy display, with scripted keys, against a real daemon. */
#include "tests/support/await.h"
#include "tests/support/players.h"
#include "tests/support/process.h"
#include "tools/view/viewer.h"

#include <math.h>

static process server;
static viewer view;
static tw_client *other_client;

static void frame(void)
{
    error problem;
    cr_assert(viewer_frame(&view, clock_now_seconds(), &problem), "%s", problem.text);
    players_poll();
}

static const tw_client_status *status(void)
{
    return tw_client_get_status(view.vp.client);
}

static void open_viewer(uint32_t latency_ms)
{
    setenv("SDL_VIDEODRIVER", "dummy", 1);
    viewer_options options = { { server.address, .name = "ada", .latency_ms = latency_ms },
                               .width = CANVAS_MIN_WIDTH,
                               .height = CANVAS_MIN_HEIGHT };
    error problem;
    cr_assert(viewer_open(&view, &options, &problem), "%s", problem.text);
    AWAIT(status()->position &&
              tw_client_get_component(view.vp.client, status()->player, status()->position),
          frame());
}

static void start_arena(uint32_t latency_ms)
{
    START_DAEMON(&server, "--seed=1", "--set=enemies=0", "--set=coins=0", "--set=magnets=0");
    open_viewer(latency_ms);
}

static void finish(void)
{
    viewer_close(&view);
    players_leave();
    process_stop(&server);
}

TestSuite(viewer, .fini = finish);

static void key(uint32_t type, SDL_Keycode code)
{
    SDL_PushEvent(
        &(SDL_Event){ .key = { type, .keysym = { SDL_GetScancodeFromKey(code), .sym = code } } });
}

static void tap(SDL_Keycode code)
{
    key(SDL_KEYDOWN, code);
    key(SDL_KEYUP, code);
}

static void type_text(const char *text)
{
    SDL_Event event = { .type = SDL_TEXTINPUT };
    SDL_strlcpy(event.text.text, text, sizeof event.text.text);
    SDL_PushEvent(&event);
}

static void point_at(int x, int y)
{
    SDL_PushEvent(&(SDL_Event){ .motion = { SDL_MOUSEMOTION, .x = x, .y = y } });
}

static float drawn_x(void)
{
    return tw_client_get(view.vp.client, status()->player, Position)->x;
}

static float servers_x(void)
{
    Position newest;
    cr_assert(
        tw_client_read_newest(view.vp.client, status()->player, &Position_component, &newest));
    return newest.x;
}

Test(viewer, the_player_runs_ahead_of_the_server_until_prediction_is_switched_off)
{
    start_arena(300);
    float direction = drawn_x() < ARENA_SIDE / 2.0f ? 1 : -1;
    key(SDL_KEYDOWN, direction > 0 ? SDLK_d : SDLK_LEFT);
    AWAIT(direction * (drawn_x() - servers_x()) > 2, frame());
    tap(SDLK_p);
    AWAIT(direction * (drawn_x() - servers_x()) < -0.05f, frame());
    tap(SDLK_i);
    frame();
    cr_assert_eq(drawn_x(), servers_x());
}

Test(viewer, a_click_within_one_frame_fires_the_beam_towards_the_mouse)
{
    start_arena(0);
    AWAIT(status()->inputs_sent > 10, frame());
    point_at(CANVAS_MIN_WIDTH / 2, CANVAS_MIN_HEIGHT - 1);
    SDL_PushEvent(&(SDL_Event){ .button = { SDL_MOUSEBUTTONDOWN, .button = SDL_BUTTON_RIGHT } });
    SDL_PushEvent(&(SDL_Event){ .button = { SDL_MOUSEBUTTONUP, .button = SDL_BUTTON_RIGHT } });
    AWAIT(tw_client_get(view.vp.client, status()->player, Inventory)->beam_ready_tick, frame());

    cr_assert_eq(view.game.effects.added, 1, "drawn once, though predicted and then reported");
    const effect *beam = view.game.effects.items;
    cr_assert_float_eq(beam->to.x, beam->at.x, 0.1);
    cr_assert_float_eq(beam->to.y, beam->at.y + BEAM_RANGE, 0.1);
}

static tw_entity own_bullet(bool is_servers)
{
    tw_column all;
    cr_assert(tw_client_column(view.vp.client, &Bullet_component, &all));
    for (uint32_t i = 0; i < all.count; i++)
        if (tw_client_has(view.vp.client, all.entities[i], tw_spawn_key) == is_servers)
            return all.entities[i];
    return 0;
}

Test(viewer, a_bullet_is_drawn_before_the_server_has_it_and_then_becomes_the_servers)
{
    start_arena(300);
    AWAIT(status()->inputs_sent > 10, frame());
    point_at(drawn_x() < ARENA_SIDE / 2.0f ? CANVAS_MIN_WIDTH - 1 : 0, CANVAS_MIN_HEIGHT / 2);
    SDL_PushEvent(&(SDL_Event){ .button = { SDL_MOUSEBUTTONDOWN, .button = SDL_BUTTON_LEFT } });
    AWAIT(own_bullet(false), frame());
    AWAIT(own_bullet(true), frame());
    SDL_PushEvent(&(SDL_Event){ .button = { SDL_MOUSEBUTTONUP, .button = SDL_BUTTON_LEFT } });
    AWAIT(!own_bullet(false), frame());
}

static const Chat *next_chat(void)
{
    for (const tw_change *change; (change = tw_client_next_change(other_client));)
        if (tw_change_as(change, Chat))
            return change->data;
    return NULL;
}

Test(viewer, chat_reaches_another_player_and_typing_toggles_nothing)
{
    start_arena(0);
    other_client =
        player_connect(&(tw_client_options){ server.address, .components = arena_components });
    AWAIT(player_tick(other_client), frame());
    tap(SDLK_RETURN);
    tap(SDLK_p);
    type_text("pâté 100%s é");
    tap(SDLK_BACKSPACE);
    type_text("!");
    tap(SDLK_RETURN);

    const Chat *received;
    AWAIT(received, (frame(), received = next_chat()));
    cr_assert_str_eq(received->name, "ada");
    cr_assert_str_eq(received->text, "pâté 100%s !");
    cr_assert_eq(view.mode, TW_INTERPOLATE | TW_PREDICT);
    AWAIT(strcmp(view.game.chat.lines[0].text, "pâté 100%s !") == 0, frame());
}

Test(viewer, a_long_line_of_chat_ends_at_a_whole_character)
{
    start_arena(0);
    tap(SDLK_RETURN);
    for (int i = 0; i < 30; i++)
        type_text("éééé");
    tap(SDLK_RETURN);
    AWAIT(view.game.chat.lines[0].text[0], frame());
    cr_assert_eq(strlen(view.game.chat.lines[0].text), sizeof(Say) - 2);
}

Test(viewer, another_game_is_spectated_and_its_entities_can_be_pointed_at)
{
    START_DAEMON(&server, "--game=scenes", "--set=scene=plaza");
    open_viewer(0);
    cr_assert_not(view.plays);
    cr_assert_null(strstr(strstr(process_log(&server), "joined") + 1, "joined"), "it joined twice");
    cr_assert_eq(status()->inputs_sent, 0);

    tap(SDLK_g);
    const float *own =
        tw_client_get_component(view.vp.client, status()->player, status()->position);
    point at = viewport_project(&view.vp, own[0], own[1]);
    cr_assert(at.x > 0 && at.x < CANVAS_MIN_WIDTH && at.y > 0 && at.y < CANVAS_MIN_HEIGHT);
    point_at((int)at.x, (int)at.y);
    AWAIT(view.spectating.hovered, frame());
}
