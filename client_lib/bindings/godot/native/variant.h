/* Godot's dynamic values, without Godot's header. engine/variant.c implements this. */
#ifndef CLIENT_LIB_BINDINGS_GODOT_NATIVE_VARIANT_H
#define CLIENT_LIB_BINDINGS_GODOT_NATIVE_VARIANT_H

#include <tickwire/schema.h>

/* Large enough for an engine that is built with doubles. It may be moved as plain bytes. Whoever
 * gets one from a function frees it, or passes it by value to a new owner. */
typedef struct variant {
    uint64_t opaque[5];
} variant;

#define VARIANT_NULL ((variant){ { 0 } })

typedef enum variant_kind {
    VARIANT_OTHER,
    VARIANT_BOOL,
    VARIANT_INT,
    VARIANT_FLOAT,
    VARIANT_TEXT, /* a String or a StringName */
    VARIANT_QUATERNION,
    VARIANT_DICTIONARY,
    VARIANT_ARRAY /* packed or not */
} variant_kind;

variant variant_of_bool(bool value);
variant variant_of_int(int64_t value);
variant variant_of_float(double value);
variant variant_of_text(const char *text); /* NULL gives "" */
variant variant_of_quat(tw_quat value);
variant variant_of_bytes(const void *bytes, uint32_t size);
variant variant_of_entities(const tw_entity *entities, uint32_t count); /* a PackedInt64Array */
variant variant_new_dictionary(void);
variant variant_new_array(void);
void variant_free(variant *self);

variant_kind variant_kind_of(const variant *self);

/* Godot's name for its type, such as "Vector2". */
void variant_name_type(const variant *self, char *name, size_t capacity);

/* Each of these needs a variant of its kind. An int serves as a float too. */
bool variant_to_bool(const variant *self);
int64_t variant_to_int(const variant *self);
double variant_to_float(const variant *self);
tw_quat variant_to_quat(const variant *self);
char *variant_to_text(const variant *self); /* UTF-8, to free; NULL if memory runs out */

void variant_put(variant *dictionary, const char *key, variant value);
void variant_append(variant *array, variant value);
int64_t variant_size(const variant *array);
variant variant_at(const variant *array, int64_t index);
variant variant_keys(const variant *dictionary); /* an array */
variant variant_get(const variant *dictionary, const variant *key);

#endif
