#include "server/json/document.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef bool value_test(json_t *value, uint32_t depth);

static bool holds_throughout(json_t *value, value_test *test, uint32_t depth)
{
    size_t index;
    const char *key;
    json_t *member;
    if (!test(value, depth))
        return false;
    json_array_foreach (value, index, member)
        if (!holds_throughout(member, test, depth + 1))
            return false;
    json_object_foreach (value, key, member)
        if (!holds_throughout(member, test, depth + 1))
            return false;
    return true;
}

static bool is_shallow(json_t *value, uint32_t depth)
{
    return depth < DOCUMENT_MAX_DEPTH || !(json_is_array(value) || json_is_object(value));
}

json_t *document_read(const char *text, size_t size, error *problem)
{
    size_t mark = strlen(BYTE_ORDER_MARK);
    size_t start = size >= mark && memcmp(text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
    json_error_t failure;
    json_t *value =
        json_loadb(text + start, size - start, JSON_DECODE_ANY | JSON_ALLOW_NUL, &failure);
    if (!value)
        error_set(problem, "not JSON, at byte %d: %s", failure.position, failure.text);
    else if (holds_throughout(value, is_shallow, 0))
        return value;
    else
        error_set(problem, "the JSON is nested more than %d deep", DOCUMENT_MAX_DEPTH);
    json_decref(value);
    return NULL;
}

static bool is_short(json_t *value, uint32_t depth)
{
    (void)depth;
    char digits[32];
    if (!json_is_real(value))
        return true;
    snprintf(digits, sizeof digits, "%.*g", DBL_DIG, json_real_value(value));
    return strtod(digits, NULL) == json_real_value(value);
}

/* Jansson has one precision for a whole text, and by default writes 0.1 as 0.10000000000000001. */
char *document_write(json_t *value, size_t flags)
{
    size_t digits = holds_throughout(value, is_short, 0) ? DBL_DIG : DBL_DECIMAL_DIG;
    return json_dumps(value, flags | JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(digits));
}
