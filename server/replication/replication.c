#include "server/replication/replication.h"

#include "common/base/prefetch.h"
#include "common/base/random.h"
#include "protocol/wire/wire.h"
#include "server/replication/audit.h"
#include "server/replication/placement.h"
#include "server/replication/snapshots.h"

#include <math.h>

#define MARGIN_IN_CELLS 0.1

enum {
    STALL_SECONDS = 10,
    SUBSCRIBERS_PER_JOB = 64,
    TICKS_BETWEEN_ORDERINGS = 64,
    SPARE_HANDLES = 1 << 16, /* for removals in flight, beyond two for each entity */
};

struct replication {
    schema types;
    replication_rules rules;
    const executor *runner;
    ARRAY(workbench) benches; /* by worker */
    ARRAY(subscriber *) subscribers;
    ARRAY(uint64_t) component_bits;
    uint64_t now_us;
    ecs_change_log *view_writes;
    bool views_changed; /* or the subscribers, since their `rules` were read */
    roster entities;
};

static void on_view_removed(const tw_notice *notice)
{
    ((replication *)notice->context)->views_changed = true;
}

static void on_views_written(void *context, uint32_t number, const tw_entity *entities,
                             const void *values, uint32_t count)
{
    (void)number, (void)entities, (void)values, (void)count;
    ((replication *)context)->views_changed = true;
}

static bool watch_views(replication *self)
{
    self->view_writes = ecs_change_log_open(self->types.world, &self->types.view, 1);
    return self->view_writes && tw_observe(self->types.world, .component = &tw_view_component,
                                           .context = self, .on_remove = on_view_removed);
}

replication *replication_create(const replication_config *config, error *problem)
{
    replication *self = calloc(1, sizeof *self);
    if (!self) {
        error_set(problem, "out of memory");
        return NULL;
    }
    self->runner = config->runner;
    self->entities.types = &self->types;
    self->entities.versions =
        (history){ .types = &self->types, .warn = config->warn, .context = config->context };
    if (schema_init(&self->types, config, problem)) {
        if (roster_watch(&self->entities) && watch_views(self) &&
            array_extend(&self->benches, executor_workers(self->runner)) &&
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
    for (uint32_t i = 0; i < self->benches.count; i++)
        workbench_free(&self->benches.items[i]);
    array_free(&self->benches);
    array_free(&self->subscribers);
    array_free(&self->component_bits);
    roster_free(&self->entities);
    schema_free(&self->types);
    free(self);
}

bool replication_configure(replication *self, const replication_rules *rules)
{
    tw_world *world = self->types.world;
    self->rules = *rules;
    self->entities.cell_size = rules->cell_size;
    self->entities.creep = rules->cell_size * MARGIN_IN_CELLS / INTEREST_CREEP_TICKS;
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

subscriber *replication_subscribe(replication *self, const subscription *wanted)
{
    subscriber *made = calloc(1, sizeof *made);
    if (!made || !array_push(&self->subscribers, made)) {
        free(made);
        return NULL;
    }
    uint64_t tick = tw_world_tick(self->types.world);
    made->place = self->subscribers.count - 1;
    made->connection = wanted->connection;
    made->max_packet_size =
        wanted->max_packet_size < WIRE_MAX_PACKET ? wanted->max_packet_size : WIRE_MAX_PACKET;
    made->welcome_tick = made->heard.tick = wanted->welcome_tick;
    made->delivered_tick = tick;
    made->eye.player = wanted->player;
    memcpy(made->eye.centre, wanted->centre, sizeof made->eye.centre);
    if (wanted->verify)
        made->audit_tick = tick + 1 + self->rules.tick_rate / 2 +
                           random_mix(wanted->player) % self->rules.tick_rate;
    budget_spend(&made->allowance, wanted->welcome_size);
    placement_tidy(&self->entities);
    self->views_changed = true;
    return made;
}

void replication_unsubscribe(replication *self, subscriber *leaving)
{
    subscriber *moved = self->subscribers.items[--self->subscribers.count];
    moved->place = leaving->place;
    self->subscribers.items[moved->place] = moved;
    subscriber_destroy(leaving);
    self->views_changed = true;
}

bool replication_receive(replication *self, subscriber *from, bit_reader *reader,
                         uint64_t arrived_us, uint64_t late_inputs)
{
    return subscriber_receive(from, reader, tw_world_tick(self->types.world), arrived_us,
                              late_inputs);
}

bool replication_is_visible(const replication *self, const subscriber *to, tw_entity entity)
{
    uint32_t number = roster_slot_of(entity);
    uint32_t handle = view_find_shown(&to->shown, number);
    const replica *of =
        handle == VIEW_NO_HANDLE
            ? NULL
            : roster_replica(&self->entities, number, view_entry(&to->shown, handle)->owned);
    return of && of->entity == entity;
}

void replication_prefetch(const replication *self)
{
    /* The rest is tables, of which a tick needs little. */
    prefetch(self, offsetof(replication, entities.versions.replaced.pages));
    for (uint32_t i = 0; i < self->subscribers.count; i++)
        subscriber_fetch_for_report(self->subscribers.items[i]);
}

void replication_teleport(replication *self, tw_entity entity)
{
    roster_teleport(&self->entities, entity);
}

static void read_view(const replication *self, subscriber *of)
{
    const tw_view *given = ecs_get(self->types.world, of->eye.player, self->types.view);
    of->rules = given ? *given : (tw_view){ 0 };
    if (!(of->rules.radius > 0))
        of->rules.radius = self->rules.view_radius;
    if (!of->rules.bytes_per_second)
        of->rules.bytes_per_second = self->rules.bytes_per_second;
}

/* Few games write them on every tick, and looking one up is two waits for memory. */
static void read_views_if_changed(replication *self)
{
    ecs_change_log_read(self->view_writes, on_views_written, self);
    if (!self->views_changed)
        return;
    bool bounded = false;
    for (uint32_t i = 0; i < self->subscribers.count; i++) {
        read_view(self, self->subscribers.items[i]);
        bounded |= !isinf(self->subscribers.items[i]->rules.radius);
    }
    self->entities.bounded_views = self->entities.index && bounded;
    self->views_changed = false;
}

static void update_view(replication *self, subscriber *to, workbench *bench)
{
    /* Here, not when the report came, so that the view is fetched once, and on any worker. */
    if (to->unsettled && flight_settle(&to->in_flight, &to->heard, &to->shown, &to->allowance))
        to->delivered_tick = self->entities.versions.tick - 1;
    to->unsettled = false;
    budget_begin_tick(&to->allowance, to->rules.bytes_per_second, self->rules.tick_rate);

    uint32_t uncaptured = bench->uncaptured.count;
    interest_pass pass = { &self->entities,  &to->rules,         &to->eye, &to->shown,
                           &bench->interest, &bench->uncaptured, false };
    interest_update(&pass);
    to->deferred = bench->uncaptured.count > uncaptured;

    uint32_t handles = to->shown.count;
    if (pass.out_of_memory)
        to->failure = "the server ran out of memory";
    else if (handles > PACKET_MAX_HANDLES)
        to->failure = "the view holds more than 2,097,152 entities";
    else if (handles > 2 * self->entities.slots.count + SPARE_HANDLES)
        to->failure = "the client is too far behind";
    to->stalled = self->entities.versions.tick - to->delivered_tick >
                  (uint64_t)STALL_SECONDS * self->rules.tick_rate;
}

static void send_view(replication *self, subscriber *to, workbench *bench)
{
    bool audited = to->audit_tick == self->entities.versions.tick;
    if (!snapshots_send(to, &self->entities, bench, self->now_us) ||
        (audited && !audit_send(to, &self->entities, bench, self->rules.tick_rate)))
        to->failure = "the server ran out of memory";
}

static uint32_t end_of_job(const replication *self, uint32_t job)
{
    uint32_t end = (job + 1) * SUBSCRIBERS_PER_JOB;
    return end < self->subscribers.count ? end : self->subscribers.count;
}

static void serve(void *context, uint32_t job, uint32_t worker)
{
    replication *self = context;
    for (uint32_t i = job * SUBSCRIBERS_PER_JOB; i < end_of_job(self, job); i++) {
        subscriber *to = self->subscribers.items[i];
        if (i + 2 < self->subscribers.count)
            subscriber_fetch_head(self->subscribers.items[i + 2]);
        /* This reads the next one, which past the job's end is another worker's. */
        if (i + 1 < end_of_job(self, job))
            subscriber_fetch(self->subscribers.items[i + 1]);
        if (!to->failure)
            update_view(self, to, &self->benches.items[worker]);
        if (!to->failure && !to->deferred)
            send_view(self, to, &self->benches.items[worker]);
    }
}

static void serve_deferred(void *context, uint32_t job, uint32_t worker)
{
    replication *self = context;
    for (uint32_t i = job * SUBSCRIBERS_PER_JOB; i < end_of_job(self, job); i++) {
        subscriber *to = self->subscribers.items[i];
        if (!to->failure && to->deferred)
            send_view(self, to, &self->benches.items[worker]);
    }
}

/* Workers only read what is shared, so an entity's first capture is made between two rounds. */
static bool capture_newly_seen(replication *self)
{
    bool any = false;
    for (uint32_t worker = 0; worker < self->benches.count; worker++) {
        slot_list *wanted = &self->benches.items[worker].uncaptured;
        for (uint32_t i = 0; i < wanted->count; i++)
            roster_require(&self->entities, wanted->items[i] / 2, wanted->items[i] % 2);
        any |= wanted->count > 0;
        wanted->count = 0;
    }
    return any;
}

static double row_of(const subscriber *self)
{
    return self->eye.radius > 0 ? floor(self->eye.centre[1] / self->eye.radius / 2) : 0;
}

static int compare_places(const void *a, const void *b)
{
    const subscriber *one = *(subscriber *const *)a, *other = *(subscriber *const *)b;
    double lead = row_of(one) != row_of(other) ? row_of(one) - row_of(other)
                                               : one->eye.centre[0] - other->eye.centre[0];
    return (lead > 0) - (lead < 0);
}

/* Neighbours are served in turn, so that what one needed is still in the caches for the next. */
static void order_subscribers(replication *self)
{
    qsort(self->subscribers.items, self->subscribers.count, sizeof(subscriber *), compare_places);
    for (uint32_t i = 0; i < self->subscribers.count; i++)
        self->subscribers.items[i]->place = i;
}

bool replication_tick(replication *self, uint64_t now_us, message_batch *outbox)
{
    self->now_us = now_us;
    uint64_t tick = tw_world_tick(self->types.world);
    prefetch(self->benches.items, sizeof(workbench));
    for (uint32_t i = 0; i < self->subscribers.count && i < 2; i++)
        subscriber_fetch_head(self->subscribers.items[i]);
    read_views_if_changed(self);
    if (self->subscribers.count > SUBSCRIBERS_PER_JOB && tick % TICKS_BETWEEN_ORDERINGS == 0)
        order_subscribers(self);
    roster_update(&self->entities, tick);
    if (self->subscribers.count)
        subscriber_fetch(self->subscribers.items[0]);
    encoder_fetch(&self->benches.items[0].records);
    if (self->entities.out_of_memory)
        return false;

    /* The first worker posts straight to the outbox, which saves a copy. */
    message_batch *first_outbox = &self->benches.items[0].outbox;
    *first_outbox = *outbox;
    uint32_t jobs = (self->subscribers.count + SUBSCRIBERS_PER_JOB - 1) / SUBSCRIBERS_PER_JOB;
    executor_run(self->runner, serve, self, jobs);
    if (capture_newly_seen(self))
        executor_run(self->runner, serve_deferred, self, jobs);

    *outbox = *first_outbox;
    *first_outbox = (message_batch){ 0 };

    bool posted = true;
    for (uint32_t worker = 0; worker < self->benches.count; worker++) {
        workbench *bench = &self->benches.items[worker];
        encoder_end_tick(&bench->records, self->component_bits.items);
        posted &= message_batch_move(outbox, &bench->outbox);
    }
    roster_end_tick(&self->entities);
    return posted && !self->entities.out_of_memory;
}

uint64_t replication_component_bytes(const replication *self, uint32_t wire_number)
{
    return self->component_bits.items[wire_number] / 8;
}
