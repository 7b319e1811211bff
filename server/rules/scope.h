/* The variables that a block can use. */
#ifndef SERVER_RULES_SCOPE_H
#define SERVER_RULES_SCOPE_H

#include "common/base/error.h"

enum { SCOPE_MAX_VARIABLES = 100 }; /* Lua allows 200, and a loop has some of its own */

typedef struct variable {
    const char *name;
    bool is_fixed; /* the entity of a rule or a loop */
} variable;

/* To leave a list of blocks, set `count` back. */
typedef struct scope {
    variable variables[SCOPE_MAX_VARIABLES];
    uint32_t count;
} scope;

/* Whether it can be written in Lua as it is, and hides nothing that the blocks' code needs. */
bool scope_check_name(const char *name, error *problem);

bool scope_add(scope *self, variable added, error *problem);

/* The innermost, or NULL. */
const variable *scope_find(const scope *self, const char *name);

#endif
