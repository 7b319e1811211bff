#include "server/rules/compiler.h"
#include "server/rules/rules_file.h"

#include <criterion/criterion.h>
#include <stdio.h>

/* Single quotes stand for double ones. */
static json_t *read_file(const char *text, error *problem)
{
    char *copy = strdup(text);
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    json_t *file = rules_file_read(copy, strlen(copy), problem);
    free(copy);
    return file;
}

static compiled_rules compile(const char *rules)
{
    char text[2048];
    error problem;
    snprintf(text, sizeof text, "{ 'rules': [%s] }", rules);
    json_t *file = read_file(text, &problem);
    cr_assert(file, "%s: %s", problem.text, text);
    compiled_rules result;
    rules_compile(&result, file, NULL);
    json_decref(file);
    return result;
}

#define ACTIONS(actions) "['on join', 'p', [" actions "]]"

Test(rules, a_mistake_names_its_block_and_its_cause)
{
    static const char *const cases[][3] = {
        { "3", "/0", "a block is a list" },
        { "['lua', 'os.exit()']", "/0", "none is named 'lua'" },
        { "['log', 1]", "/0", "does not fit here" },
        { "['on start']", "/0", "takes 1 arguments" },
        { "['on start', 5]", "/0", "must be a list" },
        { "['on join', 'a) os.exit(', []]", "/0", "cannot name a variable" },
        { "['on join', 'tw', []]", "/0", "has another use" },
        { "['on join', 'end', []]", "/0", "cannot name a variable" },
        { "['on join', 'a\\u0000', []]", "/0", "must be a text" },
        { "['component', 'A B', 'nobody', []]", "/0", "is no name" },
        { "['component', 'A', 'all', []]", "/0", "is no audience" },
        { "['variable', 'a', 'text'], ['variable', 'a', 'text']", "/1", "declared twice" },
        { "['event', 'E', [['field', 'x', 'text'], ['field', 'x', 'number']]]", "/0/2/1", "twice" },
        { ACTIONS("['give', 'p', [['with value', 'A.x', 1], ['with value', 'A.x', 2]]]"),
          "/0/2/0/2/1", "twice" },
        { "['on event', 'p', 'start', []]", "/0", "has another use" },
        { "['on event', 'p', 'depart', []]", "/0", "has another use" },
        { ACTIONS("['log', ['var', 'os']]"), "/0/2/0/1", "'os' has no value here" },
        { ACTIONS("['despawn', 'os']"), "/0/2/0", "'os' has no value here" },
        { ACTIONS("['let', 'a', ['var', 'a']]"), "/0/2/0/2", "has no value here" },
        { ACTIONS("['if', true, [['let', 'a', 1]]], ['log', ['var', 'a']]"), "/0/2/1/1",
          "no value" },
        { ACTIONS("['let', 'p', 1]"), "/0/2/0", "cannot be set" },
        { ACTIONS("['if', null, []]"), "/0/2/0", "is empty" },
        { ACTIONS("['if', 1, []]"), "/0/2/0", "of the kind 'flag'" },
        { ACTIONS("['log', {}]"), "/0/2/0", "of the kind" },
        { ACTIONS("['log', ['math', 1, '+ f() +', 1]]"), "/0/2/0/1", "is no operator" },
        { ACTIONS("['log', ['dt']]"), "/0/2/0/1", "each tick" },
        { ACTIONS("['add', '', 'p']"), "/0/2/0", "choose a component" },
        { ACTIONS("['set', 'A', 'p', 1]"), "/0/2/0", "the name of a field" },
        { ACTIONS("['set', 'A.x()', 'p', 1]"), "/0/2/0", "the name of a field" },
        { ACTIONS("['give', 'p', [['with value', 'A.b.c', 1]]]"), "/0/2/0/2/0", "inside a struct" },
        { ACTIONS("['log', ['received', 'Say.text']]"), "/0/2/0/1", "receives that event" },
        { ACTIONS("['send all', 'A', [['saying', 'B.x', 1]]]"), "/0/2/0/2/0", "no field of A" },
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        compiled_rules result = compile(cases[i][0]);
        cr_expect(strstr(result.problem.text, cases[i][2]), "%s: %s", cases[i][0],
                  result.problem.text);
        cr_expect_str_eq(result.failed_place, cases[i][1], "%s: %s", cases[i][0],
                         result.failed_place);
        compiled_rules_free(&result);
    }
}

Test(rules, a_system_is_written_as_a_person_would)
{
    compiled_rules result =
        compile("['each tick for', 'fall', 'it', 'Position', 'Heavy', 'Held', ["
                "  ['change', 'Position.y', 'it', ['math', -9, '*', ['dt']]]]]");
    cr_assert_str_eq(result.lua,
                     "local tw = require \"tickwire\"\n\n"
                     "tw.system(\"fall_rule\", { \"Position\", with = \"Heavy\", without = "
                     "\"Held\" }, function(it, Position, dt)\n"
                     "    Position.y = Position.y + -9 * dt\n"
                     "end)\n");
    json_t *expected = json_pack("[sssss]", "", "", "/0", "/0/6/0", "/0");
    cr_assert(json_equal(result.places, expected));
    json_decref(expected);
    compiled_rules_free(&result);
}

Test(rules, a_file_that_cannot_be_read_says_why)
{
    static char deep[200] = "{'rules':", large[RULES_MAX_BYTES + 2];
    memset(deep + strlen(deep), '[', 70);
    memset(deep + strlen(deep), ']', 70);
    deep[strlen(deep)] = '}';
    memset(large, ' ', sizeof large - 1);
    const char *const cases[][2] = {
        { "", "not JSON" },
        { "[]", "it takes" },
        { "{'Rules': []}", "Rules" },
        { "{'rules': 1}", "a list" },
        { "{'format': 2, 'new': 1}", "its format is 2" },
        { deep, "more than 64 deep" },
        { large, "larger than 1048576" },
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        error problem;
        cr_assert_null(read_file(cases[i][0], &problem));
        cr_expect(strstr(problem.text, cases[i][1]), "%s", problem.text);
    }
}
