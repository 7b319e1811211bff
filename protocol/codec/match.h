/* Matches the fields of a local struct to those of the server's, by name or by former name. */
#ifndef PROTOCOL_CODEC_MATCH_H
#define PROTOCOL_CODEC_MATCH_H

#include "common/base/error.h"

#include <tickwire/schema.h>

/* A struct at both ends: a component, or an element within one. */
typedef struct struct_pair {
    const tw_component *sent;
    const tw_component *held; /* NULL if the local component lacks it */
    uint32_t base;            /* its offset in the local component */
} struct_pair;

/* A field at both ends. `held` has no name if the local struct lacks it. */
typedef struct field_pair {
    tw_field sent, held;
} field_pair;

/* False if the local struct has a synced field that the server lacks. */
bool match_check(const struct_pair *in, error *problem);

/* The local field for one of the server's, or zero. */
tw_field match_held(const struct_pair *in, const tw_field *sent);

/* If the server's field `name` is the count of a local list, which the server then has as an array,
 * returns those two. Otherwise zero. */
field_pair match_counted(const struct_pair *in, const char *name);

#endif
