#include "server/web/congestion.h"

bool congestion_start_ping(congestion *self, uint64_t now_us)
{
    if (self->pongs != self->pings || now_us < self->pinged_us + CONGESTION_PING_INTERVAL_US)
        return false;
    self->pings++;
    self->pinged_us = now_us;
    return true;
}

void congestion_note_pong(congestion *self, uint32_t number, uint64_t now_us)
{
    if (self->pongs == self->pings || number != self->pings)
        return;
    uint64_t round_trip_us = now_us - self->pinged_us;
    if (!self->pongs++ || round_trip_us < self->min_round_trip_us)
        self->min_round_trip_us = round_trip_us;
}

bool congestion_is_behind(const congestion *self, uint64_t now_us)
{
    return self->pongs != self->pings &&
           now_us > self->pinged_us + self->min_round_trip_us + CONGESTION_MAX_DELAY_US;
}
