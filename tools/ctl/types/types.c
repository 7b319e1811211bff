#include "tools/ctl/types/types.h"

#include "protocol/codec/welcome.h"
#include "protocol/schema/description.h"
#include "tools/ctl/types/type_set.h"

#include <ctype.h>
#include <string.h>

const char *const types_language_names[] = { "c", "csharp", "typescript", "lua", NULL };

static const language *const languages[] = { &c_language, &csharp_language, &typescript_language,
                                             &lua_language };

/* It starts with a capital, so it is a keyword nowhere. Only C# and Lua can nest namespaces. */
static bool is_namespace(const char *name, types_language target)
{
    bool may_nest = target == TYPES_CSHARP || target == TYPES_LUA;
    for (const char *at = name; *at; at++) {
        bool starts_part = at == name || at[-1] == '.';
        if (starts_part
                ? !isupper((unsigned char)*at)
                : !isalnum((unsigned char)*at) && *at != '_' && !(*at == '.' && may_nest && at[1]))
            return false;
    }
    return *name && strlen(name) <= TW_MAX_NAME;
}

/* A game's name may be any text, so only its letters and digits reach the output. */
static bool name_game(type_set *set, const types_request *request, const char *game, error *problem)
{
    const naming *rules = &languages[request->language]->game;
    if (!request->name) {
        json_t *scope = json_object();
        bool named = identifier_claim(scope, rules, game, &set->game);
        json_decref(scope);
        return named || error_fail(problem, "out of memory");
    }
    if (!is_namespace(request->name, request->language))
        return error_fail(problem,
                          "bad --namespace '%.100s': expected a capital letter, and then up to %d "
                          "letters, digits or '_'",
                          request->name, TW_MAX_NAME - 1);
    if (rules->is_reserved && rules->is_reserved(request->name))
        return error_fail(problem, "bad --namespace '%s': that name is in use", request->name);
    snprintf(set->game.text, sizeof set->game.text, "%s", request->name);
    set->is_name_given = true;
    return true;
}

/* The schema is read as a client reads it, which is from a message. */
static bool wrap_schema(const types_request *request, control_writer *writer,
                        control_message *parsed, error *problem)
{
    control_begin(writer, "welcome", 1);
    control_put_text(writer, "schema");
    control_put_encoded(writer, request->schema, request->schema_size);
    if (writer->out_of_memory)
        return error_fail(problem, "out of memory");
    return control_parse(parsed, writer->bytes.items, writer->bytes.count, problem) ||
           error_fail(problem, "the game's schema is wrong: %s", problem->text);
}

static bool write_parsed(FILE *out, const types_request *request, control_message *parsed,
                         error *problem)
{
    const language *target = languages[request->language];
    welcome_game game;
    catalog schema = { 0 };
    type_set set = { 0 };
    bool built = welcome_read_schema(parsed, &game, &schema, &parsed->zone, problem) &&
                 name_game(&set, request, game.name, problem) &&
                 type_set_build(&set, &schema, target, problem);
    if (built)
        target->write(out, &set);
    type_set_free(&set);
    catalog_free(&schema);
    return built;
}

bool types_write(FILE *out, const types_request *request, error *problem)
{
    control_writer writer = { 0 };
    control_message parsed;
    bool written = wrap_schema(request, &writer, &parsed, problem);
    if (written) {
        written = write_parsed(out, request, &parsed, problem);
        control_free(&parsed);
    }
    control_writer_free(&writer);
    return written;
}
