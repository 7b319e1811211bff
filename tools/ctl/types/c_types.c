/* A header for C and C++, with a struct and a description for each type. */
#include "tools/ctl/types/type_set.h"

#include <ctype.h>
#include <string.h>

/* Of C23 and C++20, and the macros that compilers and common headers define. */
static const char keywords[] =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await "
    "co_return co_yield compl concept const const_cast consteval constexpr constinit continue "
    "decltype default delete do double dynamic_cast else enum explicit export extern false float "
    "for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator "
    "or or_eq private protected public register reinterpret_cast requires restrict return short "
    "signed sizeof static static_assert static_cast struct switch template this thread_local throw "
    "true try typedef typeid typename typeof typeof_unqual union unsigned using virtual void "
    "volatile while xor xor_eq "
    "EOF INFINITY NAN NULL errno far i386 linux main near offsetof std stderr stdin stdout unix";

static bool ends_with(const char *name, const char *suffix)
{
    size_t length = strlen(name), wanted = strlen(suffix);
    return length >= wanted && strcmp(name + length - wanted, suffix) == 0;
}

static bool is_built_in(const char *name)
{
    return identifier_is_among(name, "tw_profile tw_spawn_key");
}

/* No suffix makes a name safe that starts as the compiler's or Tickwire's do. */
static identifier spell(const char *name)
{
    bool needs_prefix = isdigit((unsigned char)name[0]) ||
                        (name[0] == '_' && (name[1] == '_' || isupper((unsigned char)name[1]))) ||
                        strncmp(name, "TW_", 3) == 0 || strncmp(name, "TICKWIRE_", 9) == 0 ||
                        (strncmp(name, "tw_", 3) == 0 && !is_built_in(name));
    identifier made;
    snprintf(made.text, sizeof made.text, "%s%s", needs_prefix ? "x" : "", name);
    return made;
}

/* <stdint.h> has many names with these endings. */
static bool is_reserved_field(const char *name)
{
    return identifier_is_among(name, keywords) || ends_with(name, "_t") ||
           ends_with(name, "_MIN") || ends_with(name, "_MAX") || ends_with(name, "_WIDTH") ||
           ends_with(name, "_COMPONENTS");
}

static bool is_reserved_type(const char *name)
{
    return is_reserved_field(name) || ends_with(name, "_component") || ends_with(name, "_fields");
}

static const struct {
    const char *name, *constant;
} scalars[] = {
    [TW_BOOL] = { "bool", "TW_BOOL" },     [TW_I8] = { "int8_t", "TW_I8" },
    [TW_I16] = { "int16_t", "TW_I16" },    [TW_I32] = { "int32_t", "TW_I32" },
    [TW_I64] = { "int64_t", "TW_I64" },    [TW_U8] = { "uint8_t", "TW_U8" },
    [TW_U16] = { "uint16_t", "TW_U16" },   [TW_U32] = { "uint32_t", "TW_U32" },
    [TW_U64] = { "uint64_t", "TW_U64" },   [TW_F32] = { "float", "TW_F32" },
    [TW_F64] = { "double", "TW_F64" },     [TW_QUAT] = { "tw_quat", "TW_QUAT" },
    [TW_STRING] = { "char", "TW_STRING" }, [TW_STRUCT] = { NULL, "TW_STRUCT" },
};

typedef struct c_name {
    char text[2 * sizeof(identifier)];
} c_name;

/* C has no namespaces, so one that the user asks for is a prefix. */
static c_name name_of(const type_set *set, const type *named)
{
    bool has_prefix = set->is_name_given && !is_built_in(named->name.text);
    c_name made;
    snprintf(made.text, sizeof made.text, "%s%s%s", has_prefix ? set->game.text : "",
             has_prefix ? "_" : "", named->name.text);
    return made;
}

static void write_member(FILE *out, const type_set *set, const type_member *member)
{
    const tw_field *field = &member->field;
    if (field->count_type)
        fprintf(out, "    %s %s;\n", scalars[field->count_type].name, member->count_name.text);
    /* In C++, `struct` keeps a member from hiding a type of the same name. */
    if (member->of)
        fprintf(out, "    struct %s ", name_of(set, member->of).text);
    else
        fprintf(out, "    %s ", field->as == TW_ENTITY ? "tw_entity" : scalars[field->type].name);
    fputs(member->name.text, out);
    if (member->length || field->type == TW_STRING)
        fprintf(out, "[%u]", member->length ? member->length : field->size);
    remark note = type_member_remark(member);
    fprintf(out, ";%s%s%s\n", *note.text ? " /* " : "", note.text, *note.text ? " */" : "");
}

/* TW_FIELD would give a field the name of its member, which may have had to change. */
static void write_field(FILE *out, const type_set *set, const char *owner,
                        const type_member *member)
{
    const tw_field *field = &member->field;
    fprintf(out, "    { .name = \"%s\",", field->name);
    if (member->of)
        fprintf(out, " .of = &%s_component,", name_of(set, member->of).text);
    fprintf(out, " .type = %s, .offset = offsetof(%s, %s),\n      .size = sizeof(((%s *)0)->%s)",
            scalars[field->type].constant, owner, member->name.text, owner, member->name.text);
    if (field->as)
        fprintf(out, ", .as = %s", field->as == TW_ENTITY ? "TW_ENTITY" : "TW_ANGLE");
    if (field->count_type)
        fprintf(out,
                ",\n      .count_name = \"%s\", .count_type = %s, .count_offset = offsetof(%s, %s)",
                field->count_name, scalars[field->count_type].constant, owner,
                member->count_name.text);
    fputs(" },\n", out);
}

static void write_struct(FILE *out, const type_set *set, const type *each)
{
    const c_name spelling = name_of(set, each);
    const char *name = spelling.text;
    fprintf(out, "\ntypedef struct %s {\n", name);
    for (uint32_t i = 0; i < each->member_count; i++)
        write_member(out, set, &each->members[i]);
    fprintf(out, "%s} %s;\n", each->member_count ? "" : "    char unused;\n", name);

    if (each->member_count) {
        fprintf(out, "static const tw_field %s_fields[] = {\n", name);
        for (uint32_t i = 0; i < each->member_count; i++)
            write_field(out, set, name, &each->members[i]);
        fputs("};\n", out);
    }
    fprintf(out, "TW_SHARED const tw_component %s_component = {\n    .name = \"%s\",", name,
            each->description->name);
    if (each->member_count)
        fprintf(out, " .fields = %s_fields, .field_count = %u,", name, each->member_count);
    fprintf(out,
            "\n    .field_stride = sizeof(tw_field), .description_size = sizeof(tw_component),\n"
            "    .size = sizeof(%s), .alignment = alignof(%s),\n};\n",
            name, name);
}

static void write_list(FILE *out, const type_set *set, const char *game)
{
    fprintf(out, "\n/* For the `components` of tw_client_options. */\n");
    fprintf(out, "static const tw_component *const %s_COMPONENTS[] = {\n", game);
    for (uint32_t i = 0; i < set->all.count; i++)
        if (set->all.items[i]->roles)
            fprintf(out, "    &%s_component,\n", name_of(set, set->all.items[i]).text);
    fputs("    NULL,\n};\n", out);
}

static const char opening[] = "#include <tickwire/synced.h>\n"
                              "\n"
                              "/* Descriptions leave out their defaults, and use designators, "
                              "which came to C++ in C++20. */\n"
                              "#if defined(__cplusplus) && defined(__GNUC__)\n"
                              "#pragma GCC diagnostic push\n"
                              "#pragma GCC diagnostic ignored \"-Wpragmas\"\n"
                              "#pragma GCC diagnostic ignored \"-Wpedantic\"\n"
                              "#pragma GCC diagnostic ignored \"-Wc++20-extensions\"\n"
                              "#pragma GCC diagnostic ignored \"-Wmissing-field-initializers\"\n"
                              "#endif\n";

static const char closing[] = "\n"
                              "#if defined(__cplusplus) && defined(__GNUC__)\n"
                              "#pragma GCC diagnostic pop\n"
                              "#endif\n"
                              "\n"
                              "#endif\n";

static void write_header(FILE *out, const type_set *set)
{
    identifier game = set->game;
    for (char *at = game.text; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    fprintf(out, "/* " GENERATED_NOTICE " */\n#ifndef TICKWIRE_TYPES_OF_%s\n", game.text);
    fprintf(out, "#define TICKWIRE_TYPES_OF_%s\n\n%s", game.text, opening);
    for (uint32_t i = 0; i < set->all.count; i++)
        if (!is_built_in(set->all.items[i]->name.text))
            write_struct(out, set, set->all.items[i]);
    write_list(out, set, game.text);
    fputs(closing, out);
}

static bool is_reserved_game(const char *name)
{
    return identifier_is_among(name, "tw tW Tw TW");
}

const language c_language = {
    .game = { identifier_in_pascal_case, is_reserved_game },
    .types = { spell, is_reserved_type },
    .fields = { spell, is_reserved_field },
    .keeps_counts = true,
    .binds_by_name = true,
    .write = write_header,
};
