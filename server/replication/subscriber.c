#include "server/replication/subscriber.h"

#include "protocol/base/prefetch.h"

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

size_t subscriber_room(const subscriber *self)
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
