#include "server/hosting/host/pacer.h"

enum { SECOND_US = 1000000 };

/* The number of the first deadline after `now_us`. */
static uint64_t first_ahead(const pacer *self, uint64_t now_us)
{
    if (now_us < self->origin_us)
        return 0;
    return (now_us - self->origin_us) * self->tick_rate / SECOND_US + 1;
}

pacer pacer_start(uint32_t tick_rate, uint32_t serial, uint64_t now_us)
{
    /* Steps of three visit every phase, and keep the first few sessions well apart. */
    uint32_t phase = serial * 3 % PACER_PHASES;
    uint32_t offset_us = phase * SECOND_US / (PACER_PHASES * tick_rate);
    pacer self = { .origin_us = now_us - now_us % SECOND_US + offset_us, .tick_rate = tick_rate };
    self.next = first_ahead(&self, now_us);
    return self;
}

uint64_t pacer_deadline_us(const pacer *self)
{
    return self->origin_us + self->next * SECOND_US / self->tick_rate;
}

uint64_t pacer_advance(pacer *self, uint64_t now_us)
{
    uint64_t ahead = first_ahead(self, now_us);
    uint64_t latest_allowed = ++self->next + PACER_MAX_CATCH_UP;
    uint64_t dropped = ahead > latest_allowed ? ahead - latest_allowed : 0;
    self->next += dropped;
    return dropped;
}
