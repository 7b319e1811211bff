#include "server/rules/lua_syntax.h"

#include <stdio.h>
#include <string.h>

void lua_write_string(text_writer *self, const char *text, size_t size)
{
    text_write(self, "\"");
    for (const unsigned char *at = (const unsigned char *)text; size--; at++) {
        char escaped[8];
        bool is_control = *at < ' ' || *at == 0x7f;
        snprintf(escaped, sizeof escaped,
                 is_control                  ? "\\%03d"
                 : *at == '"' || *at == '\\' ? "\\%c"
                                             : "%c",
                 *at);
        text_write(self, escaped);
    }
    text_write(self, "\"");
}

void lua_write_number(text_writer *self, double number)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", number);
    if (strtod(digits, NULL) != number)
        snprintf(digits, sizeof digits, "%.17g", number);
    text_write(self, digits);
}

bool is_one_of(const char *words, const char *name, size_t size)
{
    for (const char *at = words; at[1]; at = strchr(at + 1, ' '))
        if (strcspn(at + 1, " ") == size && memcmp(at + 1, name, size) == 0)
            return true;
    return false;
}

bool lua_is_identifier(const char *name, size_t size)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    return size && strspn(name, letters) >= size && (*name < '0' || *name > '9') &&
           !is_one_of(" and break do else elseif end false for function goto if in local nil not or"
                      " repeat return then true until while ",
                      name, size);
}

void lua_write_key(text_writer *self, const char *name, size_t size)
{
    if (lua_is_identifier(name, size)) {
        text_write_bytes(self, name, size);
        return;
    }
    text_write(self, "[");
    lua_write_string(self, name, size);
    text_write(self, "]");
}

void lua_write_members(text_writer *self, const char *path)
{
    for (size_t length; *path; path += length + (path[length] == '.')) {
        length = strcspn(path, ".");
        text_write(self, lua_is_identifier(path, length) ? "." : "");
        lua_write_key(self, path, length);
    }
}
