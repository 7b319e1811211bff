#include "tools/bot/output/chart.h"

#include <stdbool.h>

/* The size of the plot, and of the margins that hold its labels. */
enum { WIDTH = 400, HEIGHT = 130, LEFT = 44, RIGHT = 16, TOP = 8, BOTTOM = 22 };

/* The line's value between a sample and the one before it, or NAN for a gap. */
static double value_at(const chart_line *line, const timeline *history, uint32_t index)
{
    const timeline_sample *now = &history->samples[index];
    counters interval = index ? counters_since(now->total, now[-1].total) : now->total;
    const double values[SERIES_COUNT] = {
        [SERIES_PLAYING] = now->playing,
        [SERIES_TICKS] = counters_rate(&interval, COUNTER_TICKS),
        [SERIES_ROUND_TRIP_P50] = now->round_trip_p50_ms,
        [SERIES_ROUND_TRIP_P99] = now->round_trip_p99_ms,
        [SERIES_DOWN_KB] = counters_rate(&interval, COUNTER_DOWN_BYTES) / 1000,
        [SERIES_UP_KB] = counters_rate(&interval, COUNTER_UP_BYTES) / 1000,
        [SERIES_LOSS] = counters_loss_percent(&interval),
        [SERIES_LATE_INPUTS] = counters_late_percent(&interval),
    };
    return values[line->series];
}

/* Returns 1, 2 or 5 times a power of ten, so that at most four steps cover `span`. */
static double grid_step(double span)
{
    double least = span / 4, power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static double highest(const chart *self, const timeline *history)
{
    double top = 0;
    for (int line = 0; line < CHART_MAX_LINES && self->lines[line].series; line++)
        for (uint32_t i = 0; i < history->count; i++)
            top = fmax(top, value_at(&self->lines[line], history, i));
    return top > 0 ? top : 1;
}

static void write_grid(FILE *page, double top, double step, double seconds)
{
    for (long row = 0; row <= lround(top / step); row++) {
        double y = HEIGHT * (1 - (double)row * step / top);
        fprintf(page, "<path class=grid d='M0 %.1fH%d'/><text class=y x=-8 y=%.1f>%g</text>", y,
                WIDTH, y + 4, (double)row * step);
    }
    double interval = grid_step(seconds * 0.75);
    for (int column = 0; column * interval <= seconds; column++)
        fprintf(page, "<text class=x x=%.1f y=%d>%g s</text>", WIDTH * column * interval / seconds,
                HEIGHT + 18, column * interval);
}

static void write_path(FILE *page, const chart_line *line, const timeline *history, double top,
                       double seconds)
{
    bool drawing = false;
    for (uint32_t i = 0; i < history->count; i++) {
        double value = value_at(line, history, i);
        if (!isnan(value)) /* "h0" draws an isolated point as a dot */
            fprintf(page, "%c%.1f %.1fh0", drawing ? 'L' : 'M',
                    WIDTH * history->samples[i].seconds / seconds, HEIGHT * (1 - value / top));
        drawing = !isnan(value);
    }
}

void chart_write(FILE *page, const chart *self, const timeline *history)
{
    double seconds = history->count ? history->samples[history->count - 1].seconds : 1;
    double peak = highest(self, history), step = grid_step(peak), top = step * ceil(peak / step);

    fprintf(page, "<figure><figcaption>%s", self->title);
    for (int i = 0; i < CHART_MAX_LINES && self->lines[i].label; i++)
        fprintf(page, " <span class='key line%d'>%s</span>", i, self->lines[i].label);
    fprintf(page, "</figcaption><svg role=img aria-label='%s' viewBox='%d %d %d %d'>", self->title,
            -LEFT, -TOP, LEFT + WIDTH + RIGHT, TOP + HEIGHT + BOTTOM);
    write_grid(page, top, step, seconds);
    for (int i = 0; i < CHART_MAX_LINES && self->lines[i].series; i++) {
        fprintf(page, "<path class='plot line%d' d='", i);
        write_path(page, &self->lines[i], history, top, seconds);
        fputs("'/>", page);
    }
    fputs("</svg></figure>\n", page);
}
