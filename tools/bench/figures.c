#include "tools/bench/figures.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

static bool is_whole(double value)
{
    return value == floor(value);
}

static bool print_json(const figure *figures)
{
    json_t *object = json_object();
    for (; figures->key; figures++)
        json_object_set_new(object, figures->key,
                            is_whole(figures->value) ? json_integer((json_int_t)figures->value)
                                                     : json_real(figures->value));
    bool printed = json_dumpf(object, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0;
    json_decref(object);
    return printed && putchar('\n') != EOF;
}

static bool print_lines(const figure *figures)
{
    for (; figures->key; figures++) {
        bool rounded = is_whole(figures->value) || fabs(figures->value) >= 1000;
        if (printf(rounded ? "%-32s %.0f\n" : "%-32s %.4g\n", figures->key, figures->value) < 0)
            return false;
    }
    return true;
}

bool figures_print(const figure *figures, bool json, error *problem)
{
    return ((json ? print_json(figures) : print_lines(figures)) && fflush(stdout) == 0) ||
           error_fail(problem, "cannot write the report");
}
