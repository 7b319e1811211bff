#include "tools/bot/output/html.h"

#include "tools/bot/output/chart.h"
#include "tools/bot/output/headline.h"
#include "tools/bot/output/summary.h"

#include <inttypes.h>

extern const char html_style[]; /* style.css */

static const char head[] = "<!doctype html><html lang=en><meta charset=utf-8>\n"
                           "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
                           "<title>Tickwire load test</title>\n";

/* Escapes text that came from a server or a user. */
static void write_text(FILE *page, const char *text)
{
    for (; *text; text++)
        if (*text == '<' || *text == '>' || *text == '&')
            fprintf(page, "&#%d;", *text);
        else
            fputc(*text, page);
}

static void write_number(FILE *page, double value, int decimals)
{
    if (isnan(value))
        fputs("&ndash;", page);
    else
        fprintf(page, "%.*f", decimals, value);
}

static void write_cell(FILE *page, double value, int decimals)
{
    fputs("<td>", page);
    write_number(page, value, decimals);
}

static void write_held_cell(FILE *page, bool held)
{
    fputs(held ? "<td class=good>held" : "<td class=bad>broke", page);
}

/* The heading and the main results. */

static void write_sentence(void *page, const char *line)
{
    fprintf(page, " %s", line);
}

static void write_heading(FILE *page, const load_test_config *config, const outcome *result)
{
    const report *last = &result->last;
    static const char *const colours[] = {
        [VERDICT_GOOD] = "good", [VERDICT_QUALIFIED] = "warn", [VERDICT_BAD] = "bad"
    };
    char headline[HEADLINE_CAPACITY];
    fprintf(page, "<h1 class=%s>", colours[headline_write(result, headline)]);
    write_text(page, headline);
    fputs("</h1><p class=dim>Load test of ", page);
    write_text(page, *last->game ? last->game : "a server");
    fputs(" at ", page);
    write_text(page, config->client.address);
    uint32_t sessions = config->sessions < last->clients ? config->sessions : last->clients;
    fprintf(page, ", %.1f s of play in %u session%s%s.", last->seconds, sessions,
            sessions == 1 ? "" : "s", result->stepped ? " for the last step" : "");
    if (config->max_latency_ms > 0 || config->client.jitter_ms || config->client.loss_percent > 0)
        fprintf(page, " Simulated: %g to %g ms of latency, %u ms of jitter, %g%% loss.",
                config->min_latency_ms, config->max_latency_ms, config->client.jitter_ms,
                config->client.loss_percent);
    summary_list_activity(last, write_sentence, page);
    if (last->verifying)
        fprintf(page, " Compared %" PRIu64 " entities with the server's: %" PRIu64 " wrong.",
                last->verified, last->mismatches);
    fputs("</p>\n", page);
}

static void write_problem(void *page, const char *line)
{
    fputs("<p class=bad>", page);
    write_text(page, line);
    fputs("</p>\n", page);
}

static void write_tile(FILE *page, const char *label, double value, int decimals)
{
    fputs("<div><b>", page);
    write_number(page, value, decimals);
    fprintf(page, "</b><span class=dim>%s</span></div>", label);
}

static void write_tiles(FILE *page, const outcome *result)
{
    const report *last = &result->last;
    const distribution *ticks = &last->metrics[METRIC_TICKS_PER_SECOND];
    const distribution *trip = &last->metrics[METRIC_ROUND_TRIP_MS];
    const distribution *down = &last->metrics[METRIC_DOWN_BYTES_PER_SECOND];
    fputs("<div class=tiles>", page);
    char connected[48], ticks_label[48] = "ticks a second";
    snprintf(connected, sizeof connected, "of %u clients connected", last->clients);
    if (last->tick_rate)
        snprintf(ticks_label, sizeof ticks_label, "of %u ticks a second", last->tick_rate);
    write_tile(page, connected, last->connected, 0);
    write_tile(page, "failed, dropped or stalled", report_lost(last), 0);
    write_tile(page, ticks_label, measured_or_nan(ticks, ticks->mean), 1);
    write_tile(page, "ms round trip, p99", measured_or_nan(trip, trip->p99), 1);
    write_tile(page, "kB/s to each client", measured_or_nan(down, down->mean / 1000), 2);
    fputs("</div>\n", page);
}

/* Charts. */

static void write_charts(FILE *page, const timeline *history)
{
    static const chart charts[] = {
        { "Clients playing", { { NULL, SERIES_PLAYING } } },
        { "Ticks a second", { { NULL, SERIES_TICKS } } },
        { "Round trip (ms)",
          { { "median", SERIES_ROUND_TRIP_P50 }, { "p99", SERIES_ROUND_TRIP_P99 } } },
        { "Each client (kB/s)", { { "down", SERIES_DOWN_KB }, { "up", SERIES_UP_KB } } },
        { "Snapshots lost (%)", { { NULL, SERIES_LOSS } } },
        { "Inputs late (%)", { { NULL, SERIES_LATE_INPUTS } } },
    };
    fputs("<div class=charts>\n", page);
    for (size_t i = 0; i < COUNT_OF(charts); i++)
        chart_write(page, &charts[i], history);
    fputs("</div>\n", page);
}

/* Tables. */

static const char table_end[] = "</table></section>\n";

static void begin_table(FILE *page, const char *title, const char *headings)
{
    fprintf(page, "<section><h2>%s</h2><table><tr>%s\n", title, headings);
}

static void write_steps(FILE *page, const outcome *result)
{
    begin_table(page, "Steps",
                "<th>Clients<th>Ticks a second<th>Round trip, p99 (ms)<th>Down (bytes/s)<th>");
    for (uint32_t i = 0; i < result->steps.count; i++) {
        const load_step *step = &result->steps.items[i];
        fprintf(page, "<tr><td>%u", step->clients);
        write_cell(page, step->ticks_per_second, 1);
        write_cell(page, step->round_trip_p99_ms, 1);
        write_cell(page, step->down_bytes_per_second, 0);
        write_held_cell(page, step->held);
    }
    fputs(table_end, page);
}

static void write_thresholds(FILE *page, const outcome *result)
{
    begin_table(page, "Thresholds", "<th>Option<th>Limit<th>Measured<th>");
    for (uint32_t i = 0; i < result->threshold_count; i++) {
        const threshold *row = &result->thresholds[i];
        fprintf(page, "<tr><td>--%s<td>%g", row->option, row->limit);
        write_cell(page, row->measured, 2);
        if (row->clients)
            write_held_cell(page, row->held);
        else
            fputs("<td class=bad>not measured", page);
    }
    fputs(table_end, page);
}

#define DISTRIBUTION_HEADINGS "<th><th>mean<th>min<th>p50<th>p90<th>p99<th>max"

static void begin_row(FILE *page, const char *label)
{
    fputs("<tr><td>", page);
    write_text(page, label);
}

static void write_distribution(FILE *page, const char *label, const distribution *row, int decimals)
{
    const double cells[] = { row->mean, row->min, row->p50, row->p90, row->p99, row->max };
    begin_row(page, label);
    for (size_t cell = 0; cell < COUNT_OF(cells); cell++)
        write_cell(page, measured_or_nan(row, cells[cell]), decimals);
}

static void write_metrics(FILE *page, const report *last)
{
    begin_table(page, "For each client", DISTRIBUTION_HEADINGS);
    for (int i = 0; i < METRIC_COUNT; i++)
        write_distribution(page, metric_names[i].label, &last->metrics[i],
                           metric_names[i].decimals);
    fputs(table_end, page);
}

static void write_timings(FILE *page, const script_results *results)
{
    begin_table(page, "Timings (ms)", DISTRIBUTION_HEADINGS "<th>count");
    for (uint32_t i = 0; i < results->timings.count; i++) {
        const script_timing *timing = &results->timings.items[i];
        distribution row = distribution_of_bins(&timing->samples_ms);
        write_distribution(page, timing->name, &row, 1);
        write_cell(page, row.count, 0);
    }
    fputs(table_end, page);
}

static void write_checks(FILE *page, const script_results *results)
{
    begin_table(page, "Checks", "<th><th>passed<th>failed<th>");
    for (uint32_t i = 0; i < results->checks.count; i++) {
        const script_check *row = &results->checks.items[i];
        begin_row(page, row->name);
        fprintf(page, "<td>%" PRIu64 "<td>%" PRIu64, row->passed, row->failed);
        write_held_cell(page, !row->failed);
    }
    fputs(table_end, page);
}

static void write_components(FILE *page, const component_totals *components)
{
    begin_table(page, "Bytes by component", "<th>Component<th>To each client (bytes/s)<th>");
    for (uint32_t i = 0; i < components->count; i++) {
        const component_total *row = &components->items[i];
        begin_row(page, row->name);
        fprintf(page, "<td>%.1f<td class=bar><div style='width:%.1f%%'></div>\n", row->bytes,
                100 * row->bytes / components->items[0].bytes);
    }
    fputs(table_end, page);
}

void html_write(FILE *page, const load_test_config *config, const outcome *result)
{
    fprintf(page, "%s<style>\n%s</style>\n", head, html_style);
    write_heading(page, config, result);
    summary_list_problems(result, write_problem, page);
    write_tiles(page, result);
    if (result->steps.count)
        write_steps(page, result);
    if (result->threshold_count)
        write_thresholds(page, result);
    if (result->scripted.checks.count)
        write_checks(page, &result->scripted);
    if (result->scripted.timings.count)
        write_timings(page, &result->scripted);
    write_charts(page, &result->history);
    write_metrics(page, &result->last);
    if (result->components.count)
        write_components(page, &result->components);
    fprintf(page, "<p class=dim>The bot took %.0f%% of a core.</p></html>\n",
            result->last.cpu_percent);
}
