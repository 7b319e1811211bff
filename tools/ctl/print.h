/* Answers as text for a terminal. Whatever a player wrote is printed as harmless text. */
#ifndef TOOLS_CTL_PRINT_H
#define TOOLS_CTL_PRINT_H

#include <jansson.h>

/* A line for each value in the object. Those of nested objects go by their paths. */
void print_record(json_t *object);

/* An array of objects, with a column for each of these keys, which stand between spaces. */
void print_table(json_t *rows, const char *keys);

#endif
