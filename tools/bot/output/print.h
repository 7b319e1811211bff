/* Prints a load test's progress and outcome as text for a terminal. */
#ifndef TOOLS_BOT_OUTPUT_PRINT_H
#define TOOLS_BOT_OUTPUT_PRINT_H

#include "tools/bot/outcome.h"

/* Redraws one line on standard error, which must be a terminal. NULL erases it. */
void print_progress(const report *so_far, double duration_seconds);

/* To standard output. */
void print_table(const outcome *result);

#endif
