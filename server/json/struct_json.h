/* Converts a described struct to and from JSON. docs/admin.md says how each type is written. */
#ifndef SERVER_JSON_STRUCT_JSON_H
#define SERVER_JSON_STRUCT_JSON_H

#include "common/base/error.h"

#include <jansson.h>
#include <tickwire/schema.h>

typedef struct json_conversion {
    /* For another program's JSON. Reading skips unknown keys and nulls, and takes a short array.
     * Writing gives a 64-bit number as a number if a double holds it, and not always as a string.
     */
    bool is_lenient;

    /* For reading back what a world held: any value of the field's type, whatever its range, under
     * its name or an earlier one, and in an array that has since grown. */
    bool is_saved;
    bool skips_unknown; /* keys */

    bool has_doubles; /* set by writing one, which needs more digits than a float */
    error problem;
} json_conversion;

/* NULL when memory runs out. */
json_t *struct_to_json(json_conversion *self, const tw_component *description, const void *data);

/* Overwrites the fields that the object has. On failure `data` is half written. */
bool struct_from_json(json_conversion *self, const tw_component *description, void *data,
                      json_t *object);

/* Its digits, or null for none. */
json_t *entity_to_json(tw_entity entity);

/* The longest prefix that is valid UTF-8. NULL becomes null. */
json_t *text_to_json(const char *text, size_t capacity);

#endif
