#include "protocol/schema/scalar.h"

#include "common/base/text.h"

#include <assert.h>
#include <float.h>
#include <math.h>

bool scalar_get(const tw_field *element, const void *data, tw_value *value)
{
    const char *at = (const char *)data + element->offset;
    uint32_t type = element->type;
    assert(type >= TW_BOOL && type < TW_STRUCT);
    if (type == TW_STRING) {
        if (!memchr(at, '\0', element->size))
            return false;
        *value = (tw_value){ TW_STRING, .as.text = at };
    } else if (type == TW_QUAT) {
        *value = (tw_value){ .type = TW_QUAT };
        memcpy(&value->as.quat, at, sizeof(tw_quat));
    } else if (type == TW_BOOL) {
        *value = (tw_value){ TW_BOOL, .as.boolean = *at != 0 };
    } else if (scalar_is_real(type)) {
        *value = (tw_value){ TW_F64, .as.number = scalar_load_real(at, type) };
    } else {
        *value = (tw_value){ scalar_is_signed(type) ? TW_I64 : TW_U64,
                             .as.natural = scalar_load(at, type, element->size) };
    }
    return true;
}

bool scalar_to_double(const tw_value *value, double *number)
{
    *number = value->type == TW_F64   ? value->as.number
              : value->type == TW_I64 ? (double)value->as.integer
              : value->type == TW_U64 ? (double)value->as.natural
                                      : 0;
    return value->type == TW_F64 || value->type == TW_I64 || value->type == TW_U64;
}

/* False unless the value is of the element's kind, and the element can hold it. */
static bool to_word(const tw_field *element, const tw_value *value, uint64_t *word)
{
    if (element->type == TW_BOOL) {
        *word = value->type == TW_BOOL && value->as.boolean;
        return value->type == TW_BOOL;
    }
    double number;
    if (!scalar_to_double(value, &number))
        return false;
    if (element->type == TW_F32 && isfinite(number) && fabs(number) > FLT_MAX)
        return false;
    if (scalar_is_real(element->type)) {
        *word = scalar_word_of_real(element->type, number);
        return true;
    }

    if (value->type != TW_F64)
        *word = value->as.natural;
    else if (number >= -0x1p63 && number < 0x1p64 && number == floor(number))
        *word = number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number;
    else
        return false;
    bool is_signed = scalar_is_signed(element->type);
    uint64_t max = UINT64_MAX >> (64 - 8 * element->size + is_signed);
    return number < 0 ? is_signed && ~*word <= max : *word <= max;
}

static bool set_text(char *at, size_t size, const char *text)
{
    size_t length = strlen(text);
    if (length >= size || text_valid_length(text, length) != length)
        return false;
    memmove(at, text, length + 1);
    memset(at + length, 0, size - length);
    return true;
}

bool scalar_set(const tw_field *element, void *data, const tw_value *value)
{
    char *at = (char *)data + element->offset;
    uint64_t word;
    assert(element->type >= TW_BOOL && element->type < TW_STRUCT);
    if (element->type == TW_STRING)
        return value->type == TW_STRING && value->as.text &&
               set_text(at, element->size, value->as.text);
    if (element->type == TW_QUAT && value->type == TW_QUAT)
        memmove(at, &value->as.quat, sizeof(tw_quat));
    else if (element->type != TW_QUAT && to_word(element, value, &word))
        scalar_store(at, element->size, word);
    else
        return false;
    return true;
}

bool scalar_convert(const tw_field *from, const void *source, const tw_field *to, void *target)
{
    if (from->type == to->type && from->size == to->size) {
        memcpy((char *)target + to->offset, (const char *)source + from->offset, to->size);
        return true;
    }
    tw_value value;
    if (!scalar_get(from, source, &value))
        return false;
    if (value.type == TW_BOOL)
        value = (tw_value){ TW_U64, .as.natural = value.as.boolean };
    else if (to->type == TW_BOOL && value.type != TW_F64 && value.as.natural <= 1)
        value = (tw_value){ TW_BOOL, .as.boolean = value.as.natural };
    return scalar_set(to, target, &value);
}
