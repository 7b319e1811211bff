/* A block's Lua is its template, in which $1 to $6 are its arguments. A letter before the digit
 * writes the argument in another way:
 *
 *     L, R  as the left or right operand, in parentheses if it needs them
 *     M, K  a reference as a member, or as a table's key
 *     F     this field of the entity in the next argument
 *     S     a label as the name of a system
 *     A     a variable that is being set
 *     Q     this and the next two components, as a query
 *     T, G  a list of parts as a table, or as assignments to the entity in the first argument
 *
 * $B is the components that a system receives, and $D requires the rule to be one. */
#ifndef SERVER_RULES_TEMPLATES_H
#define SERVER_RULES_TEMPLATES_H

#include "server/rules/compilation.h"

bool write_block(compiler *self, json_t *array, const char *shape);
bool write_argument(compiler *self, const block *owner, uint32_t index);

#endif
