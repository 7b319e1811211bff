#include "tests/simulation/bad_link.h"

#include "tests/simulation/draw.h"

enum { SILENCE_SECONDS = 5, MAX_DELAY_US = 150000 };

bad_link bad_link_make(uint64_t seed, uint32_t tick_rate)
{
    bad_link created = { .rng = seed,
                         .tick_rate = tick_rate,
                         .silence_left = SILENCE_SECONDS * tick_rate };
    created.severity = random_below(&created.rng, 5);
    return created;
}

link_conditions bad_link_draw_conditions(bad_link *self)
{
    link_conditions drawn = { 0 };
    if (self->severity == 0)
        return drawn;
    uint32_t tick_us = 1000000 / self->tick_rate;
    drawn.delay_us = PICK(&self->rng, uint32_t, 0, tick_us, 3 * tick_us, MAX_DELAY_US);
    drawn.jitter_us = PICK(&self->rng, uint32_t, 0, tick_us / 4, tick_us, drawn.delay_us);
    drawn.loss = PICK(&self->rng, double, 0, 0.1, 0.5, 1) * self->severity / 8;
    drawn.duplication = PICK(&self->rng, double, 0, 0, 0.05, 0.5);
    return drawn;
}

static void end_silence(rig_client *client)
{
    rig_set_outage(client, RIG_DOWN, false);
    rig_set_outage(client, RIG_UP, false);
    rig_set_stalled(client, false);
}

void bad_link_step(bad_link *self, rig_client *client)
{
    uint64_t *rng = &self->rng;
    if (self->severity == 0 || self->period_left-- > 0)
        return;
    end_silence(client);

    /* The longest outlast a baseline's grace period, and fill the sent window. */
    uint32_t silence = PICK(rng, uint32_t, 1, 2, 3, 5, 8, 20, 60 + random_below(rng, 10), 140);
    rig_direction direction = one_in(rng, 2) ? RIG_DOWN : RIG_UP;
    if (random_below(rng, 6) >= self->severity || silence > self->silence_left) {
        link_conditions next = bad_link_draw_conditions(self);
        rig_set_link(client, direction, &next);
        self->period_left = random_below(rng, 30);
        return;
    }
    self->silence_left -= silence;
    self->period_left = silence - 1;
    if (one_in(rng, 4))
        rig_set_stalled(client, true);
    else
        rig_set_outage(client, direction, true);
}

void bad_link_clear(rig_client *client)
{
    rig_set_link(client, RIG_DOWN, &(link_conditions){ 0 });
    rig_set_link(client, RIG_UP, &(link_conditions){ 0 });
    end_silence(client);
}
