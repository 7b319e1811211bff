#include "server/replication/replication.h"

#include "common/base/random.h"
#include "protocol/wire/wire.h"
#include "server/replication/capture/dirty.h"
#include "server/replication/state.h"
#include "server/replication/views/interest.h"

#define MARGIN_IN_CELLS 0.1

static void on_view_removed(const tw_notice *notice)
{
    ((replication *)notice->context)->views_changed = true;
}

static bool observe_views(replication *self)
{
    self->view_writes = ecs_change_log_open(self->types.world, &self->types.view, 1);
    return self->view_writes && tw_observe(self->types.world, .component = &tw_view_component,
                                           .context = self, .on_remove = on_view_removed);
}

replication *replication_create(const replication_config *config, error *problem)
{
    replication *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    self->runner = config->runner;
    self->entities.types = &self->types;
    self->entities.versions =
        (history){ .types = &self->types, .warn = config->warn, .context = config->context };
    if (schema_init(&self->types, config, problem)) {
        if (entities_observe(&self->entities) && observe_views(self) &&
            array_extend(&self->workers, executor_workers(self->runner)) &&
            array_extend(&self->component_bits, self->types.sources.count))
            return self;
        error_set(problem, "out of memory");
    }
    replication_destroy(self);
    return NULL;
}

void replication_destroy(replication *self)
{
    if (!self)
        return;
    while (self->subscribers.count)
        replication_unsubscribe(self, self->subscribers.items[0]);
    for (uint32_t i = 0; i < self->workers.count; i++) {
        worker_state *worker = &self->workers.items[i];
        interest_pass_free(&worker->interest);
        selection_free(&worker->selection);
        array_free(&worker->snapshot);
        control_writer_free(&worker->audit);
        message_batch_free(&worker->outbox);
    }
    array_free(&self->workers);
    array_free(&self->subscribers);
    array_free(&self->component_bits);
    entities_free(&self->entities);
    schema_free(&self->types);
    free(self);
}

bool replication_configure(replication *self, const replication_rules *rules)
{
    tw_world *world = self->types.world;
    self->rules = *rules;
    self->entities.cell_size = rules->cell_size;
    self->entities.max_drift = rules->cell_size * MARGIN_IN_CELLS / MARGIN_TICKS;
    if (self->types.position == ECS_NO_NUMBER)
        return true;
    if (!tw_spatial_attach(world, ecs_component_at(world, self->types.position), rules->cell_size))
        return false;
    self->entities.index = spatial_of(world);
    return true;
}

const catalog *replication_catalog(const replication *self)
{
    return &self->types.components;
}

void replication_set_tick(replication *self, uint64_t tick)
{
    self->has_own_tick = true;
    self->own_tick = tick;
}

subscriber *replication_subscribe(replication *self, const subscription *wanted)
{
    subscriber *created = calloc(1, sizeof *created);
    if (!created || !array_push(&self->subscribers, created)) {
        free(created);
        return NULL;
    }
    uint64_t tick = replication_current_tick(self);
    created->index = self->subscribers.count - 1;
    created->connection = wanted->connection;
    created->max_packet_size =
        wanted->max_packet_size < WIRE_MAX_PACKET ? wanted->max_packet_size : WIRE_MAX_PACKET;
    created->welcome_tick = created->last_packet.tick = wanted->welcome_tick;
    created->delivered_tick = created->heard_tick = created->idle.active_tick = tick;
    created->idle.has_feature = features_have(wanted->features, FEATURE_IDLE);
    created->adaptive = features_have(wanted->features, FEATURE_ADAPTIVE_CODING);
    created->is_silent = wanted->is_silent;
    created->viewer.player = wanted->player;
    memcpy(created->viewer.centre, wanted->centre, sizeof created->viewer.centre);
    if (wanted->verify)
        created->audit_tick = tick + 1 + self->rules.tick_rate / 2 +
                              random_mix(wanted->player) % self->rules.tick_rate;
    budget_spend(&created->budget, wanted->welcome_size);
    dirty_prune_always_relevant(&self->entities);
    self->views_changed = true;
    return created;
}

void replication_unsubscribe(replication *self, subscriber *leaving)
{
    assert(self->subscribers.items[leaving->index] == leaving);
    subscriber *moved = self->subscribers.items[--self->subscribers.count];
    moved->index = leaving->index;
    self->subscribers.items[moved->index] = moved;
    view_free(&leaving->view);
    map_free(&leaving->viewer.subtrees);
    backlog_free(&leaving->backlog);
    array_free(&leaving->window.records);
    large_records_free(&leaving->window.large_records);
    free(leaving);
    self->views_changed = true;
}

bool replication_receive(replication *self, subscriber *client, bit_reader *reader,
                         uint64_t arrived_us, uint64_t late_inputs)
{
    return subscriber_receive(client, reader, replication_current_tick(self), arrived_us,
                              late_inputs);
}

bool replication_is_visible(const replication *self, const subscriber *client, tw_entity entity)
{
    uint32_t slot = slot_of(entity);
    uint32_t handle = view_find_visible(&client->view, slot);
    if (handle == VIEW_NO_HANDLE)
        return false;
    bool owned = view_entry(&client->view, handle)->owned;
    const replica *captured = entities_replica(&self->entities, slot, owned);
    return captured && captured->entity == entity;
}

void replication_teleport(replication *self, tw_entity entity)
{
    entities_teleport(&self->entities, entity);
}

uint64_t replication_component_bytes(const replication *self, uint32_t wire_number)
{
    return self->component_bits.items[wire_number] / 8;
}
