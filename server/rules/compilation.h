/* The state of one compilation, and reading its blocks. */
#ifndef SERVER_RULES_COMPILATION_H
#define SERVER_RULES_COMPILATION_H

#include "server/rules/blocks.h"
#include "server/rules/compiler.h"
#include "server/rules/lua_syntax.h"
#include "server/rules/scope.h"

typedef struct block {
    const block_kind *kind;
    json_t *array;
    const slot_kind *slots[1 + BLOCK_MAX_SLOTS]; /* by the argument's index, from 1 */
    uint32_t count;
} block;

typedef struct compiler {
    compiled_rules *result;
    text_writer out;
    char *place;
    json_t *lasting; /* the lasting variables' names, as an object */
    json_t *systems; /* how many have had each name */
    json_t *fields;  /* those that the innermost list has named */
    scope locals;

    /* Of the rule that is being written. */
    bool is_system;
    const char *received_event, *sent_event;
    const char *columns[2]; /* components of its entity that it gets as parameters */
} compiler;

#define fail(self, ...) error_fail(&(self)->result->problem, __VA_ARGS__)

/* Adds an index to the place, and returns what to give place_leave. After a failure nothing leaves,
 * so the place is that of the block that failed. */
size_t place_enter(compiler *self, size_t index);
bool place_leave(compiler *self, size_t length);

/* A line belongs to the place at which it starts. Each line of `code` ends with a newline. */
void start_line(compiler *self);
void write_lines(compiler *self, const char *code);
void write_quoted(compiler *self, const char *before, const char *text);

/* Empty if it is not a text. */
const char *text_at(json_t *array, size_t index);
bool is_block(json_t *array, const char *name);
bool shape_fits(const char *given, const char *wanted);

/* Checks all but the blocks within it. */
bool read_block(compiler *self, json_t *array, const char *shape, block *read);

/* Whether some block within the value has this name, and a first argument with this prefix. */
bool contains_block(json_t *value, const char *name, const char *prefix);

#endif
