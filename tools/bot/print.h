/* An outcome, for people and for programs. */
#ifndef TOOLS_BOT_PRINT_H
#define TOOLS_BOT_PRINT_H

#include "tools/bot/outcome.h"

typedef struct figure_name {
    const char *key, *label;
    int decimals;
} figure_name;

extern const figure_name figure_names[FIGURES];

/* Redraws one line on standard error, which must be a terminal. NULL erases it. */
void print_progress(const report *so_far, double duration_seconds);

/* To standard output. */
void print_table(const outcome *result);
bool print_json(const outcome *result);

/* One line for each thing that went wrong or that spoils the figures. */
typedef void problem_writer(void *context, const char *line);
void list_problems(const outcome *result, problem_writer *write, void *context);

#endif
