#include "server/admin/values.h"

#include "protocol/schema/description.h"
#include "server/saves/element.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

static uint32_t length_of(const tw_field *field)
{
    return field->size / description_element_size(field);
}

uint32_t values_count(const tw_component *description)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < description->field_count; i++) {
        tw_field field = description_field(description, i);
        count += length_of(&field) * (field.of ? 1 + values_count(field.of) : 1);
    }
    return count;
}

/* To JSON. */

/* A float gets the fewest digits that tell it from every other. */
static json_t *real_to_json(double number, bool is_float)
{
    if (!isfinite(number))
        return json_string(isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity");
    char text[32];
    for (int digits = 6; is_float && digits <= 9; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtof(text, NULL) == (float)number)
            return json_real(strtod(text, NULL));
    }
    return json_real(number);
}

static json_t *element_to_json(call *self, const tw_field *field, const char *bytes)
{
    if (field->of)
        return values_to_json(self, field->of, bytes);
    if (field->type == TW_STRING)
        return text_to_json(bytes, field->size);

    tw_value value = { 0 };
    element_get(field, bytes, &value);
    const tw_quat *quat = &value.as.quat;
    self->has_doubles |= field->type == TW_F64;
    switch (field->type) {
    case TW_BOOL:
        return json_boolean(value.as.boolean);
    case TW_I64:
        return json_sprintf("%" PRId64, value.as.integer);
    case TW_U64:
        return field->as == TW_ENTITY ? entity_to_json(value.as.natural)
                                      : json_sprintf("%" PRIu64, value.as.natural);
    case TW_F32:
    case TW_F64:
        return real_to_json(value.as.number, field->type == TW_F32);
    case TW_QUAT:
        return json_pack("{so so so so}", "x", real_to_json(quat->x, true), "y",
                         real_to_json(quat->y, true), "z", real_to_json(quat->z, true), "w",
                         real_to_json(quat->w, true));
    default:
        return json_integer(value.as.integer);
    }
}

static json_t *field_to_json(call *self, const tw_field *field, const char *bytes)
{
    if (length_of(field) == 1)
        return element_to_json(self, field, bytes);
    json_t *array = json_array();
    for (uint32_t at = 0; at < field->size; at += description_element_size(field))
        json_array_append_new(array, element_to_json(self, field, bytes + at));
    return array;
}

json_t *values_to_json(call *self, const tw_component *description, const void *data)
{
    json_t *object = json_object();
    for (uint32_t i = 0; i < description->field_count; i++) {
        tw_field field = description_field(description, i);
        json_object_set_new(object, field.name,
                            field_to_json(self, &field, (const char *)data + field.offset));
    }
    return object;
}

/* From JSON. */

static bool read_digits(const char *text, tw_value *value)
{
    char *end;
    errno = 0;
    if (*text == '-')
        *value = (tw_value){ TW_I64, .as.integer = strtoll(text, &end, 10) };
    else
        *value = (tw_value){ TW_U64, .as.natural = strtoull(text, &end, 10) };
    return end != text && !*end && !errno && *text > ' ';
}

static bool read_quat(json_t *given, tw_value *value)
{
    double x, y, z, w;
    if (json_unpack(given, "{sF sF sF sF !}", "x", &x, "y", &y, "z", &z, "w", &w) != 0)
        return false;
    double length = sqrt(x * x + y * y + z * z + w * w);
    *value = (tw_value){ TW_QUAT, .as.quat = { (float)(x / length), (float)(y / length),
                                               (float)(z / length), (float)(w / length) } };
    return isnormal(length);
}

static bool read_value(const tw_field *field, json_t *given, tw_value *value)
{
    const char *text = json_string_value(given);
    if (field->type == TW_QUAT)
        return read_quat(given, value);
    if (text && field->type == TW_STRING)
        *value = (tw_value){ TW_STRING, .as.text = text };
    else if (text && strcmp(text + (*text == '-'), "Infinity") == 0)
        *value = (tw_value){ TW_F64, .as.number = *text == '-' ? -INFINITY : INFINITY };
    else if (text)
        return read_digits(text, value);
    else if (json_is_boolean(given))
        *value = (tw_value){ TW_BOOL, .as.boolean = json_is_true(given) };
    else if (json_is_integer(given))
        *value = (tw_value){ TW_I64, .as.integer = json_integer_value(given) };
    else if (json_is_real(given))
        *value = (tw_value){ TW_F64, .as.number = json_real_value(given) };
    else
        *value = (tw_value){ TW_U64, .as.natural = 0 };
    return value->type != TW_U64 || (json_is_null(given) && field->as == TW_ENTITY);
}

static bool is_in_range(const tw_field *field, const tw_value *value)
{
    if (field->min == 0 && field->max == 0)
        return true;
    double number = value->type == TW_F64   ? value->as.number
                    : value->type == TW_I64 ? (double)value->as.integer
                                            : (double)value->as.natural;
    return number >= field->min && number <= field->max;
}

static bool element_from_json(call *self, const char *owner, const tw_field *field, char *bytes,
                              json_t *given)
{
    if (field->of)
        return values_from_json(self, field->of, bytes, given);
    tw_value value;
    if (read_value(field, given, &value) && element_set(field, bytes, &value))
        return is_in_range(field, &value) ||
               call_refuse(self, HTTP_BAD_REQUEST, "%s.%s must be from %.15g to %.15g", owner,
                           field->name, field->min, field->max);
    if (field->type == TW_STRING)
        return call_refuse(self, HTTP_BAD_REQUEST, "%s.%s must be a string of up to %u bytes",
                           owner, field->name, field->size - 1);
    return call_refuse(self, HTTP_BAD_REQUEST, "%s.%s is of the type %s, which cannot hold that",
                       owner, field->name, description_type_name(field->type));
}

/* An array may be given whole, or as an object of some of its elements by their indices. */
static bool field_from_json(call *self, const char *owner, const tw_field *field, char *bytes,
                            json_t *given)
{
    uint32_t length = length_of(field), size = description_element_size(field);
    if (length == 1)
        return element_from_json(self, owner, field, bytes, given);
    if (!json_is_object(given) && json_array_size(given) != length)
        return call_refuse(self, HTTP_BAD_REQUEST,
                           "%s.%s must be an array of %u, or {\"INDEX\": VALUE}", owner,
                           field->name, length);
    size_t at;
    const char *key;
    json_t *element;
    json_array_foreach (given, at, element)
        if (!element_from_json(self, owner, field, bytes + at * size, element))
            return false;
    json_object_foreach (given, key, element) {
        tw_value index;
        if (!read_digits(key, &index) || index.as.natural >= length)
            return call_refuse(self, HTTP_BAD_REQUEST, "%s.%s has no element '%.20s', only 0 to %u",
                               owner, field->name, key, length - 1);
        if (!element_from_json(self, owner, field, bytes + index.as.natural * size, element))
            return false;
    }
    return true;
}

static bool find_field(const tw_component *description, const char *name, tw_field *field)
{
    for (uint32_t i = 0; i < description->field_count; i++) {
        *field = description_field(description, i);
        if (strcmp(field->name, name) == 0)
            return true;
    }
    return false;
}

bool values_from_json(call *self, const tw_component *description, void *data, json_t *object)
{
    const char *owner = description->name, *key;
    json_t *given;
    if (!json_is_object(object))
        return call_refuse(self, HTTP_BAD_REQUEST, "%s must be an object of its fields", owner);
    json_object_foreach (object, key, given) {
        tw_field field;
        if (!find_field(description, key, &field))
            return call_refuse(self, HTTP_BAD_REQUEST, "%s has no field '%.64s'", owner, key);
        if (!field_from_json(self, owner, &field, (char *)data + field.offset, given))
            return false;
    }
    return true;
}

/* Descriptions. */

static json_t *describe_field(const tw_field *field)
{
    static const char *const meanings[] = { NULL, [TW_ANGLE] = "angle", [TW_ENTITY] = "entity" };
    bool is_ranged = field->min != 0 || field->max != 0;
    return json_pack("{ss ss si so* ss* so* so* so* so*}", "name", field->name, "type",
                     description_type_name(field->type), "length", length_of(field), "max_bytes",
                     field->type == TW_STRING ? json_integer(field->size - 1) : NULL, "as",
                     meanings[field->as], "min", is_ranged ? json_real(field->min) : NULL, "max",
                     is_ranged ? json_real(field->max) : NULL, "precision",
                     field->precision > 0 ? json_real(field->precision) : NULL, "fields",
                     field->of ? values_describe(field->of) : NULL);
}

json_t *values_describe(const tw_component *description)
{
    json_t *fields = json_array();
    for (uint32_t i = 0; i < description->field_count; i++) {
        tw_field field = description_field(description, i);
        json_array_append_new(fields, describe_field(&field));
    }
    return fields;
}
