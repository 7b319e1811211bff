/* Line charts against time, as inline SVG that the page's style sheet colours. */
#ifndef TOOLS_BOT_CHART_H
#define TOOLS_BOT_CHART_H

#include "tools/bot/timeline.h"

#include <stdio.h>

enum { CHART_MAX_LINES = 2 };

typedef struct chart_line {
    const char *label; /* optional */
    /* The value for the stretch that ends at `now`, or NAN for a gap. */
    double (*value)(const moment *now, const tally *stretch);
} chart_line;

typedef struct chart {
    const char *title;
    chart_line lines[CHART_MAX_LINES];
} chart;

void chart_write(FILE *page, const chart *self, const timeline *history);

#endif
