#include "server/hosting/host.h"

#include "common/base/random.h"
#include "common/cli/clock.h"
#include "server/ecs/host.h"
#include "server/hosting/crash.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

/* Mail piles up only while a session is stuck or paused. Past this, only a CLOSE is taken. */
enum { MAX_ARRIVAL_BYTES = 8 << 20 };

void room_log(const session_host *self, log_level level, const char *format, ...)
{
    char rest[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(rest, sizeof rest, format, arguments);
    va_end(arguments);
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

session_host *host_create(const char *name, const manager_config *config,
                          const char *const *settings)
{
    session_host *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    snprintf(self->name, sizeof self->name, "%s", name);
    memcpy(self->report.name, self->name, sizeof self->name);
    self->config = config;
    if (copy_settings(&self->settings, settings))
        return self;
    host_free(self);
    return NULL;
}

void host_free(session_host *self)
{
    for (uint32_t i = 0; i < self->settings.count; i++)
        free(self->settings.items[i]);
    array_free(&self->settings);
    array_free(&self->saving.bytes);
    message_batch_free(&self->arrivals);
    message_batch_free(&self->inbox);
    message_batch_free(&self->outbox);
    free(self);
}

session *host_session(const session_host *self)
{
    return self->session;
}

room_place room_locate(const session_host *self)
{
    /* Any other job may be replacing the session. */
    if (self->job != ROOM_TICK)
        return (room_place){ "outside a tick", "" };
    const char *system = ecs_running_system(session_world(self->session));
    return system ? (room_place){ "in the system ", system }
                  : (room_place){ "in a tick but in no system", "" };
}

/* Making the session. */

static void log_for_session(void *context, session_log_level level, const char *line)
{
    room_log(context, level == SESSION_WARNING ? LOG_WARNING : LOG_INFO, ": %s", line);
}

static void warn(void *context, const char *line)
{
    room_log(context, LOG_WARNING, ": %s", line);
}

static void complain(void *context, const char *line)
{
    room_log(context, LOG_ERROR, ": %s", line);
}

static uint64_t read_stopwatch_ns(void *context)
{
    (void)context;
    return clock_now_ns();
}

static bool restore(void *context, tw_world *world, error *problem)
{
    session_host *self = context;
    const room_recipe *recipe = self->recipe;
    const char *saved_game = recipe->source->label.game;
    if (strcmp(saved_game, recipe->game->description->name) != 0)
        return error_fail(problem, "its world is of the game '%.63s', not '%.63s'", saved_game,
                          recipe->game->description->name);
    save_listener listener = { recipe->dry_run ? NULL : warn, self };
    return save_restore(recipe->source, world, listener, problem) ||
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

static bool list_settings(const session_host *self, const room_recipe *recipe, text_list *list)
{
    for (const char *const *shared = self->config->settings; *shared; shared++)
        if (!array_push(list, *shared))
            return false;
    /* A world outlives a setting that the game has since dropped. */
    for (uint32_t i = 0; i < self->settings.count; i++)
        if ((!recipe->source || declares(recipe->game->description, self->settings.items[i])) &&
            !array_push(list, self->settings.items[i]))
            return false;
    return array_push(list, NULL);
}

session *room_make_session(session_host *self, const room_recipe *recipe, error *problem)
{
    text_list settings = { 0 };
    session *made = NULL;
    self->recipe = recipe;
    if (list_settings(self, recipe, &settings))
        made = loader_create_session(
            recipe->game,
            &(session_config){ .settings = settings.items,
                               .name = self->name,
                               .seed = seed_for(self->config->seed, self->name),
                               .max_players = self->config->port.max_clients,
                               .max_entities = self->config->max_entities,
                               .executor = self->workers ? &self->runner : NULL,
                               .restore = recipe->source ? restore : NULL,
                               .restore_context = self,
                               .predecessor = recipe->predecessor,
                               .dry_run = recipe->dry_run,
                               .log = recipe->dry_run ? NULL : log_for_session,
                               .stopwatch_ns = read_stopwatch_ns,
                               .context = self },
            problem);
    else
        error_set(problem, "out of memory");
    if (made)
        ecs_set_clock(session_world(made), clock_now_ns);
    self->recipe = NULL;
    array_free(&settings);
    return made;
}

static bool create_from(session_host *self, const save *source)
{
    self->kept |= source->label.kept;
    if (!self->settings.count && !copy_settings(&self->settings, source->label.settings))
        return error_fail(&self->problem, "out of memory");
    room_recipe recipe = { .game = self->game, .source = source };
    self->session = room_make_session(self, &recipe, &self->problem);
    self->saving.tick = source->tick;
    if (self->session)
        room_log(self, LOG_INFO, " restored at tick %" PRIu64, source->tick);
    return self->session;
}

static bool create(session_host *self)
{
    save source;
    save_directory_result result = SAVE_DIRECTORY_NOTHING;
    if (self->saves)
        result = save_directory_load(self->saves, self->name, &source,
                                     (save_listener){ complain, self }, &self->problem);
    if (result == SAVE_DIRECTORY_FOUND) {
        create_from(self, &source);
        save_close(&source);
    } else if (result == SAVE_DIRECTORY_NOTHING) {
        if (self->saves && save_directory_count(self->saves) >= self->config->max_saves &&
            strcmp(self->name, DEFAULT_SESSION_NAME) != 0)
            return error_fail(&self->problem, "%u sessions have saves, and --max-saves is %u",
                              save_directory_count(self->saves), self->config->max_saves);
        self->session =
            room_make_session(self, &(room_recipe){ .game = self->game }, &self->problem);
    }
    return self->session;
}

/* Jobs. */

bool room_capture(session_host *self, save_bytes *bytes, error *problem)
{
    if (session_statistics(self->session).broken)
        return error_fail(problem, "the game has failed, so its world may be half changed");
    save_label label = { self->game->description->name, (const char *const *)self->settings.items,
                         self->kept };
    return save_capture(session_world(self->session), &label, bytes, problem);
}

void room_work(session_host *self)
{
    uint64_t start_ns = clock_now_ns();
    self->working_since_ns = start_ns;
    crash_blame(self);
    switch (self->job) {
    case ROOM_CREATE:
        self->failed = !create(self);
        break;
    case ROOM_TICK:
        message_batch_clear(&self->outbox);
        self->failed = !session_tick(self->session, start_ns / 1000, &self->inbox, &self->outbox,
                                     &self->problem);
        break;
    case ROOM_CAPTURE:
        self->saving.failed = !room_capture(self, &self->saving.bytes, &self->saving.problem);
        self->saving.tick = tw_world_tick(session_world(self->session));
        break;
    case ROOM_VISIT:
        self->visit_is_over = self->visit->run(self->visit->context, self);
        break;
    case ROOM_DESTROY:
        loader_destroy_session(self->session);
        self->session = NULL;
        break;
    }
    crash_blame(NULL);
    self->job_ns = clock_now_ns() - start_ns;
    self->working_since_ns = 0;
}

/* Mail. */

static bool is_backed_up(const session_host *self)
{
    return self->arrivals.bytes.count > MAX_ARRIVAL_BYTES;
}

bool host_admit(session_host *self, const admission *applicant, error *refusal)
{
    if (self->fate > ROOM_SLEEPS)
        return error_fail_as(refusal, TW_CAUSE_ENDED, "the session is ending");
    if (is_backed_up(self) ||
        !join_write(&self->arrivals, applicant->connection, applicant->time_us, &applicant->join))
        return error_fail_as(refusal, TW_CAUSE_UNAVAILABLE,
                             "the session is too far behind to take a player");
    self->clients++;
    self->deserted = false;
    return true;
}

bool host_deliver(session_host *self, const message *item)
{
    if (item->kind == MESSAGE_CLOSE || item->kind == MESSAGE_LOST) {
        self->clients--;
        self->occupied_us = item->time_us;
        self->mail_lost |= !message_batch_add(&self->arrivals, item);
        return true;
    }
    /* Inputs and acknowledgements are repeated, so a pause need not keep many. */
    if (item->kind == MESSAGE_UNRELIABLE && self->report.paused &&
        self->arrivals.bytes.count > MAX_ARRIVAL_BYTES / 64)
        return false;
    return !is_backed_up(self) && message_batch_add(&self->arrivals, item);
}

void room_take_arrivals(session_host *self)
{
    message_batch spent = self->inbox;
    self->inbox = self->arrivals;
    self->arrivals = spent;
    message_batch_clear(&self->arrivals);
}
