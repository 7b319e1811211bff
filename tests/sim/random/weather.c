#include "tests/sim/random/weather.h"

#include "tests/sim/random/dice.h"

enum { SILENCE_SECONDS = 5, MAX_DELAY_US = 150000 };

weather weather_make(uint64_t seed, uint32_t tick_rate)
{
    weather made = { .dice = seed,
                     .tick_rate = tick_rate,
                     .silence_left = SILENCE_SECONDS * tick_rate };
    made.severity = random_below(&made.dice, 5);
    return made;
}

link_conditions weather_draw_link(weather *self)
{
    link_conditions drawn = { 0 };
    if (self->severity == 0)
        return drawn;
    uint32_t tick_us = 1000000 / self->tick_rate;
    drawn.delay_us = PICK(&self->dice, uint32_t, 0, tick_us, 3 * tick_us, MAX_DELAY_US);
    drawn.jitter_us = PICK(&self->dice, uint32_t, 0, tick_us / 4, tick_us, drawn.delay_us);
    drawn.loss = PICK(&self->dice, double, 0, 0.1, 0.5, 1) * self->severity / 8;
    drawn.duplication = PICK(&self->dice, double, 0, 0, 0.05, 0.5);
    return drawn;
}

static void end_silence(rig_client *client)
{
    rig_set_outage(client, RIG_DOWN, false);
    rig_set_outage(client, RIG_UP, false);
    rig_set_stalled(client, false);
}

void weather_blow(weather *self, rig_client *client)
{
    uint64_t *dice = &self->dice;
    if (self->severity == 0 || self->spell_left-- > 0)
        return;
    end_silence(client);

    /* The longest outlast a baseline's grace, and the window of snapshots in flight. */
    uint32_t silence = PICK(dice, uint32_t, 1, 2, 3, 5, 8, 20, 60 + random_below(dice, 10), 140);
    rig_direction way = one_in(dice, 2) ? RIG_DOWN : RIG_UP;
    if (random_below(dice, 6) >= self->severity || silence > self->silence_left) {
        link_conditions next = weather_draw_link(self);
        rig_set_link(client, way, &next);
        self->spell_left = random_below(dice, 30);
        return;
    }
    self->silence_left -= silence;
    self->spell_left = silence - 1;
    if (one_in(dice, 4))
        rig_set_stalled(client, true);
    else
        rig_set_outage(client, way, true);
}

void weather_clear(rig_client *client)
{
    rig_set_link(client, RIG_DOWN, &(link_conditions){ 0 });
    rig_set_link(client, RIG_UP, &(link_conditions){ 0 });
    end_silence(client);
}
