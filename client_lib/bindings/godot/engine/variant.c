#include "client_lib/bindings/godot/native/variant.h"

#include "client_lib/bindings/godot/engine/interface.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define TYPE(name) GDEXTENSION_VARIANT_TYPE_##name

static variant wrap(GDExtensionVariantType type, void *value)
{
    variant made = VARIANT_NULL;
    godot.get_variant_from_type_constructor(type)(&made, value);
    return made;
}

static void unwrap(GDExtensionVariantType type, const variant *self, void *value)
{
    godot.get_variant_to_type_constructor(type)(value, (variant *)self);
}

static variant construct(GDExtensionVariantType type, const void *const *arguments, int count)
{
    variant made = VARIANT_NULL;
    GDExtensionCallError outcome;
    godot.variant_construct(type, &made, arguments, count, &outcome);
    assert(outcome.error == GDEXTENSION_CALL_OK);
    return made;
}

/* `argument` may be NULL. */
static variant call(const variant *self, const char *method, const void *argument)
{
    godot_value name = godot_new_name(method);
    variant result = VARIANT_NULL;
    GDExtensionCallError outcome;
    godot.variant_call((variant *)self, &name, &argument, argument != NULL, &result, &outcome);
    assert(outcome.error == GDEXTENSION_CALL_OK);
    godot_free(TYPE(STRING_NAME), &name);
    return result;
}

variant variant_of_bool(bool value)
{
    return wrap(TYPE(BOOL), &(GDExtensionBool){ value });
}

variant variant_of_int(int64_t value)
{
    return wrap(TYPE(INT), &value);
}

variant variant_of_float(double value)
{
    return wrap(TYPE(FLOAT), &value);
}

variant variant_of_text(const char *text)
{
    godot_value string = godot_new_string(text ? text : "");
    variant made = wrap(TYPE(STRING), &string);
    godot_free(TYPE(STRING), &string);
    return made;
}

/* By its parts, whose size depends on how the engine was built. */
variant variant_of_quat(tw_quat value)
{
    const variant x = variant_of_float(value.x), y = variant_of_float(value.y),
                  z = variant_of_float(value.z), w = variant_of_float(value.w);
    return construct(TYPE(QUATERNION), (const void *[]){ &x, &y, &z, &w }, 4);
}

/* The array is empty if memory runs out. */
static variant pack(GDExtensionVariantType type, const void *items, uint32_t count, size_t size)
{
    variant made = construct(type, NULL, 0), length = variant_of_int(count);
    call(&made, "resize", &length);
    if (!count || variant_size(&made) != count)
        return made;

    /* While the variant shares the array, a write would copy it. */
    godot_value array;
    unwrap(type, &made, &array);
    variant_free(&made);
    if (type == TYPE(PACKED_BYTE_ARRAY))
        memcpy(godot.packed_byte_array_operator_index(&array, 0), items, count * size);
    else
        memcpy(godot.packed_int64_array_operator_index(&array, 0), items, count * size);
    made = wrap(type, &array);
    godot_free(type, &array);
    return made;
}

variant variant_of_bytes(const void *bytes, uint32_t size)
{
    return pack(TYPE(PACKED_BYTE_ARRAY), bytes, size, 1);
}

variant variant_of_entities(const tw_entity *entities, uint32_t count)
{
    return pack(TYPE(PACKED_INT64_ARRAY), entities, count, sizeof *entities);
}

variant variant_new_dictionary(void)
{
    return construct(TYPE(DICTIONARY), NULL, 0);
}

variant variant_new_array(void)
{
    return construct(TYPE(ARRAY), NULL, 0);
}

void variant_free(variant *self)
{
    godot.variant_destroy(self);
}

variant_kind variant_kind_of(const variant *self)
{
    GDExtensionVariantType type = godot.variant_get_type(self);
    switch (type) {
    case TYPE(BOOL):
        return VARIANT_BOOL;
    case TYPE(INT):
        return VARIANT_INT;
    case TYPE(FLOAT):
        return VARIANT_FLOAT;
    case TYPE(STRING):
    case TYPE(STRING_NAME):
        return VARIANT_TEXT;
    case TYPE(QUATERNION):
        return VARIANT_QUATERNION;
    case TYPE(DICTIONARY):
        return VARIANT_DICTIONARY;
    default:
        return type >= TYPE(ARRAY) && type <= TYPE(PACKED_VECTOR4_ARRAY) ? VARIANT_ARRAY
                                                                         : VARIANT_OTHER;
    }
}

/* Copies as much as fits, and frees the string. */
static void move_string(godot_value *string, char *text, size_t capacity)
{
    memset(text, 0, capacity);
    godot.string_to_utf8_chars(string, text, (GDExtensionInt)capacity - 1);
    godot_free(TYPE(STRING), string);
}

void variant_name_type(const variant *self, char *name, size_t capacity)
{
    godot_value string = { { 0 } };
    godot.variant_get_type_name(godot.variant_get_type(self), &string);
    move_string(&string, name, capacity);
}

bool variant_to_bool(const variant *self)
{
    GDExtensionBool value;
    unwrap(TYPE(BOOL), self, &value);
    return value;
}

int64_t variant_to_int(const variant *self)
{
    int64_t value;
    unwrap(TYPE(INT), self, &value);
    return value;
}

double variant_to_float(const variant *self)
{
    double value;
    if (variant_kind_of(self) == VARIANT_INT)
        return (double)variant_to_int(self);
    unwrap(TYPE(FLOAT), self, &value);
    return value;
}

static float quat_part(const variant *self, int index)
{
    variant part = variant_at(self, index);
    return (float)variant_to_float(&part);
}

tw_quat variant_to_quat(const variant *self)
{
    return (tw_quat){ quat_part(self, 0), quat_part(self, 1), quat_part(self, 2),
                      quat_part(self, 3) };
}

char *variant_to_text(const variant *self)
{
    variant converted = construct(TYPE(STRING), (const void *[]){ self }, 1);
    godot_value string;
    unwrap(TYPE(STRING), &converted, &string);
    variant_free(&converted);

    size_t capacity = (size_t)godot.string_to_utf8_chars(&string, NULL, 0) + 1;
    char *text = malloc(capacity);
    if (text)
        move_string(&string, text, capacity);
    else
        godot_free(TYPE(STRING), &string);
    return text;
}

void variant_put(variant *dictionary, const char *key, variant value)
{
    variant name = variant_of_text(key);
    godot.variant_set_keyed(dictionary, &name, &value, &(GDExtensionBool){ 0 });
    variant_free(&name);
    variant_free(&value);
}

void variant_append(variant *array, variant value)
{
    call(array, "append", &value);
    variant_free(&value);
}

int64_t variant_size(const variant *array)
{
    variant size = call(array, "size", NULL);
    return variant_to_int(&size);
}

variant variant_at(const variant *array, int64_t index)
{
    variant element = VARIANT_NULL;
    GDExtensionBool valid, out_of_bounds;
    godot.variant_get_indexed(array, index, &element, &valid, &out_of_bounds);
    return element;
}

variant variant_keys(const variant *dictionary)
{
    return call(dictionary, "keys", NULL);
}

variant variant_get(const variant *dictionary, const variant *key)
{
    variant value = VARIANT_NULL;
    godot.variant_get_keyed(dictionary, key, &value, &(GDExtensionBool){ 0 });
    return value;
}
