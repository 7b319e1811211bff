/* Writes Lua source. Whatever comes from a rules file goes through the functions that quote it. */
#ifndef SERVER_RULES_LUA_WRITER_H
#define SERVER_RULES_LUA_WRITER_H

#include "common/base/array.h"

/* Zero is empty. */
typedef struct lua_writer {
    ARRAY(char) text; /* followed by a NUL */
    uint32_t indent;
    bool out_of_memory;
} lua_writer;

void lua_write_bytes(lua_writer *self, const char *code, size_t size);
void lua_write(lua_writer *self, const char *code);
void lua_write_line_end(lua_writer *self); /* and the next line's indent */

void lua_write_string(lua_writer *self, const char *text, size_t size);
void lua_write_number(lua_writer *self, double number);

/* `name` or ["name"], for a table's constructor. */
void lua_write_key(lua_writer *self, const char *name, size_t size);

/* The same for indexing, with each part of a path such as "Position.x". */
void lua_write_members(lua_writer *self, const char *path);

bool lua_is_identifier(const char *name, size_t size);

/* Whether the name is one of the words, each of which has a space on both sides. */
bool is_one_of(const char *words, const char *name, size_t size);

#endif
