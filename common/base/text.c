#include "common/base/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The length of the character at `text`, or 0 if it is ill-formed. */
static size_t decode(const char *text, size_t size, uint32_t *code)
{
    static const uint32_t smallest[] = { 0, 1, 0x80, 0x800, 0x10000 };
    const unsigned char *bytes = (const unsigned char *)text;
    size_t ones = 0;
    while (ones < 5 && (bytes[0] << ones & 0x80))
        ones++;
    size_t length = ones ? ones : 1;
    if (ones == 1 || ones == 5 || length > size)
        return 0;

    *code = bytes[0] & (0x7fU >> ones);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code >= smallest[length] && *code <= 0x10ffff && !surrogate ? length : 0;
}

size_t text_valid_length(const char *text, size_t size)
{
    size_t valid = 0;
    while (valid < size) {
        uint32_t code;
        size_t length = decode(text + valid, size - valid, &code);
        if (!length)
            break;
        valid += length;
    }
    return valid;
}

void text_copy_printable(char *copy, size_t capacity, const char *text, size_t size)
{
    size_t written = 0;
    for (size_t at = 0; at < size;) {
        uint32_t code;
        size_t length = decode(text + at, size - at, &code);
        bool printable = length && code >= 0x20 && (code < 0x7f || code > 0x9f);
        size_t shown = printable ? length : 1;
        if (written + shown >= capacity)
            break;
        memcpy(copy + written, printable ? text + at : "?", shown);
        written += shown;
        at += length ? length : 1;
    }
    copy[written] = '\0';
}
