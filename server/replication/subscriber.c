#include "server/replication/subscriber.h"

#include "common/base/prefetch.h"

void subscriber_destroy(subscriber *self)
{
    view_free(&self->shown);
    array_free(&self->in_flight.records);
    free(self);
}

void subscriber_fetch_for_report(const subscriber *self)
{
    prefetch(&self->welcome_tick, 2 * CACHE_LINE);
    prefetch(&self->in_flight, 1);
}

void subscriber_fetch_head(const subscriber *self)
{
    prefetch(self, offsetof(subscriber, in_flight.snapshots));
}

void subscriber_fetch(const subscriber *self)
{
    flight_fetch(&self->in_flight);
    view_fetch(&self->shown);
}

static bool refuse(subscriber *self, const char *reason)
{
    self->failure = reason;
    return false;
}

bool subscriber_receive(subscriber *self, bit_reader *reader, uint64_t tick, uint64_t arrived_us,
                        uint64_t late_inputs)
{
    client_packet heard = { .tick = tick, .first = self->in_flight.oldest };
    client_packet_get(reader, &heard);
    if (reader->failed || !(heard.has_input || bits_at_end(reader)))
        return refuse(self, REPLICATION_MALFORMED);
    if ((int64_t)(heard.tick - self->welcome_tick) <= 0)
        return false;

    /* A report acknowledges all that earlier ones did, so one that is overtaken adds nothing. */
    if (heard.tick < self->heard.tick)
        return heard.has_input;
    if (heard.tick > tick || !flight_expects(&self->in_flight, &heard))
        return refuse(self, "the client acknowledged what was never sent");

    self->heard = heard;
    self->unsettled = true;
    if (heard.pings) {
        self->owes_echo = true;
        self->ping_ms = heard.ping_ms;
        self->round_trip_ms = heard.round_trip_ms;
        self->ping_arrived_us = arrived_us;
        self->late_inputs = (uint16_t)late_inputs;
    }
    return heard.has_input;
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
    self->earned = wanted ? self->earned + self->allowance.refill / 2 : 0;
    self->needed = self->earned >= (double)needed ? needed : 0;
}

size_t subscriber_budget_left(const subscriber *self)
{
    size_t room = self->allowance.tokens > 0 ? (size_t)self->allowance.tokens : 0;
    return self->may_borrow && room < self->needed ? self->needed : room;
}

void subscriber_spend(subscriber *self, size_t bytes)
{
    budget_spend(&self->allowance, bytes);
    self->earned = self->earned > (double)bytes ? self->earned - (double)bytes : 0;
}

subscriber_stats subscriber_statistics(const subscriber *self)
{
    const double *centre = self->eye.centre;
    return (subscriber_stats){
        .bytes_sent = self->bytes_sent,
        .bytes_per_second = (uint32_t)self->allowance.rate,
        .round_trip_ms = self->round_trip_ms,
        .loss = self->allowance.recent_loss,
        .centre = { centre[0], centre[1], centre[2] },
        .radius = self->eye.radius,
    };
}

void workbench_free(workbench *self)
{
    interest_scratch_free(&self->interest);
    array_free(&self->uncaptured);
    encoder_free(&self->records);
    selection_free(&self->picks);
    array_free(&self->snapshot);
    control_writer_free(&self->audit);
    message_batch_free(&self->outbox);
}
