#include "tools/bench/replication/room.h"

#include "tools/bench/replication/heap.h"

#include <math.h>

bool room_open(room *self, const session_config *config, const scene *stage, error *problem)
{
    *self = (room){
        .game = session_create(config, problem),
        .tick_rate = stage->tick_rate,
        .east_limit = stage->side + SCENE_SLEEPER_GAP / 2.0F,
        .truth.view_radius = stage->view_radius > 0 ? stage->view_radius : INFINITY,
    };
    if (self->game)
        frame_find_components(session_world(self->game), self->components);
    return self->game;
}

void room_add_guest(room *self, const link_conditions *conditions, uint64_t seed, findings *found)
{
    guest added = {
        .delay_us = conditions->delay_us,
        .watched = found,
        .watcher = { .truth = &self->truth, .found = found },
        .recent_bytes = calloc(self->tick_rate, sizeof *added.recent_bytes),
    };
    seat_open(&added.place, self->guests.count + 1,
              &(tw_client_options){ .components = self->components }, conditions, seed);
    heap_require(added.recent_bytes && array_push(&self->guests, added));
}

uint64_t room_tick(const room *self)
{
    return session_statistics(self->game).tick;
}

static uint32_t period_us(const room *self)
{
    return 1000000 / self->tick_rate;
}

static void collect_inbox(room *self, uint64_t now_us, tally *totals)
{
    message_batch_clear(&self->inbox);
    for (uint32_t i = 0; i < self->guests.count; i++)
        seat_fill_inbox(&self->guests.items[i].place, now_us, &self->inbox);

    message item;
    for (size_t cursor = 0; message_batch_next(&self->inbox, &cursor, &item);)
        totals->report_bytes += item.kind == MESSAGE_UNRELIABLE ? item.size : 0;
}

static void deliver_outbox(room *self, uint64_t now_us)
{
    size_t slot = room_tick(self) % self->tick_rate;
    for (uint32_t i = 0; i < self->guests.count; i++) {
        guest *each = &self->guests.items[i];
        each->second_bytes -= each->recent_bytes[slot];
        each->recent_bytes[slot] = 0;
    }

    message item;
    for (size_t cursor = 0; message_batch_next(&self->outbox, &cursor, &item);) {
        guest *to = &self->guests.items[item.connection - 1];
        seat_send_down(&to->place, item, now_us);
        to->recent_bytes[slot] += (uint32_t)item.size;
        to->second_bytes += (uint32_t)item.size;
        if (to->second_bytes > self->peak_second_bytes)
            self->peak_second_bytes = to->second_bytes;
    }
    message_batch_clear(&self->outbox);
}

bool room_run_tick(session *game, const message_batch *inbox, message_batch *outbox, tally *totals,
                   error *problem)
{
    session_stats before = session_statistics(game);
    uint64_t now_us = (before.tick + 1) * (1000000 / before.tick_rate);
    uint64_t allocations = heap_allocations();
    if (!session_tick(game, now_us, inbox, outbox, problem))
        return false;
    totals->server_allocations += heap_allocations() - allocations;

    session_stats after = session_statistics(game);
    totals->game_ns += after.game_ns - before.game_ns;
    totals->replication_ns += after.replication_ns - before.replication_ns;
    message item;
    for (size_t cursor = 0; message_batch_next(outbox, &cursor, &item);) {
        totals->snapshot_bytes += item.kind == MESSAGE_UNRELIABLE ? item.size : 0;
        totals->snapshots += item.kind == MESSAGE_UNRELIABLE;
    }
    return true;
}

bool room_serve(room *self, tally *totals, error *problem)
{
    uint64_t now_us = (room_tick(self) + 1) * period_us(self);
    collect_inbox(self, now_us, totals);
    if (!room_run_tick(self->game, &self->inbox, &self->outbox, totals, problem))
        return false;
    deliver_outbox(self, now_us);
    return true;
}

/* A client's delay is fixed, so once in each period some tick's packets arrive. It polls then. */
bool room_poll_clients(room *self, tally *totals, error *problem)
{
    uint64_t tick_us = room_tick(self) * period_us(self);
    for (uint32_t i = 0; i < self->guests.count; i++) {
        guest *each = &self->guests.items[i];
        uint64_t allocations = each->place.client_allocations;
        seat_poll(&each->place, tick_us + each->delay_us % period_us(self));
        totals->client_allocations += each->place.client_allocations - allocations;
        if (client_state(each->place.client) == TW_CLOSED)
            return error_fail(problem, "a client closed: %s", tw_client_error(each->place.client));
    }
    return true;
}

void room_audit(room *self)
{
    frame_read_world(&self->scratch, session_world(self->game), self->east_limit);
    model_record(&self->truth, &self->scratch);

    for (uint32_t i = 0; i < self->guests.count; i++) {
        guest *each = &self->guests.items[i];
        if (!each->watched || client_state(each->place.client) != TW_CONNECTED)
            continue;
        const tw_client_status *status = tw_client_get_status(each->place.client);
        each->watcher.avatar = status->player;
        frame_read_mirror(&self->scratch, each->place.client, self->components);
        audit_observe(&each->watcher, room_tick(self) - each->delay_us / period_us(self),
                      &self->scratch, status->complete);
    }
}

bool room_all_connected(const room *self)
{
    for (uint32_t i = 0; i < self->guests.count; i++)
        if (client_state(self->guests.items[i].place.client) != TW_CONNECTED)
            return false;
    return true;
}

bool room_settled(const room *self, uint64_t last_tick)
{
    for (uint32_t i = 0; i < self->guests.count; i++) {
        const guest *each = &self->guests.items[i];
        if (each->watched &&
            (each->watcher.due_tick < last_tick || each->watcher.still_waiting.count))
            return false;
    }
    return true;
}

void room_close(room *self, double *server_bytes, double *client_bytes)
{
    for (uint32_t i = 0; i < self->guests.count; i++) {
        guest *each = &self->guests.items[i];
        audit_finish(&each->watcher);
        seat_unplug(&each->place);
        free(each->recent_bytes);
    }

    double with_both = heap_bytes();
    for (uint32_t i = 0; i < self->guests.count; i++)
        client_free(self->guests.items[i].place.client);
    double with_server = heap_bytes();
    if (self->game)
        session_destroy(self->game);
    *client_bytes += with_both - with_server;
    *server_bytes += with_server - heap_bytes();

    array_free(&self->guests);
    array_free(&self->scratch.bodies);
    message_batch_free(&self->inbox);
    message_batch_free(&self->outbox);
    model_free(&self->truth);
}
