#include "server/daemon/check.h"

#include "common/base/text.h"
#include "server/hosting/replay/playback.h"
#include "server/hosting/runner/dry_run.h"
#include "server/hosting/runner/runner.h"
#include "server/store/store.h"

#include <inttypes.h>

static bool check_http(const http_config *config, error *problem)
{
    service *http = http_service_create(config, problem);
    if (http)
        http->destroy(http);
    return http;
}

bool check_game(const manager_config *config, error *problem)
{
    loaded_game game;
    if (!check_http(&config->http, problem) ||
        (config->state_dir && !save_directory_check(config->state_dir, problem)) ||
        !store_check(config->store, config->state_dir, problem) ||
        !loader_open(&game, config->game, problem))
        return false;
    bool works = runner_try_world(config, &game, DEFAULT_SESSION_NAME, NULL, NULL, problem) ||
                 error_fail(problem, "cannot start the game: %s", problem->text);
    loader_close(&game);
    return works;
}

/* A session that the daemon ends meanwhile has no save to fail. */
static bool check_save(dry_run *trial, save_directory *saves, stored_saves *stored,
                       const char *name)
{
    save world;
    error problem;
    save_directory_result result = stored ? stored_saves_read(stored, name, &world, &problem)
                                          : save_directory_read(saves, name, &world, &problem);
    bool passed = result == SAVE_DIRECTORY_NOTHING;
    if (result == SAVE_DIRECTORY_FOUND) {
        passed = dry_run_world(trial, name, &world.bytes, 0, &problem);
        save_close(&world);
    }
    if (!passed) {
        char printable[sizeof problem.text];
        text_copy_printable(printable, sizeof printable, problem.text, strlen(problem.text));
        printf("%s: %s\n", name, printable);
    }
    return passed;
}

bool check_saves(const manager_config *config, error *problem)
{
    bool is_shared = store_is_shared(config->store);
    if (!config->state_dir && !is_shared)
        return error_fail(problem, "--check-saves needs a --state-dir, or a --store in PostgreSQL");
    stored_saves *stored = is_shared ? stored_saves_open(config->store, 0, problem) : NULL;
    save_directory *saves =
        is_shared ? NULL : save_directory_open_read_only(config->state_dir, problem);
    save_entries entries = { 0 };
    game_files files = { 0 };
    dry_run trial = { config, .timeout_s = config->dry_run_timeout_s };
    bool ready = (stored ? stored_saves_list(stored, &entries, problem)
                         : saves && save_directory_list(saves, &entries, problem)) &&
                 dry_run_load(&trial, &files, problem);
    files.complete = true;

    uint32_t failures = 0;
    for (uint32_t i = 0; ready && i < entries.count; i++) {
        failures += !check_save(&trial, saves, stored, entries.items[i].name);
        ready = trial.child || dry_run_load(&trial, &files, problem);
    }
    if (ready && !failures)
        printf("All %u saves work with the game.\n", entries.count);
    else if (ready)
        error_set(problem, "%u of %u saves do not work with the game", failures, entries.count);
    dry_run_end(&trial);
    game_files_free(&files);
    array_free(&entries);
    save_directory_close(saves);
    stored_saves_close(stored);
    return ready && !failures;
}

static bool run_to_the_end(session_runner *runner, error *problem)
{
    playback *self = runner->playback;
    playback_seek(runner, runner->config->replay.from_tick, UINT64_MAX);
    uint64_t from = playback_tick(runner);
    if (!*self->difference.text && runner->config->replay.from_tick > self->last_tick)
        return error_fail(problem, "--replay-from is past the recording's last tick, %" PRIu64,
                          self->last_tick);
    while (!*self->difference.text && playback_step(runner, true))
        continue;
    if (*self->difference.text)
        return error_fail(problem, "%s", self->difference.text);
    if (self->ending == JOURNAL_DAMAGED)
        return error_fail(problem, "the recording is damaged after tick %" PRIu64, self->last_tick);

    printf("The replay matches the recording, from tick %" PRIu64 " to %" PRIu64 ".\n", from,
           self->last_tick);
    if (self->has_crash)
        puts("The step in which the session crashed now runs to its end.");
    else if (self->ending == JOURNAL_TORN)
        puts("The file is cut short there.");
    return true;
}

bool check_replay(const manager_config *config, error *problem)
{
    loaded_game game;
    if (!loader_open(&game, config->game, problem))
        return false;
    session_runner runner;
    runner_init(&runner, DEFAULT_SESSION_NAME, config, NULL, NULL);
    runner.game = &game;
    crash_set_activity(&runner.activity);
    bool matches =
        playback_open(&runner, config->replay.file, problem) && run_to_the_end(&runner, problem);
    loader_destroy_session(runner.session);
    runner.session = NULL;
    crash_set_activity(NULL);
    playback_close(&runner);
    runner_free(&runner);
    loader_close(&game);
    return matches;
}
