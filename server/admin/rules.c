/* The routes of the visual editor: the rules file, and how its rules run. */
#include "server/admin/routes.h"
#include "server/admin/values.h"
#include "server/json/document.h"
#include "server/loader/lua/bridge.h"
#include "server/loader/lua/script.h"
#include "server/rules/blocks.h"
#include "server/rules/compiler.h"
#include "server/rules/rules_file.h"

#include <sodium.h>
#include <string.h>

enum { REVISION_BYTES = 16 };

/* A copy of the running file, since a reload may free that before the call has been rendered. */
typedef struct rules_copy {
    char name[TW_MAX_NAME + 1];
    char revision[2 * REVISION_BYTES + 1];
    size_t size;
    char text[];
} rules_copy;

static script_rules running_rules(const session_manager *sessions)
{
    return script_find_rules(manager_code(sessions)->script);
}

bool rules_exist(const session_manager *sessions)
{
    return running_rules(sessions).file;
}

void rules_begin(api_call *self)
{
    script_rules rules = running_rules(self->sessions);
    if (!rules.file) {
        api_set_refusal(self, HTTP_NOT_FOUND, "the game has no rules file");
        return;
    }
    rules_copy *copy = api_state(self, sizeof *copy + rules.file->size);
    if (!copy)
        return;
    uint8_t hash[REVISION_BYTES];
    crypto_generichash(hash, sizeof hash, (uint8_t *)rules.file->bytes, rules.file->size, NULL, 0);
    sodium_bin2hex(copy->revision, sizeof copy->revision, hash, sizeof hash);
    memcpy(copy->name, rules.name, sizeof copy->name);
    memcpy(copy->text, rules.file->bytes, copy->size = rules.file->size);
}

/* The running file, with the call's rules if it has any. Then `text` is what would be written, and
 * the caller frees it. */
static json_t *read_file(api_call *self, char **text)
{
    const rules_copy *copy = self->state;
    error problem;
    json_t *given = json_object_get(self->arguments, "rules");
    json_t *file = rules_file_read(copy->text, copy->size, &problem);
    *text = file && given ? rules_file_write(file, given, &problem) : NULL;
    if (given) {
        json_decref(file);
        file = *text ? rules_file_read(*text, strlen(*text), &problem) : NULL;
    }
    if (!file)
        api_set_refusal(self, HTTP_BAD_REQUEST, "%s", problem.text);
    return file;
}

static bool compile(api_call *self, json_t *file, compiled_rules *result)
{
    const rules_copy *copy = self->state;
    return rules_compile(result, file, *copy->name ? copy->name : NULL);
}

void rules_render(api_call *self)
{
    json_t *file = read_file(self, &(char *){ NULL }), *rules = json_object_get(file, "rules");
    self->has_doubles = true;
    if (file)
        self->answer =
            json_pack("{ss sb so so}", "revision", ((rules_copy *)self->state)->revision,
                      "editable", self->may_edit_rules, "rules",
                      rules ? json_incref(rules) : json_array(), "language", blocks_describe());
    json_decref(file);
}

/* A mistake in a block is an answer here, and no refusal. */
void rules_check_render(api_call *self)
{
    char *text;
    json_t *file = read_file(self, &text);
    compiled_rules result = { 0 };
    free(text);
    if (file && compile(self, file, &result))
        self->answer = json_pack("{ss sO}", "lua", result.lua, "places", result.places);
    else if (file)
        self->answer = json_pack("{so ss}", "problem", text_to_json(result.problem.text, SIZE_MAX),
                                 "place", result.failed_place);
    compiled_rules_free(&result);
    json_decref(file);
}

static bool may_apply(api_call *self)
{
    const char *revision = NULL;
    if (!self->may_edit_rules)
        return api_refuse(self, HTTP_FORBIDDEN, "the daemon was not started with --edit-rules");
    if (!argument_text(self, "revision", &revision))
        return false;
    if (!revision || !json_object_get(self->arguments, "rules"))
        return api_refuse(self, HTTP_BAD_REQUEST,
                          "this needs the 'rules', and the 'revision' that they replace");
    return strcmp(revision, ((rules_copy *)self->state)->revision) == 0 ||
           api_refuse(self, HTTP_PRECONDITION_FAILED, "the rules have changed since that revision");
}

/* The blocks are compiled in the dry run's process, which keeps that work off this thread. */
void rules_put_begin(api_call *self)
{
    rules_begin(self);
    char *text = NULL;
    json_t *file = self->status == HTTP_OK && may_apply(self) ? read_file(self, &text) : NULL;
    if (file && !manager_reload_edited(self->sessions, running_rules(self->sessions).file, text,
                                       api_await(self, HTTP_CONFLICT))) {
        self->request = (host_request){ 0 };
        api_set_refusal(self, HTTP_UNAVAILABLE, "another reload is under way; try again");
    }
    free(text);
    json_decref(file);
}

void rules_put_end(api_call *self)
{
    free(self->state);
    self->state = NULL;
    rules_begin(self);
    if (self->state)
        self->answer = json_pack("{ss}", "revision", ((rules_copy *)self->state)->revision);
}

/* How the rules run in one session. */

static json_t *describe_events(const tw_component *const *kinds)
{
    json_t *events = json_array();
    for (; kinds && *kinds; kinds++)
        json_array_append_new(events, json_pack("{ss so}", "name", (*kinds)->name, "fields",
                                                values_describe(*kinds)));
    return events;
}

bool rules_report(api_call *self, session *game)
{
    const script_vm *lua = session_game_context(session_world(game));
    json_t *rules = json_array();
    const tw_bridge_rule *rule;
    for (uint32_t i = 0; (rule = vm_rule_at(lua, i)); i++)
        json_array_append_new(rules, json_pack("{si sI sI so}", "line", rule->line, "runs",
                                               (json_int_t)rule->runs, "total_ns",
                                               (json_int_t)rule->total_ns, "error",
                                               text_to_json(rule->error, SIZE_MAX)));
    self->has_doubles = true;
    self->answer = json_pack("{ss sI so so}", "revision", ((rules_copy *)self->state)->revision,
                             "tick", (json_int_t)session_statistics(game).tick, "rules", rules,
                             "server_events", describe_events(session_game(game)->server_events));
    return true;
}
