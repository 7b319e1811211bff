/* Prints responses for a terminal. Control characters in players' text are replaced. */
#ifndef TOOLS_CTL_PRINT_H
#define TOOLS_CTL_PRINT_H

#include <jansson.h>

/* Prints a line for each value. Values of nested objects are named by their paths. */
void print_record(json_t *object);

/* Prints an array of objects, with a column for each of the space-separated `keys`. */
void print_table(json_t *rows, const char *keys);

#endif
