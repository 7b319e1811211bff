#include "server/session/seats.h"

#include "protocol/schema/description.h"
#include "protocol/wire/wire.h"
#include "server/ecs/host.h"

#include <math.h>

enum {
    DEFAULT_TICK_RATE = 30,
    DEFAULT_MAX_PLAYERS = 1024,
    DEFAULT_BYTES_PER_SECOND = 256000,
    DEFAULT_CELL_SIZE = 16,
    MAX_LINES_PER_SECOND = 100,
    WELCOME_GROWTH = 16, /* bytes, as the tick and the player's id get longer */
};

void session_log(session *self, session_log_level level, const char *line)
{
    uint64_t second = tw_world_tick(self->world) / self->options.tick_rate;
    if (self->log_second != second)
        self->lines_logged = 0;
    self->log_second = second;
    if (!self->config.log || self->lines_logged > MAX_LINES_PER_SECOND)
        return;
    if (self->lines_logged++ < MAX_LINES_PER_SECOND)
        self->config.log(self->config.context, level, line);
    else
        self->config.log(self->config.context, SESSION_WARNING,
                         "the game logs too much; the rest of this second is left out");
}

static void log_warning(void *context, const char *line)
{
    session_log(context, SESSION_WARNING, line);
}

/* A mistake in a system repeats for every entity on every tick, so it is logged once a second. */
static void take_error(void *context, const char *line)
{
    session *self = context;
    uint64_t tick = tw_world_tick(self->world);
    if (self->stage != STAGE_RUNNING) {
        if (!self->last_error.text[0])
            error_set(&self->last_error, "%s", line);
    } else if (tick >= self->quiet_until_tick ||
               strncmp(line, self->last_error.text, sizeof self->last_error.text - 1) != 0) {
        error_set(&self->last_error, "%s", line);
        self->quiet_until_tick = tick + self->options.tick_rate;
        session_log(self, SESSION_WARNING, line);
    }
}

void session_take_options(session *self, const tw_session_options *wanted)
{
    tw_session_options options = *wanted;
    if (!options.tick_rate)
        options.tick_rate = DEFAULT_TICK_RATE;
    if (!options.max_players)
        options.max_players = DEFAULT_MAX_PLAYERS;
    if (self->config.max_players && options.max_players > self->config.max_players)
        options.max_players = self->config.max_players;
    if (!options.bytes_per_second)
        options.bytes_per_second = DEFAULT_BYTES_PER_SECOND;
    if (options.view_radius == 0)
        options.view_radius = INFINITY;
    if (options.cell_size == 0)
        options.cell_size =
            isinf(options.view_radius) ? DEFAULT_CELL_SIZE : options.view_radius / 2;
    self->options = options;
    ecs_set_dt(self->world, 1.0 / options.tick_rate);
}

static bool create_world(session *self, error *problem)
{
    static const tw_component *const built_in[] = { &tw_player_component, &tw_view_component,
                                                    &tw_owner_component, &tw_visibility_component };
    ARRAY(const tw_component *) components = { 0 };
    bool listed = true;
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        listed = listed && array_push(&components, built_in[i]);
    for (const tw_component *const *each = self->game.components; each && *each; each++)
        listed = listed && array_push(&components, *each);

    if (listed && array_push(&components, NULL)) {
        tw_world_options options = { .components = components.items,
                                     .relations = self->game.relations,
                                     .seed = self->config.seed };
        self->world = tw_world_create(&options, problem->text, sizeof problem->text);
    } else {
        error_set(problem, "out of memory");
    }
    array_free(&components);
    if (!self->world)
        return false;

    ecs_set_host(self->world, self);
    ecs_set_error_sink(self->world, take_error, self);
    ecs_set_executor(self->world, self->config.executor);
    session_take_options(self, &(tw_session_options){ 0 });
    return true;
}

static bool create_replication(session *self, error *problem)
{
    replication_config config = {
        .world = self->world,
        .position = self->game.position,
        .input = self->game.input,
        .runner = self->config.executor,
        .warn = log_warning,
        .context = self,
    };
    self->mirrors = replication_create(&config, problem);
    if (!self->mirrors)
        return false;
    if (!seats_write_welcome(self, 0))
        return error_fail(problem, "out of memory");
    return self->welcome.bytes.count + WELCOME_GROWTH <= WIRE_MAX_FROM_SERVER ||
           error_fail(problem, "the schema of the synced components is larger than %d bytes",
                      WIRE_MAX_FROM_SERVER);
}

static bool start_game(session *self, error *problem)
{
    if (self->game.setup)
        self->game.setup(self->world);
    self->stage = STAGE_START;

    const tw_session_options *options = &self->options;
    replication_rules rules = { options->tick_rate, options->bytes_per_second, options->view_radius,
                                options->cell_size };
    if (!self->last_error.text[0] && replication_configure(self->mirrors, &rules) &&
        self->game.start)
        self->game.start(self->world);
    if (!self->last_error.text[0])
        ecs_schedule(self->world);
    self->stage = STAGE_RUNNING;
    return !self->last_error.text[0] || error_fail(problem, "%s", self->last_error.text);
}

session *session_create(const session_config *config, error *problem)
{
    session *self = calloc(1, sizeof *self);
    if (!self) {
        error_set(problem, "out of memory");
        return NULL;
    }
    self->config = *config;
    description_upgrade(&self->game, sizeof self->game, config->game,
                        config->game->description_size);
    if (!self->game.name)
        error_set(problem, "the game needs a .name in its TW_GAME");
    else if (settings_init(&self->chosen, self->game.settings, config->settings, problem) &&
             create_world(self, problem) && create_replication(self, problem) &&
             start_game(self, problem))
        return self;
    session_destroy(self);
    return NULL;
}

void session_destroy(session *self)
{
    if (!self)
        return;
    seats_free(self);
    replication_destroy(self->mirrors);
    tw_world_destroy(self->world);
    message_writer_free(&self->welcome);
    settings_free(&self->chosen);
    free(self);
}

/* Adds the time since `since_ns` to `total_ns`, and returns the time now. */
static uint64_t lap(const session *self, uint64_t since_ns, uint64_t *total_ns)
{
    uint64_t now_ns =
        self->config.stopwatch_ns ? self->config.stopwatch_ns(self->config.context) : 0;
    if (total_ns)
        *total_ns += now_ns - since_ns;
    return now_ns;
}

bool session_tick(session *self, uint64_t now_us, const mailbag *inbox, mailbag *outbox,
                  error *problem)
{
    uint64_t mark_ns = lap(self, 0, NULL);
    seats_take_reports(self, inbox);
    mark_ns = lap(self, mark_ns, &self->replication_ns);

    if (!seats_take_control(self, inbox, outbox) || !seats_drop_failed(self, outbox))
        return error_fail(problem, "out of memory");
    seats_apply_inputs(self);
    if (!tw_world_step(self->world))
        return error_fail(problem, "%s", self->last_error.text);
    mark_ns = lap(self, mark_ns, &self->game_ns);

    bool replicated = replication_tick(self->mirrors, now_us, outbox);
    lap(self, mark_ns, &self->replication_ns);
    return replicated || error_fail(problem, "out of memory");
}

session_stats session_statistics(const session *self)
{
    return (session_stats){
        .tick = tw_world_tick(self->world),
        .tick_rate = self->options.tick_rate,
        .players = self->seats.count,
        .game_ns = self->game_ns,
        .replication_ns = self->replication_ns,
    };
}

tw_world *session_world(session *self)
{
    return self->world;
}

uint64_t session_bytes_to(const session *self, tw_entity player)
{
    uint32_t place = map_get(&self->seat_by_player, player);
    return place == MAP_ABSENT ? 0 : subscriber_bytes(self->seats.items[place]->mirror);
}

uint64_t session_bytes_of(const session *self, const char *component)
{
    const catalog *components = replication_catalog(self->mirrors);
    uint32_t number = catalog_find(components, component);
    return number < components->components.count
               ? replication_component_bytes(self->mirrors, number)
               : 0;
}
