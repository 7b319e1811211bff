/* One tick of replication: captures what changed, and then serves each client, on the workers. */
#include "common/base/prefetch.h"
#include "common/base/validate.h"
#include "server/replication/capture/dirty.h"
#include "server/replication/sending/idle.h"
#include "server/replication/state.h"
#include "server/replication/validate.h"
#include "server/replication/views/interest.h"

#include <math.h>

enum {
    STALL_SECONDS = 10,
    SUBSCRIBERS_PER_JOB = 64,
    SUBSCRIBERS_PER_GROUP = 8, /* prefetched together */
    TICKS_BETWEEN_SORTS = 64,
    SPARE_HANDLES = 1 << 16, /* for removals in flight, beyond two for each entity */
};

static void on_views_written(void *context, uint32_t number, const tw_entity *entities,
                             const void *values, uint32_t count)
{
    (void)number, (void)entities, (void)values, (void)count;
    ((replication *)context)->views_changed = true;
}

/* Few games write a tw_view on every tick, and looking one up costs two cache misses. */
static void read_views_if_changed(replication *self)
{
    ecs_change_log_read(self->view_writes, on_views_written, self);
    if (!self->views_changed)
        return;
    bool bounded = false;
    for (uint32_t i = 0; i < self->subscribers.count; i++) {
        viewer *client_viewer = &self->subscribers.items[i]->viewer;
        const tw_view *given = ecs_get(self->types.world, client_viewer->player, self->types.view);
        client_viewer->settings = given ? *given : (tw_view){ 0 };
        if (!(client_viewer->settings.radius > 0))
            client_viewer->settings.radius = self->rules.view_radius;
        if (!client_viewer->settings.bytes_per_second)
            client_viewer->settings.bytes_per_second = self->rules.bytes_per_second;
        bounded |= !isinf(client_viewer->settings.radius);
    }
    self->entities.bounded_views = self->entities.index && bounded;
    self->views_changed = false;
}

static void update_view(replication *self, subscriber *client, worker_state *worker)
{
    /* Acks are applied here, not on arrival, so the view is loaded once, and by any worker. */
    if (client->has_new_acks &&
        sent_window_apply_acks(&client->window, &client->last_packet, client->packet_arrived_us,
                               &client->view, &client->budget.link))
        client->delivered_tick = self->entities.versions.tick - 1;
    client->has_new_acks = false;

    uint32_t uncaptured = worker->interest.uncaptured.count;
    bool updated =
        interest_update(&worker->interest, &self->entities, &client->viewer, &client->view);
    client->deferred = worker->interest.uncaptured.count > uncaptured;

    uint32_t handles = client->view.count;
    if (!updated)
        client->failure = "the server ran out of memory";
    else if (handles > PACKET_MAX_HANDLES)
        client->failure = "the view holds more than 2,097,152 entities";
    else if (handles > 2 * self->entities.slots.count + SPARE_HANDLES)
        client->failure = "the client is too far behind";
    client->stalled = self->entities.versions.tick - client->delivered_tick >
                      (uint64_t)STALL_SECONDS * self->rules.tick_rate;
}

static void send_view(replication *self, subscriber *client, worker_state *worker)
{
    const replication_rules *rules = &self->rules;
    uint64_t tick = self->entities.versions.tick;
    if (client->is_silent)
        return;
    if (client->audit_tick && client->audit_tick < tick) /* it fell between two snapshots */
        client->audit_tick = tick;
    budget_refill(&client->budget, client->viewer.settings.bytes_per_second,
                  (rules->tick_rate + rules->snapshot_interval - 1) / rules->snapshot_interval,
                  self->now_us);
    client->may_overdraw = budget_is_full(&client->budget);
    if (!idle_update(client, &self->entities, rules))
        return;

    bool audited = client->audit_tick == tick;
    if (!snapshots_send(client, &self->entities, worker, self->now_us) ||
        (audited && !audit_send(client, &self->entities, worker, self->rules.tick_rate)))
        client->failure = "the server ran out of memory";
    view_refresh_busy_pages(&client->view);
}

static uint32_t end_of_job(const replication *self, uint32_t job)
{
    uint32_t end = (job + 1) * SUBSCRIBERS_PER_JOB;
    return end < self->subscribers.count ? end : self->subscribers.count;
}

/* No cache still holds a client from the last tick, so each is prefetched in two steps: first the
 * struct, and when that has arrived, what it points to. */
static void prefetch_subscriber(const subscriber *client)
{
    prefetch(client, offsetof(subscriber, window.snapshots));
}

static void prefetch_subscriber_arrays(const subscriber *client)
{
    sent_window_prefetch(&client->window);
    view_prefetch(&client->view);
}

/* Much of a miss on a cold array is the translation of its address. The processor overlaps those
 * only if they are close together, so a group of subscribers starts on all its arrays at once. */
static void prefetch_group_structs(const replication *self, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < first + SUBSCRIBERS_PER_GROUP && i < end; i++) {
        prefetch(&self->subscribers.items[i]->view, sizeof(view));
        prefetch(&self->subscribers.items[i]->window.records, 1);
    }
}

static void prefetch_group_arrays(const replication *self, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < first + SUBSCRIBERS_PER_GROUP && i < end; i++) {
        const subscriber *client = self->subscribers.items[i];
        prefetch(client->window.records.items, 1);
        prefetch(client->view.pages.items, 1);
        prefetch(client->view.index.items, 1);
    }
}

static void serve(void *context, uint32_t job, uint32_t worker_index)
{
    replication *self = context;
    for (uint32_t i = job * SUBSCRIBERS_PER_JOB; i < end_of_job(self, job); i++) {
        subscriber *client = self->subscribers.items[i];
        if (i % SUBSCRIBERS_PER_GROUP == 0) {
            prefetch_group_arrays(self, i, end_of_job(self, job));
            prefetch_group_structs(self, i + SUBSCRIBERS_PER_GROUP, end_of_job(self, job));
        }
        if (i + 2 < self->subscribers.count)
            prefetch_subscriber(self->subscribers.items[i + 2]);
        /* This reads the next subscriber. Past the end of the job, another worker owns that one. */
        if (i + 1 < end_of_job(self, job))
            prefetch_subscriber_arrays(self->subscribers.items[i + 1]);
        if (!client->failure)
            update_view(self, client, &self->workers.items[worker_index]);
        if (self->sends && !client->failure && !client->deferred)
            send_view(self, client, &self->workers.items[worker_index]);
    }
}

static void serve_deferred(void *context, uint32_t job, uint32_t worker_index)
{
    replication *self = context;
    for (uint32_t i = job * SUBSCRIBERS_PER_JOB; i < end_of_job(self, job); i++) {
        subscriber *client = self->subscribers.items[i];
        if (!client->failure && client->deferred)
            send_view(self, client, &self->workers.items[worker_index]);
    }
}

/* A job writes only to its own subscribers and to its worker's state. */
static void run_jobs(replication *self, executor_job *job)
{
    VALIDATE(entities_validate_and_freeze(&self->entities));
    executor_run(self->runner, job, self,
                 (self->subscribers.count + SUBSCRIBERS_PER_JOB - 1) / SUBSCRIBERS_PER_JOB);
    VALIDATE(entities_validate_unchanged(&self->entities));
}

/* Workers may not write shared state, so first captures are made between two rounds of jobs. */
static bool capture_newly_seen(replication *self)
{
    bool any = false;
    for (uint32_t worker_index = 0; worker_index < self->workers.count; worker_index++) {
        slot_list *wanted = &self->workers.items[worker_index].interest.uncaptured;
        for (uint32_t i = 0; i < wanted->count; i++)
            entities_ensure_replica(&self->entities, wanted->items[i] / 2, wanted->items[i] % 2);
        any |= wanted->count > 0;
        wanted->count = 0;
    }
    return any;
}

static double row_of(const subscriber *self)
{
    return self->viewer.radius > 0 ? floor(self->viewer.centre[1] / self->viewer.radius / 2) : 0;
}

static int by_position(const void *a, const void *b)
{
    const subscriber *one = *(subscriber *const *)a, *other = *(subscriber *const *)b;
    double order = row_of(one) != row_of(other) ? row_of(one) - row_of(other)
                                                : one->viewer.centre[0] - other->viewer.centre[0];
    return (order > 0) - (order < 0);
}

/* Sorts by position, so that the entities that one client needs are still cached for the next. */
static void sort_subscribers(replication *self)
{
    qsort(self->subscribers.items, self->subscribers.count, sizeof(subscriber *), by_position);
    for (uint32_t i = 0; i < self->subscribers.count; i++)
        self->subscribers.items[i]->index = i;
}

bool replication_tick(replication *self, uint64_t now_us, bool sends, message_batch *outbox)
{
    self->sends = sends;
    self->now_us = now_us;
    uint64_t tick = replication_current_tick(self);
    read_views_if_changed(self);
    if (self->subscribers.count > SUBSCRIBERS_PER_JOB && tick % TICKS_BETWEEN_SORTS == 0)
        sort_subscribers(self);
    entities_update(&self->entities, tick);
    if (self->entities.out_of_memory)
        return false;

    /* The first worker writes directly to the caller's outbox, which saves a copy. */
    message_batch *first_outbox = &self->workers.items[0].outbox;
    *first_outbox = *outbox;
    run_jobs(self, serve);
    if (capture_newly_seen(self) && sends)
        run_jobs(self, serve_deferred);
    VALIDATE(
        subscribers_validate(self->subscribers.items, self->subscribers.count, &self->entities));

    *outbox = *first_outbox;
    *first_outbox = (message_batch){ 0 };

    bool all_moved = true;
    for (uint32_t i = 0; i < self->workers.count; i++) {
        worker_state *worker = &self->workers.items[i];
        encoder_end_tick(&worker->selection.records, self->component_bits.items);
        all_moved &= message_batch_move(outbox, &worker->outbox);
    }
    dirty_clear(&self->entities);
    return all_moved && !self->entities.out_of_memory;
}
