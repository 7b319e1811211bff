/* A report, for people and for programs. */
#ifndef TOOLS_BOT_PRINT_H
#define TOOLS_BOT_PRINT_H

#include "tools/bot/report.h"

/* Redraws one line on standard error, which must be a terminal. NULL erases it. */
void print_progress(const report *so_far, double duration_seconds);

/* To standard output. */
void print_table(const report *result);
bool print_json(const report *result);

/* To standard error, one line for each thing that went wrong or that spoils the figures. */
void print_problems(const report *result);

#endif
