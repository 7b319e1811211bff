/* Reads and writes one field of a described struct by its path. */
#include "common/base/text.h"
#include "protocol/schema/description.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* One element of a field, within the outermost struct. */
typedef struct place {
    uint32_t type;
    uint32_t offset, size;
} place;

/* Every kind of element of a fixed size. They are copied, since a struct may be packed. */
typedef union scalar {
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
    tw_quat quat;
} scalar;

static bool take_name(const tw_component *component, const char **path, tw_field *field)
{
    size_t length = strcspn(*path, ".[");
    for (uint32_t i = 0; i < component->field_count; i++) {
        *field = description_field(component, i);
        if (strncmp(field->name, *path, length) == 0 && field->name[length] == '\0') {
            *path += length;
            return true;
        }
    }
    return false;
}

/* Only a field of one element can do without an index. */
static bool take_index(const char **path, uint32_t count, uint32_t *index)
{
    *index = 0;
    if (**path != '[')
        return count == 1;
    const char *first = *path + 1;
    const char *digit = first;
    for (; *digit >= '0' && *digit <= '9' && *index < count; digit++)
        *index = *index * 10 + (uint32_t)(*digit - '0');
    *path = digit + 1;
    return digit > first && *digit == ']' && *index < count;
}

static bool locate(const tw_component *component, const char *path, place *found)
{
    found->offset = 0;
    while (component && path) {
        tw_field field;
        uint32_t index;
        if (!take_name(component, &path, &field))
            return false;
        found->type = field.type;
        found->size = description_element_size(&field);
        if (!take_index(&path, field.size / found->size, &index))
            return false;
        found->offset += field.offset + index * found->size;
        if (field.type != TW_STRUCT)
            return *path == '\0';
        if (*path++ != '.')
            return false;
        component = field.of;
    }
    return false;
}

static tw_value widen(const scalar *raw, const place *from)
{
    uint32_t size = from->size;
    if (from->type == TW_BOOL)
        return (tw_value){ TW_BOOL, .as.boolean = raw->u8 != 0 };
    if (from->type == TW_QUAT)
        return (tw_value){ TW_QUAT, .as.quat = raw->quat };
    if (from->type >= TW_F32)
        return (tw_value){ TW_F64, .as.number = from->type == TW_F32 ? raw->f32 : raw->f64 };
    if (from->type <= TW_I64) {
        int32_t narrow = size == 1 ? (int32_t)raw->i8 : size == 2 ? raw->i16 : raw->i32;
        return (tw_value){ TW_I64, .as.integer = size == 8 ? raw->i64 : narrow };
    }
    uint32_t narrow = size == 1 ? raw->u8 : size == 2 ? raw->u16 : raw->u32;
    return (tw_value){ TW_U64, .as.natural = size == 8 ? raw->u64 : narrow };
}

bool tw_field_get(const tw_component *component, const void *data, const char *path,
                  tw_value *value)
{
    place from;
    if (!data || !value || !locate(component, path, &from))
        return false;
    const char *bytes = (const char *)data + from.offset;
    if (from.type == TW_STRING) {
        if (!memchr(bytes, '\0', from.size))
            return false;
        *value = (tw_value){ TW_STRING, .as.text = bytes };
        return true;
    }
    scalar raw = { .quat = { 0 } };
    memcpy(&raw, bytes, from.size);
    *value = widen(&raw, &from);
    return true;
}

/* The value in two's complement, if it is a whole number that 64 bits hold. */
static bool to_whole(const tw_value *value, uint64_t *bits, bool *negative)
{
    if (value->type == TW_I64 || value->type == TW_U64) {
        *bits = value->as.natural;
        *negative = value->type == TW_I64 && value->as.integer < 0;
        return true;
    }
    if (value->type != TW_F64)
        return false;
    double number = value->as.number;
    if (!(number >= -0x1p63 && number < 0x1p64) || number != floor(number))
        return false;
    *negative = number < 0;
    *bits = *negative ? (uint64_t)(int64_t)number : (uint64_t)number;
    return true;
}

static bool narrow_to_integer(const tw_value *value, const place *to, scalar *raw)
{
    uint64_t bits;
    bool negative;
    if (!to_whole(value, &bits, &negative))
        return false;
    bool is_signed = to->type <= TW_I64;
    uint64_t most = UINT64_MAX >> (64 - 8 * to->size + is_signed);
    if (to->size == 1)
        raw->u8 = (uint8_t)bits;
    else if (to->size == 2)
        raw->u16 = (uint16_t)bits;
    else if (to->size == 4)
        raw->u32 = (uint32_t)bits;
    else
        raw->u64 = bits;
    return negative ? is_signed && ~bits <= most : bits <= most;
}

static bool narrow_to_real(const tw_value *value, const place *to, scalar *raw)
{
    if (value->type == TW_F64)
        raw->f64 = value->as.number;
    else if (value->type == TW_I64)
        raw->f64 = (double)value->as.integer;
    else if (value->type == TW_U64)
        raw->f64 = (double)value->as.natural;
    else
        return false;
    if (to->type == TW_F64)
        return true;
    double number = raw->f64;
    if (isfinite(number) && fabs(number) > FLT_MAX)
        return false;
    raw->f32 = (float)number;
    return true;
}

static bool narrow(const tw_value *value, const place *to, scalar *raw)
{
    if (to->type >= TW_I8 && to->type <= TW_U64)
        return narrow_to_integer(value, to, raw);
    if (to->type == TW_F32 || to->type == TW_F64)
        return narrow_to_real(value, to, raw);
    if (value->type != to->type)
        return false;
    if (to->type == TW_BOOL)
        raw->u8 = value->as.boolean;
    else
        raw->quat = value->as.quat;
    return true;
}

static bool set_text(char *bytes, size_t size, const tw_value *value)
{
    if (value->type != TW_STRING || !value->as.text)
        return false;
    size_t length = strlen(value->as.text);
    if (length >= size || text_valid_length(value->as.text, length) != length)
        return false;
    memmove(bytes, value->as.text, length);
    memset(bytes + length, 0, size - length);
    return true;
}

bool tw_field_set(const tw_component *component, void *data, const char *path,
                  const tw_value *value)
{
    place to;
    if (!data || !value || !locate(component, path, &to))
        return false;
    char *bytes = (char *)data + to.offset;
    if (to.type == TW_STRING)
        return set_text(bytes, to.size, value);
    scalar raw;
    if (!narrow(value, &to, &raw))
        return false;
    memcpy(bytes, &raw, to.size);
    return true;
}
