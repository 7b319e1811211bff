#include "tools/bot/print.h"

#include "tools/bot/headline.h"
#include "tools/bot/summary.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_PRINTED_COMPONENTS = 10 };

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

static void print_metrics(const report *result)
{
    printf("\n%-21s%9s%9s%9s%9s%9s%9s\n", "For each client", "mean", "min", "p50", "p90", "p99",
           "max");
    for (int i = 0; i < METRIC_COUNT; i++) {
        const distribution *row = &result->metrics[i];
        const double cells[] = { row->mean, row->min, row->p50, row->p90, row->p99, row->max };
        if (row->count == 0)
            continue;
        printf("%-21s", metric_names[i].label);
        for (size_t cell = 0; cell < COUNT_OF(cells); cell++)
            printf(" %8.*f", metric_names[i].decimals, cells[cell]);
        putchar('\n');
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
    if (result->components.count)
        print_components(&result->components);
    if (last->verifying)
        printf("Compared %" PRIu64 " entities with the server's: %" PRIu64 " wrong.\n",
               last->verified, last->mismatches);
    printf("The bot took %.0f%% of a core and %.0f KiB for each client.\n", last->cpu_percent,
           last->bytes_per_client / 1024);
}
