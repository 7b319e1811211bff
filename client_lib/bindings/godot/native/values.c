#include "client_lib/bindings/godot/native/values.h"

#include "protocol/schema/list.h"
#include "protocol/schema/scalar.h"
#include "protocol/schema/walk.h"

#include <inttypes.h>
#include <stdlib.h>

static bool is_array(const tw_field *field)
{
    return field->count_type || walk_length(field) > 1;
}

/* Reading. */

static variant read_element(const tw_field *element, const char *data)
{
    tw_value value;
    if (element->type == TW_STRUCT)
        return values_read(element->of, data + element->offset);
    if (!scalar_get(element, data, &value))
        return VARIANT_NULL;
    switch (value.type) {
    case TW_BOOL:
        return variant_of_bool(value.as.boolean);
    case TW_F64:
        return variant_of_float(value.as.number);
    case TW_QUAT:
        return variant_of_quat(value.as.quat);
    case TW_STRING:
        return variant_of_text(value.as.text);
    default:
        return variant_of_int(value.as.integer);
    }
}

static variant read_field(const tw_field *field, const char *data)
{
    if (!is_array(field))
        return read_element(field, data);
    variant array = variant_new_array();
    for (uint32_t i = 0, length = list_length(field, data); i < length; i++) {
        tw_field element = walk_element(field, i);
        variant_append(&array, read_element(&element, data));
    }
    return array;
}

variant values_read(const tw_component *description, const void *data)
{
    if (!data)
        return VARIANT_NULL;
    variant fields = variant_new_dictionary();
    for (field_walk at = { .owner = description }; walk_next(&at);)
        variant_put(&fields, at.field.name, read_field(&at.field, data));
    return fields;
}

/* Writing. An error is written from its end: each caller puts its part of the path in front. */

typedef struct struct_writer {
    const tw_component *description;
    char *data;
} struct_writer;

static bool refuse_type(const variant *given, const char *wanted, error *problem)
{
    char type[32];
    variant_name_type(given, type, sizeof type);
    return error_fail(problem, " must be %s, not %s", wanted, type);
}

static bool write_text(const tw_field *element, char *data, const variant *given, error *problem)
{
    if (variant_kind_of(given) != VARIANT_TEXT)
        return refuse_type(given, "a String", problem);
    char *text = variant_to_text(given);
    bool fits = scalar_set(element, data, &(tw_value){ TW_STRING, .as.text = text });
    free(text);
    return fits || error_fail(problem, " holds at most %u bytes of UTF-8", element->size - 1);
}

/* Godot has no unsigned integer, so a u64 takes the bits of an int. */
static bool write_number(const tw_field *element, char *data, const variant *given, error *problem)
{
    tw_value value;
    if (variant_kind_of(given) == VARIANT_INT)
        value = (tw_value){ element->type == TW_U64 ? TW_U64 : TW_I64,
                            .as.integer = variant_to_int(given) };
    else if (variant_kind_of(given) == VARIANT_FLOAT)
        value = (tw_value){ TW_F64, .as.number = variant_to_float(given) };
    else
        return refuse_type(given, "a number", problem);
    return scalar_set(element, data, &value) ||
           error_fail(problem, " has the type %s, which cannot hold %.15g",
                      description_type_name(element->type), variant_to_float(given));
}

static entry_visitor write_member;

static bool write_element(const tw_field *element, char *data, const variant *given, error *problem)
{
    variant_kind kind = variant_kind_of(given);
    switch (element->type) {
    case TW_STRUCT:
        if (kind != VARIANT_DICTIONARY)
            return refuse_type(given, "a Dictionary", problem);
        return values_each_entry(given, write_member,
                                 &(struct_writer){ element->of, data + element->offset }, problem);
    case TW_BOOL:
        if (kind != VARIANT_BOOL)
            return refuse_type(given, "a bool", problem);
        return scalar_set(element, data,
                          &(tw_value){ TW_BOOL, .as.boolean = variant_to_bool(given) });
    case TW_QUAT:
        if (kind != VARIANT_QUATERNION)
            return refuse_type(given, "a Quaternion", problem);
        return scalar_set(element, data, &(tw_value){ TW_QUAT, .as.quat = variant_to_quat(given) });
    case TW_STRING:
        return write_text(element, data, given, problem);
    default:
        return write_number(element, data, given, problem);
    }
}

static bool write_array(const tw_field *field, char *data, const variant *given, error *problem)
{
    if (variant_kind_of(given) != VARIANT_ARRAY)
        return refuse_type(given, "an Array", problem);
    int64_t length = variant_size(given);
    if (length > walk_length(field))
        return error_fail(problem, " holds at most %u elements, not %" PRId64, walk_length(field),
                          length);
    if (field->count_type)
        list_set_count(field, data, (uint32_t)length);
    for (uint32_t i = 0; i < length; i++) {
        tw_field element = walk_element(field, i);
        variant value = variant_at(given, i);
        bool written = write_element(&element, data, &value, problem);
        variant_free(&value);
        if (!written)
            return error_fail(problem, "[%u]%s", i, problem->text);
    }
    return true;
}

static bool write_member(void *context, const char *key, const variant *value, error *problem)
{
    const struct_writer *to = context;
    field_walk at = { .owner = to->description };
    if (!walk_find(&at, key))
        return error_fail(problem, " has no field %.63s", key);
    return (is_array(&at.field) ? write_array : write_element)(&at.field, to->data, value,
                                                               problem) ||
           error_fail(problem, ".%s%s", key, problem->text);
}

void *values_write(const tw_component *description, const variant *dictionary, error *problem)
{
    char *data = allocate_or_fail(description->size + 1, problem); /* a tag's size is zero */
    const tw_field whole = { .type = TW_STRUCT, .of = description };
    if (!data || write_element(&whole, data, dictionary, problem))
        return data;
    error_set(problem, "%s%s", description->name, problem->text);
    free(data);
    return NULL;
}

static bool visit_entry(const variant *dictionary, const variant *key, entry_visitor *visit,
                        void *context, error *problem)
{
    if (variant_kind_of(key) != VARIANT_TEXT)
        return error_fail(problem, " has a key that is not a String");
    char *name = variant_to_text(key);
    variant value = variant_get(dictionary, key);
    bool done =
        name ? visit(context, name, &value, problem) : error_fail(problem, ": out of memory");
    variant_free(&value);
    free(name);
    return done;
}

bool values_each_entry(const variant *dictionary, entry_visitor *visit, void *context,
                       error *problem)
{
    variant keys = variant_keys(dictionary);
    bool done = true;
    for (int64_t i = 0, count = variant_size(&keys); done && i < count; i++) {
        variant key = variant_at(&keys, i);
        done = visit_entry(dictionary, &key, visit, context, problem);
        variant_free(&key);
    }
    variant_free(&keys);
    return done;
}
