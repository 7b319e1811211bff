#include "server/replication/sending/subscriber.h"

#include <math.h>

static bool refuse(subscriber *self, const char *reason)
{
    self->failure = reason;
    return false;
}

bool subscriber_receive(subscriber *self, bit_reader *reader, uint64_t tick, uint64_t arrived_us,
                        uint64_t late_inputs)
{
    client_packet packet = { .tick = tick, .first = self->window.oldest };
    client_packet_get(reader, &packet);
    self->heard_tick = tick;
    if (reader->failed || !(packet.has_input || bits_at_end(reader)))
        return refuse(self, REPLICATION_MALFORMED);
    if ((int64_t)(packet.tick - self->welcome_tick) <= 0)
        return false;

    /* A packet repeats the acks of all earlier packets, so a late one has no new acks. */
    if (packet.tick < self->last_packet.tick)
        return packet.has_input;
    if (packet.tick > tick || !sent_window_covers(&self->window, &packet))
        return refuse(self, "the client acknowledged what was never sent");

    if (packet.tick > self->last_packet.tick || !self->has_new_acks)
        self->packet_arrived_us = arrived_us;
    self->last_packet = packet;
    self->has_new_acks = true;
    if (packet.pings) {
        self->echo_pending = true;
        self->ping_ms = packet.ping_ms;
        self->round_trip_ms = packet.round_trip_ms;
        self->ping_arrived_us = arrived_us;
        self->late_inputs = (uint16_t)late_inputs;
    }
    return packet.has_input;
}

const char *subscriber_failure(const subscriber *self)
{
    return self->failure;
}

bool subscriber_is_stalled(const subscriber *self)
{
    return self->stalled;
}

void subscriber_reserve(subscriber *self, size_t wanted, size_t needed)
{
    self->wanted = wanted;
    self->saved = wanted ? self->saved + self->budget.refill / 2 : 0;
    self->needed = self->saved >= (double)needed ? needed : 0;
}

size_t subscriber_budget_left(const subscriber *self)
{
    size_t space = self->budget.tokens > 0 ? (size_t)self->budget.tokens : 0;
    return self->may_overdraw && space < self->needed ? self->needed : space;
}

void subscriber_spend(subscriber *self, size_t bytes)
{
    budget_spend(&self->budget, bytes);
    self->saved = self->saved > (double)bytes ? self->saved - (double)bytes : 0;
}

double subscriber_spend_spare(subscriber *self)
{
    const double least_share = 0.25;
    budget *bucket = &self->budget;
    double overflow = floor(bucket->tokens + bucket->refill - bucket->capacity);
    double spare = bucket->tokens < 0 ? 0 : fmax(overflow, least_share * bucket->refill);
    bucket->tokens -= spare;
    return spare;
}

void subscriber_count_packet(subscriber *self, uint32_t sent_us, uint32_t acked_us, uint32_t bytes,
                             bool delivered)
{
    congestion_count(&self->budget.link, sent_us, acked_us, bytes, delivered);
}

void subscriber_wake(subscriber *self, uint64_t tick)
{
    self->idle.active_tick = tick;
}

subscriber_stats subscriber_statistics(const subscriber *self)
{
    const double *centre = self->viewer.centre;
    return (subscriber_stats){
        .bytes_sent = self->bytes_sent,
        .heard_tick = self->heard_tick,
        .bytes_per_second = (uint32_t)self->budget.rate,
        .round_trip_ms = self->round_trip_ms,
        .loss = self->budget.link.recent_loss,
        .centre = { centre[0], centre[1], centre[2] },
        .radius = self->viewer.radius,
    };
}
