#include "tools/bot/print.h"

#include "protocol/base/array.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>

static const struct {
    const char *key, *label;
    int decimals;
} figure_names[FIGURES] = {
    [FIGURE_CONNECT_MS] = { "connect_ms", "Time to connect (ms)", 1 },
    [FIGURE_ROUND_TRIP_MS] = { "round_trip_ms", "Round trip (ms)", 1 },
    [FIGURE_TICKS_PER_SECOND] = { "ticks_per_second", "Ticks a second", 1 },
    [FIGURE_DOWN_BYTES_PER_SECOND] = { "down_bytes_per_second", "Down (bytes/s)", 0 },
    [FIGURE_UP_BYTES_PER_SECOND] = { "up_bytes_per_second", "Up (bytes/s)", 0 },
    [FIGURE_SNAPSHOTS_PER_SECOND] = { "snapshots_per_second", "Snapshots a second", 1 },
    [FIGURE_LOSS_PERCENT] = { "loss_percent", "Snapshots lost (%)", 1 },
    [FIGURE_ENTITIES] = { "entities", "Entities mirrored", 0 },
};

static uint32_t connected(const report *result)
{
    return result->in_state[BOT_PLAYING] + result->in_state[BOT_DROPPED];
}

void print_progress(const report *so_far, double duration_seconds)
{
    if (!so_far) {
        fputs("\r\033[K", stderr);
        return;
    }
    char stage[32] = "joining", trouble[64] = "";
    if (so_far->in_state[BOT_WAITING] + so_far->in_state[BOT_CONNECTING] == 0)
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

void print_table(const report *result)
{
    printf("%u of %u clients connected and %u dropped, in %.1f s of play.\n", connected(result),
           result->clients, result->in_state[BOT_DROPPED], result->seconds);
    if (connected(result) == 0)
        return;
    print_spreads(result);
    if (result->verifying)
        printf("Compared %" PRIu64 " entities with the server's: %" PRIu64 " wrong.\n",
               result->verified, result->mismatches);
    printf("The bot took %.0f%% of a core and %.0f KiB for each client.\n", result->cpu_percent,
           result->bytes_per_client / 1024);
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

bool print_json(const report *result)
{
    const spread *figures = result->figures;
    /* clang-format off */
    json_t *object = json_pack("{si si si si sf sf sf sf sf sI sI so so sf sf sb}",
        "clients", (int)result->clients,
        "connected", (int)connected(result),
        "failed", (int)result->in_state[BOT_FAILED],
        "dropped", (int)result->in_state[BOT_DROPPED],
        "seconds", result->seconds,
        "entities_mean", figures[FIGURE_ENTITIES].mean,
        "ticks_per_second", figures[FIGURE_TICKS_PER_SECOND].mean,
        "down_bytes_per_client_per_second", figures[FIGURE_DOWN_BYTES_PER_SECOND].mean,
        "up_bytes_per_client_per_second", figures[FIGURE_UP_BYTES_PER_SECOND].mean,
        "verified", (json_int_t)result->verified,
        "mismatches", (json_int_t)result->mismatches,
        "per_client", spreads_json(result),
        "failures", failures_json(result),
        "bot_cpu_percent", result->cpu_percent,
        "bot_bytes_per_client", result->bytes_per_client,
        "bot_is_bottleneck", report_is_bottleneck(result));
    /* clang-format on */
    bool printed = json_dumpf(object, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0;
    json_decref(object);
    return printed && putchar('\n') != EOF;
}

void print_problems(const report *result)
{
    for (uint32_t i = 0; i < result->failure_count; i++) {
        const failure *row = &result->failures[i];
        fprintf(stderr, "tickwire-bot: %u client%s: %s\n", row->clients,
                row->clients == 1 ? "" : "s", row->reason.text);
    }
    if (result->mismatches)
        fprintf(stderr, "tickwire-bot: mirrors were wrong %" PRIu64 " times, such as: %s\n",
                result->mismatches, result->mismatch.text);
    if (result->verifying && result->verified == 0 && !result->failure_count)
        fputs("tickwire-bot: --verify compared nothing: play for longer, with entities in view\n",
              stderr);
    if (report_is_bottleneck(result))
        fprintf(stderr,
                "tickwire-bot: the bot itself was busy %.0f%% of the time, so these figures "
                "understate the server: spread the clients over more processes or machines\n",
                result->busy_percent);
}
