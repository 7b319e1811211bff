/* Finds values in JSON as they were written. Jansson alone keeps no source text, and refuses some
 * valid JSON: numbers out of its range, \u0000, and half a surrogate pair. */
#ifndef COMMON_TICKETS_JSON_TEXT_H
#define COMMON_TICKETS_JSON_TEXT_H

#include "common/base/error.h"

#include <jansson.h>

enum { JSON_TEXT_MAX = 4500 };

typedef struct json_text {
    json_t *outline;                 /* has the right types and keys, but not the right values */
    char compact[JSON_TEXT_MAX + 1]; /* the text, without the white space between its tokens */
} json_text;

/* One value's part of `compact`. The size is zero for no value. */
typedef struct json_span {
    const char *start;
    size_t size;
} json_span;

/* Accepts any JSON value with no duplicate key. Free it whether or not this succeeds. */
bool json_text_parse(json_text *self, const char *text, size_t size, error *problem);
void json_text_free(json_text *self);

/* The value of a key, if the text is an object that has it. */
json_span json_text_member(const json_text *self, const char *key);

/* The item of an array that follows `previous`, or the first if that is no value. */
json_span json_span_next(json_span array, json_span previous);

/* NAN if it is not a number, and an infinity if it is too large for a double. */
double json_span_number(json_span value);

/* NULL unless it is a string that C can hold as UTF-8. */
json_t *json_span_string(json_span value, error *problem);

/* Copies the value, and ends it with a NUL. Its strings lose the escapes that they do not need, so
 * that a game can compare their bytes. False if it does not fit. */
bool json_span_copy(json_span value, char *copy, size_t capacity);

#endif
