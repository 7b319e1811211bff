/* A benchmark's results as named numbers. */
#ifndef TOOLS_BENCH_FIGURES_H
#define TOOLS_BENCH_FIGURES_H

#include "protocol/base/error.h"

typedef struct figure {
    const char *key;
    double value;
} figure;

/* Writes a list that ends with a zeroed figure to standard output, as lines or as one object. */
bool figures_print(const figure *figures, bool json, error *problem);

#endif
