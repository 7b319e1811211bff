#include "tools/bot/output/print.h"

#include "tools/bot/output/headline.h"
#include "tools/bot/output/summary.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MAX_PRINTED_COMPONENTS = 10, LABEL_WIDTH = 21 };

void print_progress(const report *so_far, double duration_seconds)
{
    if (!so_far) {
        fputs("\r\033[K", stderr);
        return;
    }
    char stage[32] = "joining", failures[64] = "";
    if (so_far->seconds > 0)
        snprintf(stage, sizeof stage, "%.0f/%.0f s", so_far->seconds, duration_seconds);
    uint32_t lost = report_lost(so_far);
    if (lost || so_far->mismatches)
        snprintf(failures, sizeof failures, "  %u lost, %" PRIu64 " wrong", lost,
                 so_far->mismatches);

    /* Line wrapping is turned off, so that a narrow terminal cuts the line instead of scrolling. */
    const distribution *metrics = so_far->metrics;
    fprintf(stderr,
            "\r\033[?7l%s  %u/%u playing%s  %.1f ticks/s  rtt %.0f ms  %.1f kB/s each"
            "  bot %.0f%%\033[K\033[?7h",
            stage, so_far->in_state[BOT_PLAYING] - so_far->resuming, so_far->clients, failures,
            metrics[METRIC_TICKS_PER_SECOND].p50, metrics[METRIC_ROUND_TRIP_MS].p50,
            metrics[METRIC_DOWN_BYTES_PER_SECOND].mean / 1000, so_far->cpu_percent);
}

static void print_distribution_heading(const char *title, int width)
{
    printf("%-*s%9s%9s%9s%9s%9s%9s", width, title, "mean", "min", "p50", "p90", "p99", "max");
}

static void print_distribution(const char *label, int width, const distribution *row, int decimals)
{
    const double cells[] = { row->mean, row->min, row->p50, row->p90, row->p99, row->max };
    printf("%-*s", width, label);
    for (size_t cell = 0; cell < COUNT_OF(cells); cell++)
        printf(" %8.*f", decimals, cells[cell]);
}

static void print_metrics(const report *result)
{
    putchar('\n');
    print_distribution_heading("For each client", LABEL_WIDTH);
    for (int i = 0; i < METRIC_COUNT; i++) {
        if (result->metrics[i].count == 0)
            continue;
        putchar('\n');
        print_distribution(metric_names[i].label, LABEL_WIDTH, &result->metrics[i],
                           metric_names[i].decimals);
    }
    puts("\n");
}

static int widen(int width, const char *label)
{
    return (int)strlen(label) > width ? (int)strlen(label) : width;
}

static void print_timings(const script_results *results)
{
    int width = LABEL_WIDTH;
    for (uint32_t i = 0; i < results->timings.count; i++)
        width = widen(width, results->timings.items[i].name);
    print_distribution_heading("Timings (ms)", width);
    printf("%9s\n", "count");
    for (uint32_t i = 0; i < results->timings.count; i++) {
        const script_timing *timing = &results->timings.items[i];
        distribution row = distribution_of_bins(&timing->samples_ms);
        print_distribution(timing->name, width, &row, 1);
        printf(" %8u\n", row.count);
    }
    putchar('\n');
}

static void print_checks(const script_results *results)
{
    int width = LABEL_WIDTH;
    for (uint32_t i = 0; i < results->checks.count; i++)
        width = widen(width, results->checks.items[i].name);
    printf("%-*s%9s%9s\n", width, "Checks", "passed", "failed");
    for (uint32_t i = 0; i < results->checks.count; i++) {
        const script_check *row = &results->checks.items[i];
        printf("%-*s %8" PRIu64 " %8" PRIu64 "\n", width, row->name, row->passed, row->failed);
    }
    putchar('\n');
}

static void print_components(const component_totals *components)
{
    printf("%-30s%9s\n", "Down by component", "bytes/s");
    for (uint32_t i = 0; i < components->count && i < MAX_PRINTED_COMPONENTS; i++)
        printf("%-30s %8.1f\n", components->items[i].name, components->items[i].bytes);
    if (components->count > MAX_PRINTED_COMPONENTS)
        printf("and %u smaller ones\n", components->count - MAX_PRINTED_COMPONENTS);
    putchar('\n');
}

static void print_cell(double value, int width, int decimals)
{
    if (isnan(value))
        printf(" %*s", width, "-");
    else
        printf(" %*.*f", width, decimals, value);
}

static void print_steps(const outcome *result)
{
    printf("%7s%10s%14s%14s\n", "Clients", "ticks/s", "rtt p99 (ms)", "down bytes/s");
    for (uint32_t i = 0; i < result->steps.count; i++) {
        const load_step *step = &result->steps.items[i];
        printf("%7u", step->clients);
        print_cell(step->ticks_per_second, 9, 1);
        print_cell(step->round_trip_p99_ms, 13, 1);
        print_cell(step->down_bytes_per_second, 13, 0);
        puts(step->held ? "  held" : "  broke");
    }
    if (outcome_capacity(result))
        printf("\nThe capacity is %s%u clients.",
               outcome_capacity_is_lower_bound(result) ? "at least " : "",
               outcome_capacity(result));
    else
        fputs("\nNo step held.", stdout);
    puts(result->interrupted ? " In the step that was interrupted:" : " In the last step:");
}

static void print_line(void *context, const char *line)
{
    (void)context;
    puts(line);
}

void print_table(const outcome *result)
{
    const report *last = &result->last;
    char headline[HEADLINE_CAPACITY];
    headline_write(result, headline);
    printf("%s.\n\n", headline);
    if (result->steps.count)
        print_steps(result);
    printf("%u of %u clients connected and %u dropped, in %.1f s of play.\n", last->connected,
           last->clients, last->in_state[BOT_DROPPED], last->seconds);
    if (last->connected == 0)
        return;
    summary_list_activity(last, print_line, NULL);
    print_metrics(last);
    if (result->scripted.timings.count)
        print_timings(&result->scripted);
    if (result->scripted.checks.count)
        print_checks(&result->scripted);
    if (result->components.count)
        print_components(&result->components);
    if (last->verifying)
        printf("Compared %" PRIu64 " entities with the server's: %" PRIu64 " wrong.\n",
               last->verified, last->mismatches);
    printf("The bot took %.0f%% of a core and %.0f KiB for each client.\n", last->cpu_percent,
           last->bytes_per_client / 1024);
}
