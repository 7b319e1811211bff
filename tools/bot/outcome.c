#include "tools/bot/outcome.h"

const char *const threshold_options[THRESHOLD_KINDS] = {
    [MIN_TICKS] = "min-ticks", [MAX_ROUND_TRIP] = "max-round-trip",   [MAX_CONNECT] = "max-connect",
    [MAX_LOSS] = "max-loss",   [MAX_LATE_INPUTS] = "max-late-inputs", [MAX_DOWN] = "max-down",
};

static threshold check(const report *result, threshold_kind kind, double limit)
{
    static const bot_metric metrics[THRESHOLD_KINDS] = {
        [MIN_TICKS] = METRIC_TICKS_PER_SECOND,
        [MAX_ROUND_TRIP] = METRIC_ROUND_TRIP_MS,
        [MAX_CONNECT] = METRIC_CONNECT_MS,
        [MAX_LOSS] = METRIC_LOSS_PERCENT,
        [MAX_LATE_INPUTS] = METRIC_LATE_INPUTS_PERCENT,
        [MAX_DOWN] = METRIC_DOWN_BYTES_PER_SECOND,
    };
    const distribution *row = &result->metrics[metrics[kind]];
    bool tail = kind == MAX_ROUND_TRIP || kind == MAX_CONNECT;
    double measured = measured_or_nan(row, tail ? row->p99 : row->mean);
    bool held = kind == MIN_TICKS ? measured >= limit : measured <= limit;
    return (threshold){ threshold_options[kind], limit, measured, row->count, held };
}

static bool last_report_passed(const outcome *self)
{
    bool held = report_passed(&self->last) && self->last.connected == self->last.clients &&
                !script_results_failed_check(&self->scripted);
    for (uint32_t i = 0; i < self->threshold_count; i++)
        held &= self->thresholds[i].held;
    return held;
}

bool outcome_check_thresholds(outcome *self, const double limits[THRESHOLD_KINDS])
{
    self->threshold_count = 0;
    for (threshold_kind kind = 0; kind < THRESHOLD_KINDS; kind++)
        if (!isnan(limits[kind]))
            self->thresholds[self->threshold_count++] = check(&self->last, kind, limits[kind]);
    return last_report_passed(self);
}

bool outcome_add_step(outcome *self, bool held)
{
    const distribution *ticks = &self->last.metrics[METRIC_TICKS_PER_SECOND];
    const distribution *trip = &self->last.metrics[METRIC_ROUND_TRIP_MS];
    const distribution *down = &self->last.metrics[METRIC_DOWN_BYTES_PER_SECOND];
    load_step step = { .clients = self->last.clients,
                       .ticks_per_second = measured_or_nan(ticks, ticks->mean),
                       .round_trip_p99_ms = measured_or_nan(trip, trip->p99),
                       .down_bytes_per_second = measured_or_nan(down, down->mean),
                       .held = held };
    return array_push(&self->steps, step);
}

uint32_t outcome_capacity(const outcome *self)
{
    uint32_t capacity = 0;
    for (uint32_t i = 0; i < self->steps.count && self->steps.items[i].held; i++)
        capacity = self->steps.items[i].clients;
    return capacity;
}

bool outcome_capacity_is_lower_bound(const outcome *self)
{
    bool broke = self->steps.count && !self->steps.items[self->steps.count - 1].held;
    return !broke || report_is_bottleneck(&self->last);
}

bool outcome_passed(const outcome *self)
{
    if (!self->stepped)
        return last_report_passed(self);
    return outcome_capacity(self) && !self->last.mismatches &&
           !self->last.in_state[BOT_SCRIPT_ERROR];
}

void outcome_free(outcome *self)
{
    array_free(&self->components);
    array_free(&self->steps);
    script_results_free(&self->scripted);
}
