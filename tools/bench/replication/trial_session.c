#include "tools/bench/replication/trial_session.h"

#include "tools/bench/heap.h"
#include "tools/bench/replication/hand_packed.h"

#include <math.h>

bool trial_session_open(trial_session *self, const session_config *config, const scene *params,
                        error *problem)
{
    *self = (trial_session){
        .game = session_create(config, problem),
        .tick_rate = params->tick_rate,
        .east_limit = params->side + SCENE_SLEEPER_GAP / 2.0F,
        .truth.view_radius = params->view_radius > 0 ? params->view_radius : INFINITY,
    };
    if (self->game)
        frame_find_components(session_world(self->game), self->components);
    return self->game;
}

void trial_session_add_client(trial_session *self, const link_conditions *conditions, uint64_t seed,
                              audit_results *found)
{
    trial_client added = {
        .delay_us = conditions->delay_us,
        .watched = found,
        .watcher = { .truth = &self->truth, .found = found },
        .recent_bytes = calloc(self->tick_rate, sizeof *added.recent_bytes),
    };
    linked_client_open(&added.link, self->clients.count + 1,
                       &(tw_client_options){ .components = self->components }, conditions, seed);
    added.link.features &= ~self->without_features;
    heap_require(added.recent_bytes && array_push(&self->clients, added));
}

uint64_t trial_session_tick(const trial_session *self)
{
    return session_statistics(self->game).tick;
}

static uint32_t period_us(const trial_session *self)
{
    return 1000000 / self->tick_rate;
}

static void collect_inbox(trial_session *self, uint64_t now_us, tally *totals)
{
    message_batch_clear(&self->inbox);
    for (uint32_t i = 0; i < self->clients.count; i++)
        linked_client_fill_inbox(&self->clients.items[i].link, now_us, &self->inbox);

    message next;
    for (size_t cursor = 0; message_batch_next(&self->inbox, &cursor, &next);)
        totals->client_packet_bytes += next.kind == MESSAGE_UNRELIABLE ? next.size : 0;
}

static void deliver_outbox(trial_session *self, uint64_t now_us)
{
    size_t slot = trial_session_tick(self) % self->tick_rate;
    for (uint32_t i = 0; i < self->clients.count; i++) {
        trial_client *client = &self->clients.items[i];
        client->second_bytes -= client->recent_bytes[slot];
        client->recent_bytes[slot] = 0;
    }

    message next;
    for (size_t cursor = 0; message_batch_next(&self->outbox, &cursor, &next);) {
        trial_client *client = &self->clients.items[next.connection - 1];
        linked_client_send_down(&client->link, next, now_us);
        client->recent_bytes[slot] += (uint32_t)next.size;
        client->second_bytes += (uint32_t)next.size;
        if (client->second_bytes > self->peak_second_bytes)
            self->peak_second_bytes = client->second_bytes;
    }
    message_batch_clear(&self->outbox);
}

bool trial_run_tick(session *game, const message_batch *inbox, message_batch *outbox, tally *totals,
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
    message next;
    for (size_t cursor = 0; message_batch_next(outbox, &cursor, &next);) {
        totals->snapshot_bytes += next.kind == MESSAGE_UNRELIABLE ? next.size : 0;
        totals->snapshots += next.kind == MESSAGE_UNRELIABLE;
    }
    return true;
}

bool trial_session_serve(trial_session *self, tally *totals, error *problem)
{
    uint64_t now_us = (trial_session_tick(self) + 1) * period_us(self);
    collect_inbox(self, now_us, totals);
    if (!trial_run_tick(self->game, &self->inbox, &self->outbox, totals, problem))
        return false;
    deliver_outbox(self, now_us);
    return true;
}

/* A client's delay is fixed, so packets arrive at the same point of each period. It polls then. */
bool trial_session_poll_clients(trial_session *self, tally *totals, error *problem)
{
    uint64_t tick_us = trial_session_tick(self) * period_us(self);
    for (uint32_t i = 0; i < self->clients.count; i++) {
        trial_client *client = &self->clients.items[i];
        uint64_t allocations = client->link.client_allocations;
        linked_client_poll(&client->link, tick_us + client->delay_us % period_us(self));
        totals->client_allocations += client->link.client_allocations - allocations;
        if (client_state(client->link.client) == TW_CLOSED)
            return error_fail(problem, "a client closed: %s", tw_client_error(client->link.client));
    }
    return true;
}

void trial_session_audit(trial_session *self)
{
    frame_read_world(&self->scratch, session_world(self->game), self->east_limit);
    model_record(&self->truth, &self->scratch);

    for (uint32_t i = 0; i < self->clients.count; i++) {
        trial_client *client = &self->clients.items[i];
        if (!client->watched || client_state(client->link.client) != TW_CONNECTED)
            continue;
        const tw_client_status *status = tw_client_get_status(client->link.client);
        client->watcher.avatar = status->player;
        frame_read_mirror(&self->scratch, client->link.client, self->components);
        audit_observe(&client->watcher,
                      trial_session_tick(self) - client->delay_us / period_us(self), &self->scratch,
                      status->complete);
    }
}

uint64_t trial_session_hand_packed_bits(const trial_session *self)
{
    uint64_t bits = 0, tick = trial_session_tick(self);
    for (uint32_t i = 0; i < self->clients.count; i++) {
        double round_trip = round(2e-6 * self->clients.items[i].delay_us * self->tick_rate);
        bits += hand_packed_bits(model_frame(&self->truth, tick),
                                 model_frame(&self->truth, tick - (uint64_t)fmax(round_trip, 1)));
    }
    return bits;
}

bool trial_session_all_connected(const trial_session *self)
{
    for (uint32_t i = 0; i < self->clients.count; i++)
        if (client_state(self->clients.items[i].link.client) != TW_CONNECTED)
            return false;
    return true;
}

bool trial_session_settled(const trial_session *self, uint64_t last_tick)
{
    for (uint32_t i = 0; i < self->clients.count; i++) {
        const trial_client *client = &self->clients.items[i];
        if (client->watched &&
            (client->watcher.due_tick < last_tick || client->watcher.still_waiting.count))
            return false;
    }
    return true;
}

void trial_session_close(trial_session *self, double *server_bytes, double *client_bytes)
{
    for (uint32_t i = 0; i < self->clients.count; i++) {
        trial_client *client = &self->clients.items[i];
        audit_finish(&client->watcher);
        linked_client_free_links(&client->link);
        free(client->recent_bytes);
    }

    double with_both = heap_bytes();
    for (uint32_t i = 0; i < self->clients.count; i++)
        client_free(self->clients.items[i].link.client);
    double with_server = heap_bytes();
    if (self->game)
        session_destroy(self->game);
    *client_bytes += with_both - with_server;
    *server_bytes += with_server - heap_bytes();

    array_free(&self->clients);
    array_free(&self->scratch.states);
    message_batch_free(&self->inbox);
    message_batch_free(&self->outbox);
    model_free(&self->truth);
}
