#include "server/hosting/runner/runner.h"

#include "common/base/random.h"
#include "common/cli/clock.h"
#include "server/ecs/host.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

void runner_log(const session_runner *self, log_level level, const char *format, ...)
{
    char rest[1024];
    FORMAT_ARGUMENTS(rest, format);
    log_about(self->name, level, "session %s%s", self->name, rest);
}

static bool copy_settings(setting_list *list, const char *const *settings)
{
    for (; settings && *settings; settings++) {
        char *copy = array_reserve(list, list->count + 2) ? strdup(*settings) : NULL;
        if (!copy)
            return false;
        list->items[list->count++] = copy;
        list->items[list->count] = NULL;
    }
    return true;
}

bool runner_init(session_runner *self, const char *name, const manager_config *config,
                 const executor *pool, const char *const *settings)
{
    *self = (session_runner){ .config = config,
                              .activity = { self->name, pool, .crashes = &self->quarantine,
                                            .journal = &self->journal },
                              .seed = config->seed,
                              .quarantine.session = self->name };
    snprintf(self->name, sizeof self->name, "%s", name);
    self->workers = crash_executor(&self->activity);
    return copy_settings(&self->settings, settings);
}

void runner_free(session_runner *self)
{
    assert(!self->session && !self->job_started_ns);
    for (uint32_t i = 0; i < self->settings.count; i++)
        free(self->settings.items[i]);
    array_free(&self->settings);
    message_batch_free(&self->inbox);
    message_batch_free(&self->outbox);
    message_batch_free(&self->calls);
    journal_writer_destroy(self->journal.writer);
    array_free(&self->journal.record.steps);
    array_free(&self->journal.record.secrets);
    pending_free(&self->journal.recovered);
}

/* Creating a session. */

typedef struct session_source {
    session_runner *runner;
    const loaded_game *game;
    const save *world;    /* optional */
    session *predecessor; /* optional */
    bool dry_run;         /* the session will be thrown away, so it logs nothing */
    bool is_exact;        /* the world is a checkpoint, and the session will replay */
} session_source;

static void log_for_session(void *context, session_log_level level, const char *line)
{
    const session_runner *self = context;
    if (!self->mutes_game)
        runner_log(self, level == SESSION_WARNING ? LOG_WARNING : LOG_INFO, ": %s", line);
}

static void log_save_warning(void *context, const char *line)
{
    runner_log(context, LOG_WARNING, ": %s", line);
}

static bool restore(void *context, tw_world *world, error *problem)
{
    const session_source *source = context;
    const char *saved_game = source->world->label.game, *game = source->game->description->name;
    if (strcmp(saved_game, game) != 0)
        return error_fail(problem, "its world is of the game '%.63s', not '%.63s'", saved_game,
                          game);
    save_listener listener = { source->dry_run ? NULL : log_save_warning, source->runner };
    return save_restore_with(source->world, world, session_migrate, listener, problem) ||
           error_fail(problem, "its world does not suit the game: %s", problem->text);
}

/* The same seed and name give the same world, in whatever order sessions are created. */
static uint64_t seed_for(uint64_t seed, const char *name)
{
    for (const char *at = strcmp(name, DEFAULT_SESSION_NAME) == 0 ? "" : name; *at; at++)
        seed = random_mix(seed + (unsigned char)*at);
    return seed;
}

static bool declares(const tw_game *game, const char *setting)
{
    for (const char *const *known = game->settings; known && *known; known++)
        if (strncmp(*known, setting, strcspn(setting, "=") + 1) == 0)
            return true;
    return false;
}

typedef ARRAY(const char *) text_list;

static bool list_settings(const session_source *source, text_list *list)
{
    const setting_list *own = &source->runner->settings;
    for (const char *const *shared = source->runner->config->settings; *shared; shared++)
        if (!array_push(list, *shared))
            return false;
    /* A saved world still opens if the game has since dropped one of its settings. */
    for (uint32_t i = 0; i < own->count; i++)
        if ((!source->world || declares(source->game->description, own->items[i])) &&
            !array_push(list, own->items[i]))
            return false;
    return array_push(list, NULL);
}

static session *create_session(session_source *source, error *problem)
{
    session_runner *self = source->runner;
    text_list settings = { 0 };
    session *created = NULL;
    uint32_t earlier_calls = self->calls.bytes.count;
    if (list_settings(source, &settings))
        created = loader_create_session(
            source->game,
            &(session_config){ .settings = settings.items,
                               .name = self->name,
                               .seed = seed_for(self->seed, self->name),
                               .max_players = self->config->port.max_clients,
                               .max_entities = self->config->max_entities,
                               .executor = self->activity.workers ? &self->workers : NULL,
                               .restore = source->world ? restore : NULL,
                               .restore_context = source,
                               .exact = source->is_exact ? source->world->label.exact : NULL,
                               .exact_size = source->is_exact ? source->world->label.exact_size : 0,
                               .predecessor = source->predecessor,
                               .dry_run = source->dry_run,
                               .calls = source->dry_run ? NULL : &self->calls,
                               .run = self->run,
                               .location = &self->activity.location,
                               .log = source->dry_run ? NULL : log_for_session,
                               .stopwatch_ns = clock_now_ns,
                               .context = self },
            problem);
    else
        error_set(problem, "out of memory");
    if (created)
        ecs_set_clock(session_world(created), clock_now_ns);
    else
        self->calls.bytes.count = earlier_calls; /* a world that never ran makes none */
    array_free(&settings);
    return created;
}

static void create_saved(session_source source)
{
    session_runner *self = source.runner;
    self->kept |= source.world->label.kept;
    if (self->settings.count || copy_settings(&self->settings, source.world->label.settings))
        self->session = create_session(&source, &self->problem);
    else
        error_set(&self->problem, "out of memory");
}

void runner_restore(session_runner *self, const save *world)
{
    create_saved((session_source){ self, self->game, .world = world });
    if (self->session)
        runner_log(self, LOG_INFO, " restored at tick %" PRIu64, world->tick);
}

void runner_restore_exactly(session_runner *self, const save *checkpoint)
{
    if (checkpoint->label.exact_size)
        create_saved((session_source){ self, self->game, checkpoint, .is_exact = true });
    else
        error_set(&self->problem, "its checkpoint is only a save");
}

void runner_create_new(session_runner *self)
{
    uint32_t saved = self->saves && !self->stored_saves ? save_directory_count(self->saves)
                                                        : self->acquired.save_count;
    if (saved && saved >= self->config->max_saves &&
        strcmp(self->name, DEFAULT_SESSION_NAME) != 0) {
        error_set(&self->problem, "%u sessions have saves, and --max-saves is %u", saved,
                  self->config->max_saves);
        return;
    }
    if (self->seed != self->config->seed)
        runner_log(self, LOG_INFO, " has a new world, with seed %" PRIu64, self->seed);
    self->session = create_session(&(session_source){ self, .game = self->game }, &self->problem);
}

/* Dry runs. */

static bool play(session *trial, const trial_length *length, error *problem)
{
    uint32_t tick_rate = session_statistics(trial).tick_rate;
    uint64_t start_us = clock_now_us(), ticks = 1 + (uint64_t)length->game_seconds * tick_rate;
    message_batch outbox = { 0 };
    bool works = true;
    for (uint64_t tick = 0; works && tick < ticks && clock_now_us() - start_us < length->real_us;
         tick++)
        works = session_tick(trial, start_us + tick * 1000000 / tick_rate, &(message_batch){ 0 },
                             &outbox, problem);
    message_batch_free(&outbox);
    return works;
}

bool runner_try_world(const manager_config *config, const loaded_game *game, const char *name,
                      const save *world, const trial_length *length, error *problem)
{
    session_runner runner;
    session *trial = NULL;
    bool has_settings =
        runner_init(&runner, name, config, NULL, world ? world->label.settings : NULL);
    crash_set_activity(&runner.activity);
    if (has_settings)
        trial = create_session(&(session_source){ &runner, game, world, .dry_run = true }, problem);
    else
        error_set(problem, "out of memory");
    bool works = trial && (!length || play(trial, length, problem));
    loader_destroy_session(trial);
    crash_set_activity(NULL);
    runner_free(&runner);
    return works;
}

/* Capturing and reloading. */

static bool capture_with(session_runner *self, const byte_array *exact, save_bytes *bytes,
                         error *problem)
{
    if (session_statistics(self->session).broken)
        return error_fail(problem, "the game has failed, so its world may be half changed");
    save_label label = { self->game->description->name,
                         (const char *const *)self->settings.items,
                         self->kept,
                         session_game(self->session)->version,
                         exact->items,
                         exact->count };
    return save_capture(session_world(self->session), &label, bytes, problem);
}

bool runner_capture(session_runner *self, save_bytes *bytes, error *problem)
{
    return capture_with(self, &(byte_array){ 0 }, bytes, problem);
}

bool runner_capture_checkpoint(session_runner *self, save_bytes *bytes, byte_array *secrets,
                               error *problem)
{
    session_record rest = { 0 };
    bool is_captured = session_capture(self->session, &rest, problem) &&
                       capture_with(self, &rest.steps, bytes, problem);
    array_free(&rest.steps);
    if (secrets) {
        array_free(secrets);
        *secrets = rest.secrets;
    } else {
        array_free(&rest.secrets);
    }
    return is_captured;
}

static session *create_successor(session_source source, error *problem)
{
    save_bytes bytes = { 0 };
    save world;
    session *successor = NULL;
    if (runner_capture(source.runner, &bytes, problem)) {
        save_finish(&bytes);
        if (save_open(&world, &bytes, problem) == SAVE_VALID) {
            source.world = &world;
            successor = create_session(&source, problem);
            save_close(&world);
        }
    }
    array_free(&bytes);
    return successor;
}

bool runner_reload(session_runner *self, loaded_game *game, error *problem)
{
    assert(self->job_started_ns);
    session *successor =
        create_successor((session_source){ self, game, .predecessor = self->session }, problem);
    if (!successor)
        return false;
    loader_destroy_session(self->session);
    self->session = successor;
    self->game = game;
    self->quarantine.next.code_hash = game->hash;
    self->journal.wants_file = true; /* so that no recovery needs the old code */
    return true;
}
