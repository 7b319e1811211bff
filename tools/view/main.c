/* tickwire-view: a window that plays arena, and spectates any other game. */
#include "common/cli/clock.h"
#include "common/cli/descriptors.h"
#include "common/cli/options.h"
#include "tools/view/viewer.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_FRAMES_PER_SECOND = 144, MAX_SIDE = 8192 };

typedef struct command {
    viewer_options view;
    char address[sizeof(host_port) + sizeof ":65535"];
    const char *screenshot_path;
    double duration_seconds;
} command;

static const char summary[] =
    "Plays arena in a window, and spectates any other game that has positions.\n\n"
    "WASD moves, the mouse aims, its buttons fire the gun and the beam, and Enter chats.\n"
    "P switches prediction, I interpolation, G the server's positions and N the network graph.\n"
    "F12 saves a screenshot, and Escape quits.";

static void read_command(command *self, int argc, char **argv)
{
    tw_client_options *client = &self->view.client;
    host_port server;
    const option_spec options[] = {
        { "server", "HOST:PORT", "The server to join", "127.0.0.1:7777", .positional = true,
          .address = &server },
        { "name", "NAME", "The player's name", "player", .text = &client->name },
        { "session", "NAME", "Join this session instead of the default", .text = &client->session },
        { "ticket", "JWT", "Join with this ticket", .text = &client->ticket },
        { "guest-key", "TEXT", "Be known again by an open server", .text = &client->guest_key },
        { "spectate", .help = "Spectate even if the game is arena", .flag = &self->view.spectate },
        { "latency", "MS", "Add this to the round trip", "0", .count = &client->latency_ms,
          .max = 5000 },
        { "jitter", "MS", "Vary the round trip by up to this much", "0",
          .count = &client->jitter_ms, .max = 5000 },
        { "loss", "PERCENT", "Lose this share of packets in each direction", "0",
          .number = &client->loss_percent, .max = 100 },
        { "seed", "N", "Decides the simulated network", "1", .wide = &client->seed },
        { "width", "PIXELS", "Of the window", "1280", .count = &self->view.width,
          .min = CANVAS_MIN_WIDTH, .max = MAX_SIDE },
        { "height", "PIXELS", "Of the window", "720", .count = &self->view.height,
          .min = CANVAS_MIN_HEIGHT, .max = MAX_SIDE },
        { "duration", "S", "Quit this long after joining", .number = &self->duration_seconds,
          .min = 0.1, .max = 1e7 },
        { "screenshot", "FILE", "Save the last frame as a PNG", .text = &self->screenshot_path },
        { 0 },
    };
    options_parse(&(program_spec){ "tickwire-view", summary, options }, argc, argv);
    snprintf(self->address, sizeof self->address, "%s:%u", server.host, server.port);
    client->address = self->address;
}

/* Needed when the display has no vsync. */
static void limit_frame_rate(double frame_start)
{
    double spare = frame_start + 1.0 / MAX_FRAMES_PER_SECOND - clock_now_seconds();
    if (spare > 0)
        SDL_Delay((Uint32)(spare * 1000));
}

static bool run(viewer *view, const command *args, error *problem)
{
    bool timed = args->duration_seconds > 0;
    if (!timed && !canvas_is_visible())
        return error_fail(problem, "there is no display; to run without one, give --duration");

    for (double joined_at = clock_now_seconds();;) {
        double now = clock_now_seconds();
        if (!viewer_frame(view, now, problem))
            return false;
        if (view->state == TW_CONNECTING)
            joined_at = now;
        if (view->wants_to_quit ||
            (timed && (view->state == TW_CLOSED || now - joined_at >= args->duration_seconds)))
            break;
        SDL_RenderPresent(view->vp.screen.renderer);
        limit_frame_rate(now);
    }
    if (args->screenshot_path && !canvas_save(&view->vp.screen, args->screenshot_path, problem))
        return false;
    return view->state != TW_CLOSED || error_fail(problem, "%s", tw_client_error(view->vp.client));
}

int main(int argc, char **argv)
{
    descriptors_open_standard();
    command args = { 0 };
    read_command(&args, argc, argv);

    static viewer view;
    error problem;
    bool done = viewer_open(&view, &args.view, &problem) && run(&view, &args, &problem);
    viewer_close(&view);
    if (!done)
        fprintf(stderr, "tickwire-view: %s\n", problem.text);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
