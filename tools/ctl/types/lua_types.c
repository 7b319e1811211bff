/* Annotations of the Lua client, for the Lua language server. They are only comments. */
#include "tools/ctl/types/type_set.h"

#include <ctype.h>

/* Lua's keywords, and the words that mean something else after `@field`. */
static const char keywords[] =
    "and break do else elseif end false for function goto if in local nil not or repeat return "
    "then true until while package private protected public";

static bool is_reserved(const char *name)
{
    return identifier_is_among(name, "Client Entity Quat");
}

static void write_key(FILE *out, const char *name)
{
    bool needs_quotes = isdigit((unsigned char)*name) || identifier_is_among(name, keywords);
    fprintf(out, needs_quotes ? "---@field [\"%s\"]" : "---@field %s", name);
}

static void write_element_type(FILE *out, const char *game, const type_member *member)
{
    uint32_t kind = member->field.type;
    if (member->of)
        fprintf(out, "%s.%s", game, member->of->name.text);
    else if (member->field.as == TW_ENTITY || kind == TW_QUAT)
        fprintf(out, "%s.%s", game, kind == TW_QUAT ? "Quat" : "Entity");
    else if (kind == TW_BOOL || kind == TW_STRING)
        fputs(kind == TW_BOOL ? "boolean" : "string", out);
    else
        fputs(kind == TW_F32 || kind == TW_F64 ? "number" : "integer", out);
}

/* What a client sends may leave out fields, so it has a second class in which all are optional. */
static void write_class(FILE *out, const char *game, const type *each, bool is_partial)
{
    fprintf(out, "\n---@class %s.%s%s\n", game, each->name.text, is_partial ? ".Partial" : "");
    for (uint32_t i = 0; i < each->member_count; i++) {
        const type_member *member = &each->members[i];
        bool may_be_nil = is_partial || (member->field.as == TW_ENTITY && !member->length);
        remark note = type_member_remark(member);
        if (*note.text)
            fprintf(out, "---%s\n", note.text);
        write_key(out, member->field.name);
        fputc(' ', out);
        write_element_type(out, game, member);
        fprintf(out, "%s%s\n", member->length ? "[]" : "", may_be_nil ? "?" : "");
    }
}

static void write_entity(FILE *out, const type_set *set)
{
    const char *game = set->game.text;
    fprintf(out,
            "\n---@class %s.Entity\n"
            "---@field owned fun(self): boolean\n"
            "---@field parent fun(self): %s.Entity?\n"
            "---@field newest fun(self, name: string): any\n",
            game, game);
    bool has_id = false; /* a component of that name hides the method */
    for (uint32_t i = 0; i < set->all.count; i++) {
        const type *each = set->all.items[i];
        if (!(each->roles & (ROLE_COMPONENT | ROLE_INPUT)) ||
            identifier_is_among(each->description->name, "owned parent newest"))
            continue;
        has_id |= identifier_is_among(each->description->name, "id");
        write_key(out, each->description->name);
        if (each->member_count)
            fprintf(out, " %s.%s?\n", game, each->name.text);
        else
            fputs(" true?\n", out);
    }
    if (!has_id)
        fputs("---@field id fun(self): number\n", out);
}

/* Fields of one name are overloads. */
static void write_methods(FILE *out, const char *game, const type *each)
{
    const char *name = each->description->name, *class_name = each->name.text;
    if (each->roles & ROLE_COMPONENT)
        fprintf(out, "---@field each fun(self, name: \"%s\", ...): fun(): %s.Entity, %s.%s, ...\n",
                name, game, game, class_name);
    if (each->roles & ROLE_INPUT)
        fprintf(out, "---@field input fun(self, fields: %s.%s.Partial): boolean, string?\n", game,
                class_name);
    for (int is_request = 0; each->roles & ROLE_CLIENT_EVENT && is_request <= 1; is_request++)
        fprintf(out, "---@field %s fun(self, name: \"%s\", fields: %s.%s.Partial?): %s, string?\n",
                is_request ? "request" : "send", name, game, class_name,
                is_request ? "integer|false" : "boolean");
}

static void write_file(FILE *out, const type_set *set)
{
    const char *game = set->game.text;
    fputs("---@meta\n-- " GENERATED_NOTICE "\n-- luacheck: no max line length\n", out);
    fprintf(out, "\n---@alias %s.Quat { x: number, y: number, z: number, w: number }\n", game);
    for (uint32_t i = 0; i < set->all.count; i++) {
        write_class(out, game, set->all.items[i], false);
        if (set->all.items[i]->roles & (ROLE_INPUT | ROLE_CLIENT_EVENT))
            write_class(out, game, set->all.items[i], true);
    }
    write_entity(out, set);
    fprintf(out, "\n---@class %s.Client\n---@field player fun(self): %s.Entity?\n", game, game);
    fprintf(out, "---@field entity fun(self, id: number): %s.Entity?\n", game);
    fprintf(out, "---@field single fun(self, name: string): %s.Entity?\n", game);
    for (uint32_t i = 0; i < set->all.count; i++)
        write_methods(out, game, set->all.items[i]);
    fputs("---@field [string] function\n", out);
}

const language lua_language = {
    .game = { .spell = identifier_in_pascal_case },
    .types = { .is_reserved = is_reserved },
    .write = write_file,
};
