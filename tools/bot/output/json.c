#include "tools/bot/output/json.h"

#include "tools/bot/output/headline.h"

#include <jansson.h>
#include <stdio.h>

static json_t *distribution_json(const distribution *row)
{
    if (row->count == 0)
        return json_null();
    return json_pack("{sf sf sf sf sf sf}", "mean", row->mean, "min", row->min, "p50", row->p50,
                     "p90", row->p90, "p99", row->p99, "max", row->max);
}

static json_t *metrics_json(const report *result)
{
    json_t *object = json_object();
    for (int i = 0; i < METRIC_COUNT; i++)
        json_object_set_new(object, metric_names[i].key, distribution_json(&result->metrics[i]));
    return object;
}

static json_t *timings_json(const script_results *results)
{
    json_t *object = json_object();
    for (uint32_t i = 0; i < results->timings.count; i++) {
        const script_timing *timing = &results->timings.items[i];
        distribution row = distribution_of_bins(&timing->samples_ms);
        json_t *figures = distribution_json(&row);
        json_object_set_new(figures, "count", json_integer(row.count));
        json_object_set_new(object, timing->name, figures);
    }
    return object;
}

static json_t *checks_json(const script_results *results)
{
    json_t *object = json_object();
    for (uint32_t i = 0; i < results->checks.count; i++) {
        const script_check *row = &results->checks.items[i];
        json_object_set_new(object, row->name,
                            json_pack("{sI sI ss?}", "passed", (json_int_t)row->passed, "failed",
                                      (json_int_t)row->failed, "first_failure",
                                      row->failed ? row->first_failure.text : NULL));
    }
    return object;
}

static json_t *failures_json(const report *result)
{
    json_t *failures = json_array();
    for (uint32_t i = 0; i < result->failure_count; i++)
        json_array_append_new(failures,
                              json_pack("{ss si}", "reason", result->failures[i].reason.text,
                                        "clients", (int)result->failures[i].clients));
    return failures;
}

static json_t *components_json(const component_totals *components)
{
    json_t *object = json_object();
    for (uint32_t i = 0; i < components->count; i++)
        json_object_set_new(object, components->items[i].name,
                            json_real(components->items[i].bytes));
    return object;
}

/* json_real returns NULL for a NAN, which "o?" then writes as null. */
static json_t *thresholds_json(const outcome *result)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < result->threshold_count; i++) {
        const threshold *row = &result->thresholds[i];
        json_array_append_new(list, json_pack("{ss sf so? sb}", "option", row->option, "limit",
                                              row->limit, "measured", json_real(row->measured),
                                              "held", row->held));
    }
    return list;
}

static double or_zero(double value)
{
    return isnan(value) ? 0 : value;
}

static json_t *steps_json(const outcome *result)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < result->steps.count; i++) {
        const load_step *step = &result->steps.items[i];
        /* clang-format off */
        json_array_append_new(list, json_pack("{si sf sf sf sb}",
            "clients", (int)step->clients,
            "ticks_per_second", or_zero(step->ticks_per_second),
            "round_trip_p99_ms", or_zero(step->round_trip_p99_ms),
            "down_bytes_per_client_per_second", or_zero(step->down_bytes_per_second),
            "held", step->held));
        /* clang-format on */
    }
    return list;
}

typedef struct member {
    const char *key;
    json_t *value; /* NULL for null */
} member;

static void add_members(json_t *object, const member *members, size_t count)
{
    for (const member *each = members; each < members + count; each++)
        json_object_set_new(object, each->key, each->value ? each->value : json_null());
}

static void add_verdict(json_t *object, const outcome *result)
{
    const report *last = &result->last;
    char headline[HEADLINE_CAPACITY];
    headline_write(result, headline);
    const member members[] = {
        { "passed", json_boolean(outcome_passed(result)) },
        { "headline", json_string(headline) },
        { "interrupted", json_boolean(result->interrupted) },
        { "fell_behind", json_boolean(last->fell_behind) },
        { "longest_stall_seconds", json_real(last->longest_stall_seconds) },
        { "failures", failures_json(last) },
        { "thresholds", thresholds_json(result) },
        { "checks", checks_json(&result->scripted) },
        { "capacity", result->stepped ? json_integer(outcome_capacity(result)) : NULL },
        { "capacity_is_lower_bound",
          json_boolean(result->stepped && outcome_capacity_is_lower_bound(result)) },
        { "steps", steps_json(result) },
    };
    add_members(object, members, COUNT_OF(members));
}

static void add_counts(json_t *object, const report *last)
{
    const member members[] = {
        { "clients", json_integer(last->clients) },
        { "connected", json_integer(last->connected) },
        { "failed", json_integer(last->in_state[BOT_FAILED]) },
        { "dropped", json_integer(last->in_state[BOT_DROPPED]) },
        { "stalled", json_integer(last->in_state[BOT_STALLED]) },
        { "script_errors", json_integer(last->in_state[BOT_SCRIPT_ERROR]) },
        { "rejoins", json_integer((json_int_t)last->rejoins) },
        { "resumes", json_integer((json_int_t)last->resumes) },
        { "events_sent", json_integer((json_int_t)last->events_sent) },
        { "verified", json_integer((json_int_t)last->verified) },
        { "mismatches", json_integer((json_int_t)last->mismatches) },
    };
    add_members(object, members, COUNT_OF(members));
}

static void add_measurements(json_t *object, const outcome *result)
{
    const report *last = &result->last;
    const distribution *metrics = last->metrics, *late = &metrics[METRIC_LATE_INPUTS_PERCENT];
    const member members[] = {
        { "game", last->tick_rate ? json_string(last->game) : NULL },
        { "tick_rate", last->tick_rate ? json_integer(last->tick_rate) : NULL },
        { "seconds", json_real(last->seconds) },
        { "entities_mean", json_real(metrics[METRIC_ENTITIES].mean) },
        { "ticks_per_second", json_real(metrics[METRIC_TICKS_PER_SECOND].mean) },
        { "down_bytes_per_client_per_second",
          json_real(metrics[METRIC_DOWN_BYTES_PER_SECOND].mean) },
        { "up_bytes_per_client_per_second", json_real(metrics[METRIC_UP_BYTES_PER_SECOND].mean) },
        { "late_inputs_percent", late->count ? json_real(late->mean) : NULL },
        { "per_client", metrics_json(last) },
        { "components", components_json(&result->components) },
        { "timings_ms", timings_json(&result->scripted) },
        { "bot_cpu_percent", json_real(last->cpu_percent) },
        { "bot_bytes_per_client", json_real(last->bytes_per_client) },
        { "bot_is_bottleneck", json_boolean(report_is_bottleneck(last)) },
    };
    add_members(object, members, COUNT_OF(members));
}

bool print_json(const outcome *result)
{
    json_t *object = json_object();
    add_verdict(object, result);
    add_counts(object, &result->last);
    add_measurements(object, result);
    bool printed = json_dumpf(object, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0;
    json_decref(object);
    return printed && putchar('\n') != EOF;
}
