/* Writes the types of a game, from its schema as a welcome has it. */
#ifndef TOOLS_CTL_TYPES_TYPES_H
#define TOOLS_CTL_TYPES_TYPES_H

#include "common/base/error.h"

typedef enum types_language { TYPES_C, TYPES_CSHARP, TYPES_TYPESCRIPT, TYPES_LUA } types_language;

/* By types_language, and ended by NULL. */
extern const char *const types_language_names[];

typedef struct types_request {
    types_language language;
    const char *name; /* of the namespace; by default the game's, in Pascal case */
    const void *schema;
    size_t schema_size;
} types_request;

/* On failure nothing has been written. The caller checks `out` for errors. */
bool types_write(FILE *out, const types_request *request, error *problem);

#endif
