#include "server/replication/capture/fit_policy.h"

#include "common/base/bit_ops.h"

/* In the units of the balance. These were measured at round trips from 0 to 150 ms. */
enum {
    POINT_COST = 8,
    LINE_COST = 20,
    REPEAT_COST = 32, /* until it is acknowledged, a new line is repeated in every other record */

    /* Each switch has a cost too, so the balance then starts well away from zero. */
    FIRST_LINE_BALANCE = 40,
    FIRST_POINT_BALANCE = -60,
    MAX_BALANCE = FIT_POLICY_MAX_BALANCE,
};

fit_policy fit_policy_start(void)
{
    return (fit_policy){ .balance = FIRST_LINE_BALANCE };
}

/* The chance that a point would have changed on this tick. Points are two steps apart. */
static float point_chance(const fit *fits, uint32_t count)
{
    float speed = 0;
    for (uint32_t i = 0; i < count; i++)
        speed += fabsf(fits[i].velocity);
    return speed < 2 ? speed / 2 : 1;
}

/* The chance that a line would have ended. A chord lasts for about 3.5 / sqrt(acceleration). */
static float line_chance(const fit *fits, uint32_t count)
{
    float acceleration = 0, jerk = 0;
    for (const fit *each = fits; each < fits + count; each++) {
        acceleration =
            fabsf(each->acceleration) > acceleration ? fabsf(each->acceleration) : acceleration;
        jerk = each->jerk > jerk ? each->jerk : jerk;
    }
    float chance = sqrtf(acceleration) / 3.5F + jerk / 2;
    return chance < 1 ? chance : 1;
}

void fit_policy_weigh(fit_policy *self, const fit *fits, uint32_t count, bool refitted)
{
    /* A tick without motion changes nothing, so it does not matter whether it was skipped. */
    bool had_points = fit_policy_wants_points(*self);
    float points = point_chance(fits, count);
    float lines = !had_points ? (float)refitted : points > 0 ? line_chance(fits, count) : 0;
    unsigned repeats = bit_count_byte(self->stepped_ticks);
    float line_cost = (float)(LINE_COST + REPEAT_COST * (repeats > 1 ? repeats - 1 : 0));
    int64_t balance = self->balance + leaf_round(POINT_COST * points - line_cost * lines);

    if ((balance < 0) != had_points)
        balance = had_points ? FIRST_LINE_BALANCE : FIRST_POINT_BALANCE;
    self->balance = (int8_t)(balance > MAX_BALANCE    ? MAX_BALANCE
                             : balance < -MAX_BALANCE ? -MAX_BALANCE
                                                      : balance);
}
