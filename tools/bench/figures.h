/* A benchmark's results as named numbers. */
#ifndef TOOLS_BENCH_FIGURES_H
#define TOOLS_BENCH_FIGURES_H

#include "common/base/error.h"

typedef struct figure {
    const char *key;
    double value;
} figure;

/* Prints a list that ends with a zeroed figure, as lines of text or as one JSON object. */
bool figures_print(const figure *figures, bool json, error *problem);

/* Sorts the values. */
double figures_median(double *values, size_t count);

enum { FIGURE_COLUMNS = 4 };

typedef struct figure_row {
    const char *key;
    double values[FIGURE_COLUMNS]; /* zero where nothing was measured */
} figure_row;

/* Prints a list that ends with a zeroed row, as a table or as a JSON object of objects. */
bool figures_print_table(const char *const columns[FIGURE_COLUMNS], const figure_row *rows,
                         bool json, error *problem);

#endif
