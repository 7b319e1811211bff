/* Turns the blocks of a rules file into Lua that a person can read and go on with. */
#ifndef SERVER_RULES_COMPILER_H
#define SERVER_RULES_COMPILER_H

#include "common/base/error.h"

#include <jansson.h>

/* A block is named by its place: its indices from the list of rules down, as in "/3/6/0". */
typedef struct compiled_rules {
    char *lua;
    json_t *places; /* for each line of the Lua, from the first */

    /* What the game must have, each as { "line", "name", "is_event" }. A name may be a path. */
    json_t *references;

    error problem;
    char failed_place[512];
} compiled_rules;

/* `file` is from rules_file_read. Given `default_name`, the Lua is a whole game. Without it, it is
 * a module that adds to one. Free the result even if this fails. */
bool rules_compile(compiled_rules *result, json_t *file, const char *default_name);
void compiled_rules_free(compiled_rules *self);

#endif
