#include "server/rules/scope.h"

#include "server/rules/lua_syntax.h"

#include <string.h>

bool scope_check_name(const char *name, error *problem)
{
    size_t size = strlen(name);
    if (is_one_of(" dt event if_named ipairs math print random_between string tw variables ", name,
                  size))
        return error_fail(problem, "a variable cannot be named %s, which has another use", name);
    return (*name >= 'a' && *name <= 'z' && lua_is_identifier(name, size)) ||
           error_fail(
               problem,
               "'%.64s' cannot name a variable: start with a small letter, use only letters, "
               "digits and _, and avoid Lua's own words",
               name);
}

bool scope_add(scope *self, variable added, error *problem)
{
    if (self->count == SCOPE_MAX_VARIABLES)
        return error_fail(problem, "a rule can have up to %d variables at once",
                          SCOPE_MAX_VARIABLES);
    self->variables[self->count++] = added;
    return true;
}

const variable *scope_find(const scope *self, const char *name)
{
    for (uint32_t i = self->count; i-- > 0;)
        if (strcmp(self->variables[i].name, name) == 0)
            return &self->variables[i];
    return NULL;
}
