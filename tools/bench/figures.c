#include "tools/bench/figures.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

static int compare_values(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double figures_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_values);
    return values[count / 2];
}

static bool is_whole(double value)
{
    return value == floor(value);
}

static bool print_and_release(json_t *object)
{
    bool printed = json_dumpf(object, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0;
    json_decref(object);
    return printed && putchar('\n') != EOF;
}

static bool print_json(const figure *figures)
{
    json_t *object = json_object();
    for (; figures->key; figures++)
        json_object_set_new(object, figures->key,
                            is_whole(figures->value) ? json_integer((json_int_t)figures->value)
                                                     : json_real(figures->value));
    return print_and_release(object);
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

static bool finish(bool printed, error *problem)
{
    return (printed && fflush(stdout) == 0) || error_fail(problem, "cannot write the report");
}

bool figures_print(const figure *figures, bool json, error *problem)
{
    return finish(json ? print_json(figures) : print_lines(figures), problem);
}

static bool print_json_table(const char *const *columns, const figure_row *rows)
{
    json_t *table = json_object();
    for (; rows->key; rows++) {
        json_t *row = json_object();
        for (int i = 0; i < FIGURE_COLUMNS; i++)
            if (rows->values[i] != 0)
                json_object_set_new(row, columns[i], json_real(rows->values[i]));
        json_object_set_new(table, rows->key, row);
    }
    return print_and_release(table);
}

static bool print_text_table(const char *const *columns, const figure_row *rows)
{
    printf("%28s", "");
    for (int i = 0; i < FIGURE_COLUMNS && columns[i]; i++)
        printf(" %12s", columns[i]);
    for (; rows->key; rows++) {
        printf("\n%-28s", rows->key);
        for (int i = 0; i < FIGURE_COLUMNS && columns[i]; i++)
            if (rows->values[i] != 0)
                printf(" %12.3g", rows->values[i]);
            else
                printf(" %12s", "-");
    }
    return putchar('\n') != EOF && !ferror(stdout);
}

bool figures_print_table(const char *const columns[FIGURE_COLUMNS], const figure_row *rows,
                         bool json, error *problem)
{
    return finish(json ? print_json_table(columns, rows) : print_text_table(columns, rows),
                  problem);
}
