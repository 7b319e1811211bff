/* The rig's server: its session, and the virtual clock. */
#include "tests/sim/rig_state.h"

#include <string.h>

void rig_keep_line(void *context, const char *line)
{
    rig *self = context;
    size_t size = strlen(line) + sizeof "\n";
    require_memory(array_reserve(&self->log, self->log.count + size));
    self->log.count += (uint32_t)snprintf(self->log.items + self->log.count, size, "%s\n", line);
}

static void keep_session_line(void *context, session_log_level level, const char *line)
{
    (void)level;
    rig_keep_line(context, line);
}

/* A game's `setup` takes no context. */
static _Thread_local const rig_options *being_created;

static void set_up(tw_world *world)
{
    tw_session_configure(world, &being_created->session);
    if (being_created->game.setup)
        being_created->game.setup(world);
}

static bool restore_world(void *context, tw_world *world, error *problem)
{
    rig *self = context;
    return self->restore(rig_world(self), world, problem);
}

static session *create_session(rig *self, const rig_options *options, error *problem)
{
    tw_game game = options->game;
    game.description_size = sizeof game;
    game.setup = set_up;
    if (!game.name)
        game.name = "rig";

    session_config config = { .game = &game,
                              .settings = options->settings,
                              .name = options->name,
                              .calls = options->calls,
                              .seed = options->seed,
                              .executor = options->executor,
                              .restore = self->server ? restore_world : NULL,
                              .restore_context = self,
                              .predecessor = self->server,
                              .game_context = options->game_context,
                              .log = keep_session_line,
                              .context = self };
    being_created = options;
    session *made = session_create(&config, problem);
    being_created = NULL;
    return made;
}

rig *rig_create(const rig_options *options, error *problem)
{
    rig *self = malloc(sizeof *self);
    require_memory(self);
    *self = (rig){ .random = options->seed, .secret = options->secret };
    self->server = create_session(self, options, problem);
    if (self->server)
        return self;
    rig_destroy(self);
    return NULL;
}

bool rig_reload(rig *self, const rig_options *options,
                bool (*restore)(tw_world *old, tw_world *fresh, error *problem), error *problem)
{
    self->restore = restore;
    session *successor = create_session(self, options, problem);
    if (!successor)
        return false;
    session_destroy(self->server);
    self->server = successor;
    return true;
}

void rig_replace_session(rig *self, const rig_options *options, uint32_t ticks)
{
    error problem;
    session_destroy(self->server);
    self->server = NULL;
    self->server = create_session(self, options, &problem);
    require(self->server, problem.text);
    for (uint32_t i = 0; i < ticks; i++)
        require(session_tick(self->server, self->now_us, &(message_batch){ 0 }, &self->outbox,
                             &problem),
                problem.text);
    session_stats stats = session_statistics(self->server);
    self->paused_us = self->now_us - stats.tick * SECOND_US / stats.tick_rate; /* it may wrap */
}

void rig_crash(rig *self, session *recovered)
{
    session_destroy(self->server);
    self->server = recovered;
    for (uint32_t i = 0; i < self->clients.count; i++)
        rig_lose(self->clients.items[i]);
    message_batch_clear(&self->inbox);
}

void rig_add_to_inbox(rig *self, const message *item)
{
    require_memory(message_batch_add(&self->inbox, item));
}

void rig_destroy(rig *self)
{
    session_destroy(self->server);
    for (uint32_t i = 0; i < self->clients.count; i++)
        rig_client_free(self->clients.items[i]);
    connections_destroy(self->secure);
    message_batch_free(&self->secure_outbox);
    array_free(&self->clients);
    array_free(&self->connections);
    message_batch_free(&self->inbox);
    message_batch_free(&self->outbox);
    array_free(&self->log);
    free(self);
}

static void fill_inbox(rig *self)
{
    if (self->secure)
        connections_set_time(self->secure, self->now_us,
                             RIG_START_UNIX_S + (int64_t)(self->now_us / SECOND_US));
    for (uint32_t i = 0; i < self->clients.count; i++)
        rig_client_feed_inbox(self->clients.items[i]);
    if (self->secure)
        connections_sweep(self->secure);
}

static void run_tick(rig *self)
{
    fill_inbox(self);
    error problem;
    message_batch_clear(&self->outbox);
    require(session_tick(self->server, self->now_us, &self->inbox, &self->outbox, &problem),
            problem.text);
    message_batch_clear(&self->inbox);

    message item;
    for (size_t cursor = 0; message_batch_next(&self->outbox, &cursor, &item);)
        rig_route_to_client(self, &item);
    if (self->secure)
        connections_send(self->secure, &self->secure_outbox);
    message_batch_clear(&self->secure_outbox);
}

/* Clients receive only from the server, so each can run to the end by itself. */
static void run_frames_until(rig *self, uint64_t end_us)
{
    for (uint32_t i = 0; i < self->clients.count; i++)
        rig_client_run_until(self->clients.items[i], end_us);
    self->now_us = end_us;
}

void rig_step(rig *self)
{
    run_tick(self);
    session_stats stats = session_statistics(self->server);
    run_frames_until(self, self->paused_us + stats.tick * SECOND_US / stats.tick_rate);
}

void rig_run(rig *self, uint32_t ticks)
{
    while (ticks--)
        rig_step(self);
}

void rig_pause_server(rig *self, uint64_t duration_us)
{
    self->paused_us += duration_us;
    run_frames_until(self, self->now_us + duration_us);
}

tw_world *rig_world(rig *self)
{
    return session_world(self->server);
}

session *rig_session(rig *self)
{
    return self->server;
}

const char *rig_log(const rig *self)
{
    return self->log.count ? self->log.items : "";
}

uint64_t rig_bytes_of(const rig *self, const char *component)
{
    return session_bytes_of(self->server, component);
}

uint64_t rig_bytes_to(const rig_client *self)
{
    session_player each;
    for (uint32_t i = 0; session_player_at(self->owner->server, i, &each); i++)
        if (each.entity == rig_player(self))
            return each.link.bytes_sent;
    return 0;
}
