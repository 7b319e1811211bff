/* Jansson judges the syntax, on a copy in which all that it cannot represent is masked. The code
 * here only tells where tokens end. */
#include "common/tickets/json_text.h"

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <string.h>

#define SPACE " \t\r\n"
#define DIGITS "0123456789"

/* Of a string, a word, a number or any other single character. The text need not be valid. */
static size_t token_length(const char *token)
{
    assert(*token);
    if (*token != '"') {
        size_t length = strcspn(token, SPACE "\"{}[]:,");
        return length ? length : 1;
    }
    size_t length = 1;
    while (token[length] && token[length] != '"')
        length += token[length] == '\\' && token[length + 1] ? 2 : 1;
    return length + (token[length] == '"');
}

/* Parsing. */

/* The UTF-16 code unit of a \u escape, or -1 for any other text. */
static long code_unit(const char *text)
{
    if (strncmp(text, "\\u", 2) != 0 || strspn(text + 2, DIGITS "abcdefABCDEF") < 4)
        return -1;
    return strtol((char[]){ text[2], text[3], text[4], text[5], '\0' }, NULL, 16);
}

static bool is_low_surrogate(long unit)
{
    return unit >= 0xdc00 && unit <= 0xdfff;
}

/* Turns \u0000 and half a surrogate pair into plain text, by doubling the backslash. */
static char *mask_string(char *masked, const char *token, size_t length)
{
    for (const char *at = token; at < token + length;) {
        long unit = code_unit(at);
        bool is_high = unit >= 0xd800 && unit <= 0xdbff;
        size_t size = *at == '\\' && at[1] ? 2 : 1;
        if (is_high && is_low_surrogate(code_unit(at + 6)))
            size = 12;
        else if (is_high || is_low_surrogate(unit) || unit == 0)
            *masked++ = '\\';
        memcpy(masked, at, size);
        masked += size, at += size;
    }
    return masked;
}

/* Keeps two digits of each run. Then no number overflows, and a leading zero is still an error. */
static char *mask_number(char *masked, const char *token, size_t length)
{
    for (size_t i = 0, run = 0; i < length; i++) {
        run = isdigit((unsigned char)token[i]) ? run + 1 : 0;
        if (run <= 2)
            *masked++ = token[i];
    }
    return masked;
}

static void remove_space(char *text)
{
    char *end = text;
    for (size_t length; *(text += strspn(text, SPACE)); text += length, end += length) {
        length = token_length(text);
        memmove(end, text, length);
    }
    *end = '\0';
}

bool json_text_parse(json_text *self, const char *text, size_t size, error *problem)
{
    self->outline = NULL;
    if (size > JSON_TEXT_MAX)
        return error_fail(problem, "it is over %d bytes", JSON_TEXT_MAX);
    if (memchr(text, '\0', size))
        return error_fail(problem, "it holds a NUL byte");
    memcpy(self->compact, text, size);
    self->compact[size] = '\0';

    char masked[2 * JSON_TEXT_MAX], *end = masked;
    for (const char *token = self->compact; *token; token += token_length(token))
        end = (*token == '"' ? mask_string : mask_number)(end, token, token_length(token));
    json_error_t json_error;
    self->outline = json_loadb(masked, (size_t)(end - masked),
                               JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &json_error);
    remove_space(self->compact);
    return self->outline ||
           error_fail(problem, "%s", *json_error.text ? json_error.text : "out of memory");
}

void json_text_free(json_text *self)
{
    json_decref(self->outline);
}

/* Finding values. */

static json_span value_at(const char *start)
{
    const char *end = start;
    for (int depth = 0; end == start || depth; end += token_length(end))
        depth += (*end == '{' || *end == '[') - (*end == '}' || *end == ']');
    return (json_span){ start, (size_t)(end - start) };
}

/* In an object, keys and values take turns. */
json_span json_span_next(json_span array, json_span previous)
{
    const char *next = (previous.size ? previous.start + previous.size : array.start) + 1;
    return next < array.start + array.size - 1 ? value_at(next) : (json_span){ 0 };
}

/* Jansson iterates over keys in the order in which they were written. */
json_span json_text_member(const json_text *self, const char *key)
{
    json_span object = { self->compact, strlen(self->compact) }, value = { 0 };
    for (void *member = json_object_iter(self->outline); member;
         member = json_object_iter_next(self->outline, member)) {
        value = json_span_next(object, json_span_next(object, value));
        if (strcmp(json_object_iter_key(member), key) == 0)
            return value;
    }
    return (json_span){ 0 };
}

/* Reading values. */

double json_span_number(json_span value)
{
    if (!value.size || !strchr("-" DIGITS, *value.start))
        return NAN;
    json_error_t json_error = { 0 };
    json_t *number =
        json_loadb(value.start, value.size, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, &json_error);
    if (!number && json_error_code(&json_error) == json_error_numeric_overflow)
        return *value.start == '-' ? -HUGE_VAL : HUGE_VAL;
    double result = number ? json_real_value(number) : (double)NAN;
    json_decref(number);
    return result;
}

json_t *json_span_string(json_span value, error *problem)
{
    bool is_string = value.size && *value.start == '"';
    json_t *string = is_string ? json_loadb(value.start, value.size, JSON_DECODE_ANY, NULL) : NULL;
    if (!string)
        error_set(problem,
                  is_string ? "holds \\u0000 or half a surrogate pair" : "must be a string");
    return string;
}

/* Returns the size of the whole copy, and writes no more than `capacity` bytes of it. */
static size_t copy_token(json_span token, char *copy, size_t capacity)
{
    json_t *string = json_span_string(token, &(error){ 0 });
    size_t size = string ? json_dumpb(string, copy, capacity, JSON_ENCODE_ANY) : token.size;
    if (!string && size <= capacity)
        memcpy(copy, token.start, size);
    json_decref(string);
    return size;
}

bool json_span_copy(json_span value, char *copy, size_t capacity)
{
    size_t size = 0;
    for (size_t at = 0; at < value.size;) {
        json_span token = { value.start + at, token_length(value.start + at) };
        size += copy_token(token, copy + size, capacity - size);
        if (size >= capacity)
            return false;
        at += token.size;
    }
    copy[size] = '\0';
    return true;
}
