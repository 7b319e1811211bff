/* Creates and destroys a session. */
#include "common/base/text.h"
#include "protocol/codec/welcome.h"
#include "protocol/schema/description.h"
#include "protocol/wire/wire.h"
#include "server/ecs/host.h"
#include "server/ecs/order.h"
#include "server/session/callbacks.h"
#include "server/session/calls/calls.h"
#include "server/session/calls/game_messages.h"
#include "server/session/clients/payloads.h"
#include "server/session/clients/requests.h"
#include "server/session/players/departures.h"
#include "server/session/players/players.h"
#include "server/session/players/restored.h"
#include "server/session/players/waiting_logins.h"
#include "server/session/replay/checkpoint.h"
#include "server/session/timers.h"
#include "server/session/transfers/characters.h"

static void log_warning(void *context, const char *line)
{
    session_log(context, SESSION_WARNING, line);
}

/* A mistake in a system repeats for every entity on every tick, so it is logged once a second. */
static void on_world_error(void *context, const char *line)
{
    session *self = context;
    uint64_t tick = tw_world_tick(self->world);
    if (self->stage < STAGE_RUNNING) {
        if (!self->last_error.text[0])
            error_set(&self->last_error, "%s", line);
    } else if (tick >= self->quiet_until_tick ||
               strncmp(line, self->last_error.text, sizeof self->last_error.text - 1) != 0) {
        error_set(&self->last_error, "%s", line);
        self->quiet_until_tick = tick + self->options.tick_rate;
        session_log(self, SESSION_WARNING, line);
    }
}

static bool create_world(session *self, error *problem)
{
    static const tw_component *const built_in[] = {
        &tw_player_component,      &tw_away_component,       &tw_keep_component,
        &tw_view_component,        &tw_owner_component,      &tw_visibility_component,
        &tw_only_player_component, &tw_only_teams_component, &tw_only_room_component
    };
    ARRAY(const tw_component *) components = { 0 };
    bool listed = true;
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        listed = listed && array_push(&components, built_in[i]);
    for (const tw_component *const *each = self->game.components; each && *each; each++)
        listed = listed && array_push(&components, *each);
    listed = listed && (!self->game.reply || array_push(&components, &tw_call_component)) &&
             (!self->game.timer || array_push(&components, &tw_timer_component)) &&
             (!self->game.character || array_push(&components, &tw_character_component));

    if (listed && array_push(&components, NULL)) {
        tw_world_options options = { .components = components.items,
                                     .relations = self->game.relations,
                                     .seed = self->config.seed,
                                     .max_entities = self->config.max_entities };
        self->world = tw_world_create(&options, problem->text, sizeof problem->text);
    } else {
        error_set(problem, "out of memory");
    }
    array_free(&components);
    if (!self->world)
        return false;

    ecs_set_host(self->world, self);
    ecs_set_error_sink(self->world, on_world_error, self);
    ecs_set_executor(self->world, self->config.executor);
    session_apply_options(self, &(tw_session_options){ 0 });
    return characters_init(self, problem);
}

static bool create_replication(session *self, error *problem)
{
    replication_config config = {
        .world = self->world,
        .position = self->game.position,
        .input = self->game.input,
        .events = { self->game.server_events, self->game.client_events },
        .runner = self->config.executor,
        .warn = log_warning,
        .context = self,
    };
    self->replicator = replication_create(&config, problem);
    ecs_observers_mark(self->world);
    return self->replicator && (players_observe(self) || error_fail(problem, "out of memory"));
}

static bool write_schema(session *self, error *problem)
{
    welcome_game game = { .tick_rate = self->options.tick_rate };
    text_copy_printable(game.name, sizeof game.name, self->game.name, strlen(self->game.name));
    const tw_component *position = self->game.position;
    if (position && catalog_is_synced(position))
        memcpy(game.position, position->name, strlen(position->name) + 1);
    self->schema_id = welcome_write_schema(&self->schema, &game, session_catalog(self));
    self->streams_schema_id = self->schema_id;
    if (self->schema.out_of_memory)
        return error_fail(problem, "out of memory");
    return self->schema.bytes.count + WELCOME_MAX_OVERHEAD <= WIRE_MAX_FROM_SERVER ||
           error_fail(problem, "the schema of the synced components is larger than %d bytes",
                      WIRE_MAX_FROM_SERVER);
}

static bool check_game(const session *self, error *problem)
{
    if (self->stage == STAGE_BROKEN)
        return error_fail(problem, "%s", self->end_reason.text);
    return !self->last_error.text[0] || error_fail(problem, "%s", self->last_error.text);
}

/* Before `setup`, so that the game's observers do not see restored entities as new. */
static bool restore_world(session *self, error *problem)
{
    if (!self->is_new && !self->config.restore(self->config.restore_context, self->world, problem))
        return false;
    self->tick = tw_world_tick(self->world) + 1;
    return true;
}

static bool set_up_game(session *self, error *problem)
{
    uint32_t restored = ecs_entity_count(self->world);
    self->stage = STAGE_SETUP;
    CALL_WORLD(self, setup);
    if (!check_game(self, problem))
        return false;
    if (ecs_entity_count(self->world) > restored)
        return error_fail(
            problem, "setup also runs for a saved world, so it cannot spawn: do that in start");

    self->stage = STAGE_START;
    const tw_session_options *options = &self->options;
    replication_configure(self->replicator,
                          &(replication_rules){ options->tick_rate, options->bytes_per_second,
                                                options->view_radius, options->cell_size,
                                                self->snapshot_interval });
    return check_game(self, problem) && write_schema(self, problem) && rewind_init(self, problem) &&
           ((timers_init(self) && calls_init(self)) || error_fail(problem, "out of memory"));
}

static bool start_game(session *self, error *problem)
{
    if (!self->is_new && !players_index_restored(self, self->config.predecessor))
        return error_fail(problem, "out of memory");
    if (self->is_new)
        CALL_WORLD(self, start);
    else
        CALL_WORLD(self, restore);
    ecs_schedule(self->world);
    if (!check_game(self, problem))
        return false;
    self->stage = STAGE_RUNNING;
    if (self->is_new || self->steps.is_replaying)
        return true;
    if (!self->config.predecessor)
        characters_check_restored(self);
    return players_restore_slots(self, self->config.predecessor) ||
           error_fail(problem, "out of memory");
}

static bool inherit_label(session *self, error *problem)
{
    const char *label = self->config.predecessor ? self->config.predecessor->label : NULL;
    return !label || (self->label = strdup(label)) || error_fail(problem, "out of memory");
}

/* From a checkpoint, the game's `start` or `restore` runs only for what it keeps outside the world.
 * Its calls were made long ago. */
static bool begin_game(session *self, byte_reader checkpoint, error *problem)
{
    message_batch *calls = self->config.calls;
    if (self->steps.is_replaying)
        self->config.calls = NULL;
    location_enter(self->config.location, &(location_scope){ .world = self->world });
    bool begun = inherit_label(self, problem) && restore_world(self, problem) &&
                 set_up_game(self, problem) && start_game(self, problem) &&
                 (!self->steps.is_replaying || checkpoint_read_state(self, checkpoint, problem));
    location_leave(self->config.location);
    self->config.calls = calls;
    return begun;
}

/* Only a warning, as version 1.0 runs such a game. */
static void warn_of_unheard_events(session *self)
{
    if (self->game.client_events && *self->game.client_events && !self->game.event)
        session_log(self, SESSION_WARNING, "the game has client_events, but no `event` callback");
}

static bool check_client_sessions(const tw_game *game, error *problem)
{
    bool takes_settings = false;
    for (const char *const *way = game->client_sessions; way && *way; way++) {
        if (strcmp(*way, "create") == 0 || strcmp(*way, "match") == 0)
            takes_settings = true;
        else if (strcmp(*way, "name") != 0)
            return error_fail(
                problem, "client_sessions takes 'name', 'create' and 'match', not '%.63s'", *way);
    }
    return takes_settings || !game->client_settings ||
           error_fail(problem, "client_settings needs 'create' or 'match' in client_sessions");
}

static bool read_config(session *self, byte_reader *checkpoint, error *problem)
{
    self->is_new = !self->config.restore;
    return self->config.exact_size ? checkpoint_read_config(self, checkpoint, problem)
                                   : settings_init(&self->settings, self->game.settings,
                                                   self->config.settings, problem);
}

session *session_create(const session_config *config, error *problem)
{
    session *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    self->config = *config;
    self->reloads = config->predecessor ? config->predecessor->reloads + 1 : 0;
    self->wants_recording = config->predecessor && config->predecessor->wants_recording;
    requests_init(self);
    byte_reader checkpoint = { 0 };
    if (!description_upgrade(&self->game, sizeof self->game, config->game,
                             config->game->description_size))
        error_set(problem, "the game " DESCRIPTION_IS_TOO_NEW);
    else if (!self->game.name)
        error_set(problem, "the game needs a .name in its TW_GAME");
    else if (read_config(self, &checkpoint, problem) &&
             check_client_sessions(&self->game, problem) &&
             settings_check_declared(&self->settings, self->game.client_settings, problem) &&
             game_messages_check_kinds(self, problem) && create_world(self, problem) &&
             create_replication(self, problem) && begin_game(self, checkpoint, problem)) {
        warn_of_unheard_events(self);
        return self;
    }

    /* After a failed reload the session goes on in its old world, so only a copy is lost. */
    self->stop_reason = config->dry_run || config->predecessor ? TW_STOP_DRY_RUN : TW_STOP_FAILED;
    self->all_departed = true;
    session_destroy(self);
    return NULL;
}

static enum tw_depart_cause depart_cause_for(enum tw_stop_reason reason)
{
    if (reason == TW_STOP_ENDED)
        return TW_DEPART_ENDED;
    return reason == TW_STOP_FAILED ? TW_DEPART_FAILED : TW_DEPART_SHUTDOWN;
}

static void stop_game(session *self)
{
    if (self->stage == STAGE_CREATED)
        return;
    if (self->steps.is_replaying) { /* nobody leaves, and nothing is written */
        self->stop_reason = TW_STOP_DRY_RUN;
        self->all_departed = true;
    }
    session_set_stop_reason(self, TW_STOP_SHUTDOWN);
    self->stage = STAGE_ENDED;
    /* As the last save has them, which is before `depart`. */
    if (self->stop_reason == TW_STOP_SHUTDOWN || self->stop_reason == TW_STOP_SUSPENDED)
        characters_write_all(self, HANDOFF_KEEP);
    departures_end_all(self, depart_cause_for(self->stop_reason));
    if (self->stop_reason == TW_STOP_ENDED)
        characters_write_all(self, HANDOFF_LEFT);
    CALL_WORLD(self, stop);
    if (self->stage == STAGE_BROKEN)
        session_log(self, SESSION_WARNING, self->end_reason.text);
}

void session_destroy(session *self)
{
    if (!self)
        return;
    self->steps.record = NULL;
    hashes_close(&self->hashes);
    stop_game(self);
    steps_free(&self->steps);
    location_forget_world(self->config.location, self->world);
    slots_free(&self->slots);
    payloads_free(self);
    array_free(&self->requests.all);
    replication_destroy(self->replicator);
    ecs_destroy(self->world);
    map_free(&self->player_indices);
    map_free(&self->removed_players);
    events_free(&self->events);
    rewind_free(&self->history);
    map_free(&self->topics);
    free(self->json_text);
    free(self->label);
    array_free(&self->timers);
    array_free(&self->reserved_slots);
    waiting_logins_clear(self, NULL);
    control_writer_free(&self->call_writer);
    control_writer_free(&self->schema);
    control_writer_free(&self->writer);
    array_free(&self->game_lines);
    array_free(&self->replication_lines);
    settings_free(&self->settings);
    free(self);
}
