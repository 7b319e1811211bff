/* Line charts against time, as inline SVG that the page's style sheet colours. */
#ifndef TOOLS_BOT_OUTPUT_CHART_H
#define TOOLS_BOT_OUTPUT_CHART_H

#include "tools/bot/timeline.h"

#include <stdio.h>

enum { CHART_MAX_LINES = 2 };

typedef enum chart_series {
    SERIES_NONE,
    SERIES_PLAYING,
    SERIES_TICKS,
    SERIES_ROUND_TRIP_P50,
    SERIES_ROUND_TRIP_P99,
    SERIES_DOWN_KB,
    SERIES_UP_KB,
    SERIES_LOSS,
    SERIES_LATE_INPUTS,
    SERIES_COUNT
} chart_series;

typedef struct chart_line {
    const char *label; /* optional */
    chart_series series;
} chart_line;

typedef struct chart {
    const char *title;
    chart_line lines[CHART_MAX_LINES];
} chart;

void chart_write(FILE *page, const chart *self, const timeline *history);

#endif
