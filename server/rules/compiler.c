#include "server/rules/compiler.h"

#include "protocol/schema/description.h"
#include "server/rules/templates.h"

#include <string.h>

static void write_game(compiler *self, json_t *file, const char *default_name)
{
    const char *name = json_string_value(json_object_get(file, "name"));
    const char *library = json_string_value(json_object_get(file, "library"));
    write_lines(self, "\ntw.game { \n");
    write_quoted(self, "name = ",
                 name                           ? name
                 : description_is_name(library) ? library
                                                : default_name);
    if (library)
        write_quoted(self, ", library = ", library);
    json_t *rules = json_object_get(file, "rules"), *rule;
    size_t index;
    json_array_foreach (rules, index, rule)
        if (is_block(rule, "component") && strcmp(text_at(rule, 1), "Position") == 0 && !library)
            text_write(&self->out, ", position = \"Position\"");
    text_write(&self->out, ", on_error = \"log\" }");
}

static bool write_lasting_variables(compiler *self, json_t *rules)
{
    size_t index;
    json_t *rule;
    write_lines(self, "\n-- Only the world outlasts a reload, so these are kept in it.\n"
                      "tw.component(\"RuleVariables\", {\n");
    json_array_foreach (rules, index, rule) {
        block read;
        if (!is_block(rule, "variable"))
            continue;
        place_enter(self, index);
        if (!read_block(self, rule, "rule", &read) ||
            !scope_check_name(text_at(rule, 1), &self->result->problem))
            return false;
        if (json_object_get(self->lasting, text_at(rule, 1)))
            return fail(self, "the variable %s is declared twice", text_at(rule, 1));
        self->out.out_of_memory |=
            json_object_set_new(self->lasting, text_at(rule, 1), json_true());
        write_lines(self, "    \n");
        text_write(&self->out, text_at(rule, 1));
        text_write(&self->out, " = ");
        write_argument(self, &read, 2);
        text_write(&self->out, ",");
        place_leave(self, 0);
    }
    write_lines(
        self,
        "})\n"
        "local variables\n"
        "local function find_variables()\n"
        "    local keeper = tw.single \"RuleVariables\" or tw.spawn { RuleVariables = true }\n"
        "    variables = keeper.RuleVariables\n"
        "end\n"
        "tw.hook(\"start\", find_variables)\n"
        "tw.hook(\"restore\", find_variables)\n");
    return true;
}

static void write_helpers(compiler *self, json_t *rules)
{
    if (contains_block(rules, "random", ""))
        write_lines(self, "\nlocal function random_between(low, high)\n"
                          "    return low + (high - low) * math.random()\n"
                          "end\n");
    if (contains_block(rules, "start timer", "") || contains_block(rules, "on timer", ""))
        write_lines(self,
                    "\ntw.component(\"RuleTimer\", { name = \"string\", subject = \"entity\" })\n"
                    "local function if_named(name, run)\n"
                    "    return function(timer)\n"
                    "        local ended = timer.RuleTimer\n"
                    "        if ended and ended.name == name and ended.subject then\n"
                    "            run(ended.subject)\n"
                    "        end\n"
                    "    end\n"
                    "end\n");
}

static bool write_rule(compiler *self, json_t *rule, size_t index)
{
    self->is_system = is_block(rule, "each tick") || is_block(rule, "each tick for");
    self->received_event = self->columns[0] = self->columns[1] = NULL;
    if (is_block(rule, "variable"))
        return true;
    start_line(self);
    place_enter(self, index);
    /* tw.hook would take the name for the callback's. */
    const char *event = is_block(rule, "on event") ? text_at(rule, 2) : "";
    if (is_one_of(" away back depart join leave restore start timer ", event, strlen(event)))
        return fail(self, "a rule cannot receive an event named %s, which has another use", event);
    start_line(self);
    return write_block(self, rule, "rule") && place_leave(self, 0);
}

bool rules_compile(compiled_rules *result, json_t *file, const char *default_name)
{
    *result = (compiled_rules){ .places = json_pack("[s]", ""), .references = json_array() };
    compiler self = { result, .place = result->failed_place, .lasting = json_object(),
                      .systems = json_object(), .fields = json_object() };
    json_t *rules = json_object_get(file, "rules");
    text_write(&self.out, "local tw = require \"tickwire\"");
    if (default_name)
        write_game(&self, file, default_name);
    bool compiled = !contains_block(rules, "variable", "") || write_lasting_variables(&self, rules);
    write_helpers(&self, rules);
    for (size_t i = 0; compiled && i < json_array_size(rules); i++)
        compiled = write_rule(&self, json_array_get(rules, i), i);
    text_write(&self.out, "\n");
    json_decref(self.lasting);
    json_decref(self.systems);
    json_decref(self.fields);
    result->lua = self.out.text.items;
    return compiled && (!self.out.out_of_memory || fail(&self, "out of memory"));
}

void compiled_rules_free(compiled_rules *self)
{
    free(self->lua);
    json_decref(self->places);
    json_decref(self->references);
}
