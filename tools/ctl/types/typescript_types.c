/* Types for the JavaScript client. Fields keep their names, by which the client reads them. */
#include "tools/ctl/types/type_set.h"

#include <ctype.h>

static bool is_reserved(const char *name)
{
    return identifier_is_among(name, "Client Entity Step");
}

static void write_key(FILE *out, const char *name)
{
    fprintf(out, isdigit((unsigned char)*name) ? "\"%s\"" : "%s", name);
}

/* A union is in brackets if `[]` is to follow. */
static const char *element_type(const type_member *member)
{
    if (member->field.as == TW_ENTITY)
        return member->length ? "(Entity | null)" : "Entity | null";
    switch (member->field.type) {
    case TW_STRUCT:
        return member->of->name.text;
    case TW_BOOL:
        return "boolean";
    case TW_STRING:
        return "string";
    case TW_QUAT:
        return "{ x: number; y: number; z: number; w: number }";
    case TW_I64:
    case TW_U64:
        return member->length ? "(number | bigint)" : "number | bigint";
    default:
        return "number";
    }
}

static void write_struct(FILE *out, const type *each)
{
    fprintf(out, "\nexport type %s = {%s", each->name.text, each->member_count ? "\n" : "");
    for (uint32_t i = 0; i < each->member_count; i++) {
        const type_member *member = &each->members[i];
        remark note = type_member_remark(member);
        if (*note.text)
            fprintf(out, "  /** %s */\n", note.text);
        fputs("  ", out);
        write_key(out, member->field.name);
        fprintf(out, ": %s%s;\n", element_type(member), member->length ? "[]" : "");
    }
    fputs("};\n", out);
}

static void write_role(FILE *out, const type_set *set, const char *key, unsigned role)
{
    fprintf(out, "  %s: {\n", key);
    for (uint32_t i = 0; i < set->all.count; i++) {
        const type *each = set->all.items[i];
        if (!(each->roles & role))
            continue;
        fputs("    ", out);
        write_key(out, each->description->name);
        fprintf(out, ": %s;\n", each->name.text);
    }
    fputs("  };\n", out);
}

static void write_file(FILE *out, const type_set *set)
{
    const char *game = set->game.text, *input = "{}";
    fprintf(out,
            "// " GENERATED_NOTICE "\n"
            "import type * as tickwire from \"tickwire\";\n\n"
            "export type Client = tickwire.Client<%s>;\n"
            "export type Entity = tickwire.Entity<%s>;\n"
            "export type Step = tickwire.Step<%s>;\n",
            game, game, game);
    for (uint32_t i = 0; i < set->all.count; i++) {
        write_struct(out, set->all.items[i]);
        input = set->all.items[i]->roles & ROLE_INPUT ? set->all.items[i]->name.text : input;
    }
    fprintf(out, "\nexport interface %s {\n", game);
    write_role(out, set, "components", ROLE_COMPONENT);
    fprintf(out, "  input: %s;\n", input);
    write_role(out, set, "serverEvents", ROLE_SERVER_EVENT);
    write_role(out, set, "clientEvents", ROLE_CLIENT_EVENT);
    fputs("}\n", out);
}

const language typescript_language = {
    .game = { identifier_in_pascal_case, is_reserved },
    .types = { identifier_in_pascal_case, is_reserved },
    .hides_game = true,
    .write = write_file,
};
