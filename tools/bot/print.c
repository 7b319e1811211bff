#include "tools/bot/print.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>

const figure_name figure_names[FIGURES] = {
    [FIGURE_CONNECT_MS] = { "connect_ms", "Time to connect (ms)", 1 },
    [FIGURE_ROUND_TRIP_MS] = { "round_trip_ms", "Round trip (ms)", 1 },
    [FIGURE_TICKS_PER_SECOND] = { "ticks_per_second", "Ticks a second", 1 },
    [FIGURE_DOWN_BYTES_PER_SECOND] = { "down_bytes_per_second", "Down (bytes/s)", 0 },
    [FIGURE_UP_BYTES_PER_SECOND] = { "up_bytes_per_second", "Up (bytes/s)", 0 },
    [FIGURE_SNAPSHOTS_PER_SECOND] = { "snapshots_per_second", "Snapshots a second", 1 },
    [FIGURE_LOSS_PERCENT] = { "loss_percent", "Snapshots lost (%)", 1 },
    [FIGURE_LATE_INPUTS_PERCENT] = { "late_inputs_percent", "Inputs late (%)", 1 },
    [FIGURE_ENTITIES] = { "entities", "Entities mirrored", 0 },
};

enum { MAX_PRINTED_COMPONENTS = 10 };

void print_progress(const report *so_far, double duration_seconds)
{
    if (!so_far) {
        fputs("\r\033[K", stderr);
        return;
    }
    char stage[32] = "joining", trouble[64] = "";
    if (so_far->seconds > 0)
        snprintf(stage, sizeof stage, "%.0f/%.0f s", so_far->seconds, duration_seconds);
    uint32_t lost = so_far->in_state[BOT_FAILED] + so_far->in_state[BOT_DROPPED];
    if (lost || so_far->mismatches)
        snprintf(trouble, sizeof trouble, "  %u lost, %" PRIu64 " wrong", lost, so_far->mismatches);

    /* Wrapping is off meanwhile, so that a narrow terminal cuts the line instead of scrolling. */
    const spread *figures = so_far->figures;
    fprintf(stderr,
            "\r\033[?7l%s  %u/%u playing%s  %.1f ticks/s  rtt %.0f ms  %.1f kB/s each"
            "  bot %.0f%%\033[K\033[?7h",
            stage, so_far->in_state[BOT_PLAYING], so_far->clients, trouble,
            figures[FIGURE_TICKS_PER_SECOND].p50, figures[FIGURE_ROUND_TRIP_MS].p50,
            figures[FIGURE_DOWN_BYTES_PER_SECOND].mean / 1000, so_far->cpu_percent);
}

static void print_spreads(const report *result)
{
    printf("\n%-21s%9s%9s%9s%9s%9s%9s\n", "For each client", "mean", "min", "p50", "p90", "p99",
           "max");
    for (int i = 0; i < FIGURES; i++) {
        const spread *row = &result->figures[i];
        const double cells[] = { row->mean, row->min, row->p50, row->p90, row->p99, row->max };
        if (row->count == 0)
            continue;
        printf("%-21s", figure_names[i].label);
        for (size_t cell = 0; cell < COUNT_OF(cells); cell++)
            printf(" %8.*f", figure_names[i].decimals, cells[cell]);
        putchar('\n');
    }
    putchar('\n');
}

static void print_components(const shares *components)
{
    printf("%-30s%9s\n", "Down by component", "bytes/s");
    for (uint32_t i = 0; i < components->count && i < MAX_PRINTED_COMPONENTS; i++)
        printf("%-30s %8.1f\n", components->items[i].name, components->items[i].bytes);
    if (components->count > MAX_PRINTED_COMPONENTS)
        printf("and %u smaller ones\n", components->count - MAX_PRINTED_COMPONENTS);
    putchar('\n');
}

static void print_steps(const outcome *result)
{
    printf("%7s%10s%14s%14s\n", "Clients", "ticks/s", "rtt p99 (ms)", "down bytes/s");
    bool broke = false;
    for (uint32_t i = 0; i < result->steps.count; i++) {
        const load_step *step = &result->steps.items[i];
        printf("%7u %9.1f %13.1f %13.0f  %s\n", step->clients, step->ticks_per_second,
               step->round_trip_p99_ms, step->down_bytes_per_second, step->held ? "held" : "broke");
        broke = !step->held;
    }
    printf("\nThe capacity is %s%u clients. In the last step:\n",
           broke && !report_is_bottleneck(&result->last) ? "" : "at least ",
           outcome_capacity(result));
}

void print_table(const outcome *result)
{
    const report *last = &result->last;
    if (result->stepped)
        print_steps(result);
    printf("%u of %u clients connected and %u dropped, in %.1f s of play.\n", last->connected,
           last->clients, last->in_state[BOT_DROPPED], last->seconds);
    if (last->connected == 0)
        return;
    if (last->rejoins)
        printf("Clients left and joined anew %" PRIu64 " times.\n", last->rejoins);
    if (last->resumes)
        printf("Connections were lost and resumed %" PRIu64 " times.\n", last->resumes);
    if (last->events_sent)
        printf("Clients sent %" PRIu64 " events.\n", last->events_sent);
    print_spreads(last);
    if (result->components.count)
        print_components(&result->components);
    if (last->verifying)
        printf("Compared %" PRIu64 " entities with the server's: %" PRIu64 " wrong.\n",
               last->verified, last->mismatches);
    printf("The bot took %.0f%% of a core and %.0f KiB for each client.\n", last->cpu_percent,
           last->bytes_per_client / 1024);
}

static json_t *spreads_json(const report *result)
{
    json_t *spreads = json_object();
    for (int i = 0; i < FIGURES; i++) {
        const spread *row = &result->figures[i];
        json_object_set_new(spreads, figure_names[i].key,
                            row->count ? json_pack("{sf sf sf sf sf sf}", "mean", row->mean, "min",
                                                   row->min, "p50", row->p50, "p90", row->p90,
                                                   "p99", row->p99, "max", row->max)
                                       : json_null());
    }
    return spreads;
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

static json_t *components_json(const shares *components)
{
    json_t *object = json_object();
    for (uint32_t i = 0; i < components->count; i++)
        json_object_set_new(object, components->items[i].name,
                            json_real(components->items[i].bytes));
    return object;
}

/* Jansson makes no real of a NAN, and "o?" then writes null. */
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

static json_t *steps_json(const outcome *result)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < result->steps.count; i++) {
        const load_step *step = &result->steps.items[i];
        /* clang-format off */
        json_array_append_new(list, json_pack("{si sf sf sf sb}",
            "clients", (int)step->clients,
            "ticks_per_second", step->ticks_per_second,
            "round_trip_p99_ms", step->round_trip_p99_ms,
            "down_bytes_per_client_per_second", step->down_bytes_per_second,
            "held", step->held));
        /* clang-format on */
    }
    return list;
}

bool print_json(const outcome *result)
{
    const report *last = &result->last;
    const spread *figures = last->figures, *late = &figures[FIGURE_LATE_INPUTS_PERCENT];
    /* clang-format off */
    json_t *object = json_pack("{sb si si si si sI sI sI sf sf sf sf sf so? sI sI so so so so so? so sf sf sb}",
        "passed", outcome_passed(result),
        "clients", (int)last->clients,
        "connected", (int)last->connected,
        "failed", (int)last->in_state[BOT_FAILED],
        "dropped", (int)last->in_state[BOT_DROPPED],
        "rejoins", (json_int_t)last->rejoins,
        "resumes", (json_int_t)last->resumes,
        "events_sent", (json_int_t)last->events_sent,
        "seconds", last->seconds,
        "entities_mean", figures[FIGURE_ENTITIES].mean,
        "ticks_per_second", figures[FIGURE_TICKS_PER_SECOND].mean,
        "down_bytes_per_client_per_second", figures[FIGURE_DOWN_BYTES_PER_SECOND].mean,
        "up_bytes_per_client_per_second", figures[FIGURE_UP_BYTES_PER_SECOND].mean,
        "late_inputs_percent", late->count ? json_real(late->mean) : NULL,
        "verified", (json_int_t)last->verified,
        "mismatches", (json_int_t)last->mismatches,
        "per_client", spreads_json(last),
        "components", components_json(&result->components),
        "failures", failures_json(last),
        "thresholds", thresholds_json(result),
        "capacity", result->stepped ? json_integer(outcome_capacity(result)) : NULL,
        "steps", steps_json(result),
        "bot_cpu_percent", last->cpu_percent,
        "bot_bytes_per_client", last->bytes_per_client,
        "bot_is_bottleneck", report_is_bottleneck(last));
    /* clang-format on */
    bool printed = json_dumpf(object, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0;
    json_decref(object);
    return printed && putchar('\n') != EOF;
}

void list_problems(const outcome *result, problem_writer *write, void *context)
{
    const report *last = &result->last;
    char line[2 * sizeof(error)];
    for (uint32_t i = 0; i < last->failure_count; i++) {
        const failure *row = &last->failures[i];
        snprintf(line, sizeof line, "%u client%s: %s", row->clients, row->clients == 1 ? "" : "s",
                 row->reason.text);
        write(context, line);
    }
    for (uint32_t i = 0; last->connected && i < result->threshold_count; i++) {
        const threshold *row = &result->thresholds[i];
        char measured[32] = "nothing";
        if (!isnan(row->measured))
            snprintf(measured, sizeof measured, "%g", row->measured);
        snprintf(line, sizeof line, "--%s %g was broken: %u clients measured %s", row->option,
                 row->limit, last->clients, measured);
        if (!row->held)
            write(context, line);
    }
    if (last->mismatches) {
        snprintf(line, sizeof line, "mirrors were wrong %" PRIu64 " times, such as: %s",
                 last->mismatches, last->mismatch.text);
        write(context, line);
    }
    if (last->verifying && last->verified == 0 && !last->failure_count)
        write(context, "--verify compared nothing: play for longer, with entities in view");
    if (report_is_bottleneck(last)) {
        snprintf(line, sizeof line,
                 "the bot itself was busy %.0f%% of the time, so these figures understate the "
                 "server: spread the clients over more processes or machines",
                 last->busy_percent);
        write(context, line);
    }
}
