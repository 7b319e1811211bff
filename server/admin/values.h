/* Described structs in the API's calls and answers. */
#ifndef SERVER_ADMIN_VALUES_H
#define SERVER_ADMIN_VALUES_H

#include "server/admin/api_call.h"

/* The number of elements in the struct, including nested structs and their elements. */
uint32_t values_count(const tw_component *description);

json_t *values_to_json(api_call *self, const tw_component *description, const void *data);

/* Overwrites the fields that the object has. If it refuses the call, `data` is half written. */
bool values_from_json(api_call *self, const tw_component *description, void *data, json_t *object);

/* Adds a key to the object `ids` for each id in the struct's entity fields that is not alive. */
void values_find_dead(const tw_world *world, const tw_component *description, const void *data,
                      json_t *ids);

/* The struct's fields, for a client that builds a form from them. */
json_t *values_describe(const tw_component *description);

#endif
