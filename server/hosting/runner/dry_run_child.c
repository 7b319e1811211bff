/* The child process of a dry run. It has one thread, and does what the daemon's frames say. */
#include "server/hosting/runner/dry_run.h"
#include "server/hosting/runner/runner.h"

#include <sys/prctl.h>
#include <unistd.h>

static const channel to_daemon = { .socket = DRY_RUN_DESCRIPTOR };

typedef struct child {
    manager_config config;
    ARRAY(const char *) settings;
    game_files files;
    loaded_game game;
} child;

static void report_interruption(const char *signal_name)
{
    activity *current = crash_current_activity();
    location_text where = current
                              ? activity_locate(current)
                              : (location_text){ "while the game was being loaded or unloaded" };
    channel_send(&to_daemon, FRAME_INTERRUPTED, 0, where.text, signal_name, strlen(signal_name));
}

static void on_timeout(int number)
{
    (void)number;
    report_interruption("");
    _Exit(EXIT_FAILURE);
}

static bool load(child *self, const char *game, error *problem)
{
    bool has_files = self->files.complete = self->files.all.count > 0;
    if (!array_push(&self->settings, NULL))
        return error_fail(problem, "out of memory");
    self->config.settings = self->settings.items;
    bool loaded = loader_open_from(&self->game, game, &self->files, problem);
    return (has_files || channel_send_files(&to_daemon, &self->files)) && loaded;
}

static bool try_world(child *self, frame *step, error *problem)
{
    save world;
    bool is_saved = step->bytes.count > 0;
    if (is_saved && save_open(&world, &step->bytes, problem) != SAVE_VALID)
        return false;
    bool works =
        runner_try_world(&self->config, &self->game, step->text.items, is_saved ? &world : NULL,
                         &(trial_length){ (uint32_t)step->number, DRY_RUN_MAX_PLAY_US }, problem);
    if (is_saved)
        save_close(&world);
    return works;
}

static bool configure(child *self, const frame *given)
{
    if (given->kind == FRAME_SEED)
        self->config.seed = given->number;
    else if (given->kind == FRAME_MAX_ENTITIES)
        self->config.max_entities = (uint32_t)given->number;
    else if (given->kind == FRAME_MAX_PLAYERS)
        self->config.port.max_clients = (uint32_t)given->number;
    else if (given->kind == FRAME_FILE)
        return frame_add_file(given, &self->files);
    else
        return array_push(&self->settings, strdup(given->text.items)) &&
               self->settings.items[self->settings.count - 1];
    return true;
}

static bool run_step(child *self, frame *step)
{
    error problem;
    bool passed = true;
    if (step->kind == FRAME_LOAD)
        passed = load(self, step->text.items, &problem);
    else if (step->kind == FRAME_WORLD)
        passed = try_world(self, step, &problem);
    else
        loader_close(&self->game);
    return channel_send(&to_daemon, passed ? FRAME_PASSED : FRAME_FAILED, 0,
                        passed ? "" : problem.text, NULL, 0);
}

void dry_run_child_main(void)
{
    /* A game that loops must not outlive a daemon that is killed. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigaction(DRY_RUN_TIMEOUT_SIGNAL, &(struct sigaction){ .sa_handler = on_timeout }, NULL);
    crash_watch(report_interruption);

    static child self;
    for (frame next = { 0 }; channel_receive(&to_daemon, &next);)
        if (!(next.kind < FRAME_LOAD ? configure(&self, &next) : run_step(&self, &next)))
            break;
    _Exit(EXIT_FAILURE);
}
