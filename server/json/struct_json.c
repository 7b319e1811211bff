#include "server/json/struct_json.h"

#include "common/base/text.h"
#include "protocol/schema/list.h"
#include "protocol/schema/scalar.h"
#include "protocol/schema/walk.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* To JSON. */

#define MAX_EXACT_INTEGER (INT64_C(1) << 53)

json_t *entity_to_json(tw_entity entity)
{
    return entity ? json_sprintf("%" PRIu64, entity) : json_null();
}

json_t *text_to_json(const char *text, size_t capacity)
{
    return text ? json_stringn(text, text_valid_length(text, strnlen(text, capacity)))
                : json_null();
}

/* A float is written with the fewest digits that read back, through a double, as the same float. */
static json_t *real_to_json(double number, bool is_float)
{
    if (!isfinite(number))
        return json_string(isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity");
    char text[32];
    for (int digits = 6; is_float && digits <= 9; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        double shorter = strtod(text, NULL);
        if (fabs(shorter) <= FLT_MAX && (float)shorter == (float)number)
            return json_real(shorter);
    }
    return json_real(number);
}

static json_t *element_to_json(json_conversion *self, const tw_field *field, uint32_t index,
                               const char *data)
{
    tw_field element = walk_element(field, index);
    if (field->of)
        return struct_to_json(self, field->of, data + element.offset);
    if (field->type == TW_STRING) /* one that lacks its NUL must still fit when it is read */
        return text_to_json(data + element.offset, element.size - 1);

    tw_value value = { 0 };
    scalar_get(&element, data, &value);
    const tw_quat *quat = &value.as.quat;
    self->has_doubles |= field->type == TW_F64;
    switch (field->type) {
    case TW_BOOL:
        return json_boolean(value.as.boolean);
    case TW_I64:
        return self->is_lenient && value.as.integer > -MAX_EXACT_INTEGER &&
                       value.as.integer < MAX_EXACT_INTEGER
                   ? json_integer(value.as.integer)
                   : json_sprintf("%" PRId64, value.as.integer);
    case TW_U64:
        if (field->as == TW_ENTITY)
            return entity_to_json(value.as.natural);
        return self->is_lenient && value.as.natural < MAX_EXACT_INTEGER
                   ? json_integer(value.as.integer)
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

json_t *struct_to_json(json_conversion *self, const tw_component *description, const void *data)
{
    json_t *object = json_object();
    int failed = 0;
    for (field_walk at = { .owner = description }; walk_next(&at);) {
        uint32_t length = list_length(&at.field, data);
        bool is_array = at.field.count_type || length > 1;
        json_t *value = is_array ? json_array() : element_to_json(self, &at.field, 0, data);
        for (uint32_t i = 0; is_array && i < length; i++)
            failed |= json_array_append_new(value, element_to_json(self, &at.field, i, data));
        failed |= json_object_set_new(object, at.field.name, value);
    }
    if (failed)
        json_decref(object);
    return failed ? NULL : object;
}

/* From JSON. */

/* A struct's rotation is all zero until the game sets it. */
static bool is_unset_quat(json_t *given)
{
    double x, y, z, w;
    return json_unpack(given, "{sF sF sF sF !}", "x", &x, "y", &y, "z", &z, "w", &w) == 0 &&
           x == 0 && y == 0 && z == 0 && w == 0;
}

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

/* As real_to_json has written it. */
static float saved_float(json_t *object, const char *key)
{
    json_t *given = json_object_get(object, key);
    return json_is_string(given) ? strtof(json_string_value(given), NULL)
                                 : (float)json_number_value(given);
}

/* What read_value would refuse or round. False if it is nothing of the kind. */
static bool read_saved_value(const tw_field *element, char *data, json_t *given)
{
    const char *text = json_string_value(given);
    if (element->type == TW_QUAT && json_object_size(given) == 4) {
        tw_quat quat = { saved_float(given, "x"), saved_float(given, "y"), saved_float(given, "z"),
                         saved_float(given, "w") };
        memcpy(data + element->offset, &quat, sizeof quat);
        return true;
    }
    if (!scalar_is_real(element->type) || !text || strcmp(text, "NaN") != 0)
        return false;
    if (element->type == TW_F32)
        memcpy(data + element->offset, &(float){ NAN }, sizeof(float));
    else
        memcpy(data + element->offset, &(double){ NAN }, sizeof(double));
    return true;
}

static bool read_value(const tw_field *field, json_t *given, tw_value *value)
{
    const char *text = json_string_value(given);
    if (field->type == TW_QUAT)
        return read_quat(given, value);
    if (text && strlen(text) != json_string_length(given))
        return false;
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

/* Says what the element may be. */
static void describe_allowed(const tw_field *element, char *text, size_t size)
{
    const char *noun = scalar_is_real(element->type) ? "a number" : "a whole number";
    uint64_t all_bits = element->size < 8 ? ((uint64_t)1 << 8 * element->size) - 1 : UINT64_MAX;
    if (element->type == TW_STRING)
        snprintf(text, size, "a string of up to %u bytes", element->size - 1);
    else if (element->type == TW_BOOL)
        snprintf(text, size, "true or false");
    else if (element->type == TW_QUAT)
        snprintf(text, size, "the numbers x, y, z and w, not all zero");
    else if (element->as == TW_ENTITY)
        snprintf(text, size, "an entity's id, or none");
    else if (element->min != element->max)
        snprintf(text, size, "%s from %.15g to %.15g", noun, element->min, element->max);
    else if (element->type == TW_F32)
        snprintf(text, size, "%s from %g to %g", noun, -FLT_MAX, FLT_MAX);
    else if (element->type == TW_F64)
        snprintf(text, size, "%s", noun);
    else if (scalar_is_signed(element->type))
        snprintf(text, size, "%s from -%" PRIu64 " to %" PRIu64, noun, all_bits / 2 + 1,
                 all_bits / 2);
    else
        snprintf(text, size, "%s from 0 to %" PRIu64, noun, all_bits);
}

static bool is_out_of_range(const tw_field *field, const tw_value *value)
{
    double number;
    return field->min != field->max && scalar_to_double(value, &number) &&
           !(number >= field->min && number <= field->max);
}

static bool element_from_json(json_conversion *self, const char *owner, const tw_field *field,
                              size_t index, char *data, json_t *given)
{
    tw_field element = walk_element(field, (uint32_t)index);
    if (self->is_lenient && json_is_null(given) && field->as != TW_ENTITY)
        return true;
    if (self->is_lenient && field->type == TW_QUAT && is_unset_quat(given))
        return scalar_set(&element, data, &(tw_value){ TW_QUAT, .as.quat = { 0 } });
    if (field->of)
        return struct_from_json(self, field->of, data + element.offset, given);
    if (self->is_saved && read_saved_value(&element, data, given))
        return true;
    tw_value value;
    bool is_read = read_value(field, given, &value);
    if (is_read && !self->is_saved && is_out_of_range(field, &value))
        return error_fail(&self->problem, "%s.%s must be from %.15g to %.15g", owner, field->name,
                          field->min, field->max);
    if (is_read && scalar_set(&element, data, &value))
        return true;
    char allowed[100];
    describe_allowed(&element, allowed, sizeof allowed);
    return error_fail(&self->problem, "%s.%s must be %s", owner, field->name, allowed);
}

/* A list takes the length of a whole array, or that under the key "length". */
static bool resize_list(json_conversion *self, const char *owner, const tw_field *list, char *data,
                        const json_t *given)
{
    const json_t *length = json_object_get(given, "length");
    if (!length && (json_is_object(given) || (self->is_lenient && json_is_null(given))))
        return true;
    json_int_t count = json_is_array(given)      ? (json_int_t)json_array_size(given)
                       : json_is_integer(length) ? json_integer_value(length)
                                                 : -1;
    if (count < 0 || count > walk_length(list))
        return error_fail(&self->problem, "%s.%s must be a list with a length from 0 to %u", owner,
                          list->name, walk_length(list));
    list_resize(list, data, (uint32_t)count);
    return true;
}

/* An array may be given whole, or as an object of some of its elements by their indices. */
static bool field_from_json(json_conversion *self, const char *owner, const tw_field *field,
                            char *data, json_t *given)
{
    if (field->count_type && !resize_list(self, owner, field, data, given))
        return false;
    uint32_t length = list_length(field, data);
    if (length == 1 && !field->count_type)
        return element_from_json(self, owner, field, 0, data, given);
    bool is_short =
        (json_is_array(given) || json_is_null(given)) && json_array_size(given) < length;
    if (!json_is_object(given) && json_array_size(given) != length &&
        !((self->is_lenient || self->is_saved) && is_short))
        return error_fail(&self->problem, "%s.%s must be an array of %u, or {\"INDEX\": VALUE}",
                          owner, field->name, length);
    size_t at;
    const char *key;
    json_t *element;
    json_array_foreach (given, at, element)
        if (!element_from_json(self, owner, field, at, data, element))
            return false;
    json_object_foreach (given, key, element) {
        tw_value index;
        if (field->count_type && strcmp(key, "length") == 0)
            continue;
        if (!length)
            return error_fail(&self->problem, "%s.%s is empty, so it has no element '%.20s'", owner,
                              field->name, key);
        if (!read_digits(key, &index) || index.as.natural >= length)
            return error_fail(&self->problem, "%s.%s has no element '%.20s', only 0 to %u", owner,
                              field->name, key, length - 1);
        if (!element_from_json(self, owner, field, index.as.natural, data, element))
            return false;
    }
    return true;
}

static bool find_by_earlier_name(field_walk *at, const char *name)
{
    for (at->next = 0; walk_next(at);)
        if (description_match(name, at->field.name, at->field.was))
            return true;
    return false;
}

bool struct_from_json(json_conversion *self, const tw_component *description, void *data,
                      json_t *object)
{
    const char *owner = description->name, *key;
    json_t *given;
    if (!json_is_object(object))
        return error_fail(&self->problem, "%s must be an object of its fields", owner);
    json_object_foreach (object, key, given) {
        field_walk at = { .owner = description };
        bool is_known = walk_find(&at, key) || (self->is_saved && find_by_earlier_name(&at, key));
        if (!is_known && !self->is_lenient && !self->skips_unknown)
            return error_fail(&self->problem, "%s has no field '%.64s'", owner, key);
        if (is_known && !field_from_json(self, owner, &at.field, data, given))
            return false;
    }
    return true;
}
