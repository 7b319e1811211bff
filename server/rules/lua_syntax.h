/* Writes Lua's constants and names. Whatever comes from a rules file goes through these. */
#ifndef SERVER_RULES_LUA_SYNTAX_H
#define SERVER_RULES_LUA_SYNTAX_H

#include "server/rules/text_writer.h"

void lua_write_string(text_writer *self, const char *text, size_t size);
void lua_write_number(text_writer *self, double number);

/* `name` or ["name"], for a table's constructor. */
void lua_write_key(text_writer *self, const char *name, size_t size);

/* The same for indexing, with each part of a path such as "Position.x". */
void lua_write_members(text_writer *self, const char *path);

bool lua_is_identifier(const char *name, size_t size);

/* Whether the name is one of the words, each of which has a space on both sides. */
bool is_one_of(const char *words, const char *name, size_t size);

#endif
