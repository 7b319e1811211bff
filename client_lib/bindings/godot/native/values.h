/* Converts described structs to and from Godot's dictionaries. */
#ifndef CLIENT_LIB_BINDINGS_GODOT_NATIVE_VALUES_H
#define CLIENT_LIB_BINDINGS_GODOT_NATIVE_VALUES_H

#include "client_lib/bindings/godot/native/variant.h"
#include "common/base/error.h"

/* A dictionary with the fields in their order, or null if `data` is NULL. */
variant values_read(const tw_component *description, const void *data);

/* A new struct, to free, in which the fields that the dictionary leaves out are zero. NULL if the
 * struct cannot hold it; the error then starts with the path of the field. */
void *values_write(const tw_component *description, const variant *dictionary, error *problem);

typedef bool entry_visitor(void *context, const char *key, const variant *value, error *problem);

/* Visits the entries of a dictionary until a visit fails. A key that is not text is an error. */
bool values_each_entry(const variant *dictionary, entry_visitor *visit, void *context,
                       error *problem);

#endif
