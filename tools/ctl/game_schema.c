#include "tools/ctl/game_schema.h"

#include "server/loader/loader.h"
#include "server/session/session.h"
#include "tools/ctl/request.h"

#include <sodium.h>
#include <string.h>
#include <unistd.h>

static bool copy_schema(game_schema *schema, const session *source, error *problem)
{
    size_t size;
    const uint8_t *bytes = session_schema(source, &size);
    if (!array_extend(schema, size))
        return error_fail(problem, "out of memory");
    memcpy(schema->items, bytes, size);
    return true;
}

static bool run_game(game_schema *schema, const char *game, const char *const *settings,
                     error *problem)
{
    loaded_game loaded;
    if (!loader_open(&loaded, game, problem))
        return false;
    const session_config config = { .settings = settings, .name = "default", .dry_run = true };
    session *trial = loader_create_session(&loaded, &config, problem);
    bool copied = trial ? copy_schema(schema, trial, problem)
                        : error_fail(problem, "cannot start the game: %s", problem->text);
    loader_destroy_session(trial);
    loader_close(&loaded);
    return copied;
}

/* What the game prints goes to standard error, so that it does not end up among the types. */
bool game_schema_load(game_schema *schema, const char *game, const char *const *settings,
                      error *problem)
{
    fflush(stdout);
    int output = dup(STDOUT_FILENO);
    if (output < 0)
        return error_fail(problem, "too many files are open");
    dup2(STDERR_FILENO, STDOUT_FILENO);
    bool loaded = run_game(schema, game, settings, problem);
    fflush(stdout);
    dup2(output, STDOUT_FILENO);
    close(output);
    return loaded;
}

static bool decode(game_schema *schema, const json_t *base64, error *problem)
{
    size_t length = json_string_length(base64), size;
    if (!array_reserve(schema, length))
        return error_fail(problem, "out of memory");
    if (!length || sodium_base642bin(schema->items, length, json_string_value(base64), length, NULL,
                                     &size, NULL, sodium_base64_VARIANT_ORIGINAL) != 0)
        return error_fail(problem, "the daemon's answer holds no schema");
    schema->count = (uint32_t)size;
    return true;
}

bool game_schema_fetch(game_schema *schema, const char *session_name, const common_options *common,
                       error *problem)
{
    json_t *values = json_pack("{ss}", "session", session_name);
    if (!values)
        return error_fail(problem, "the session's name is not UTF-8");
    json_t *answer = request_fetch("/v1/sessions/{session}/wire-schema", values, common, problem);
    bool fetched = answer && decode(schema, json_object_get(answer, "base64"), problem);
    json_decref(answer);
    json_decref(values);
    return fetched;
}
