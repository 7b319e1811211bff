/* Requests, filters and codes. The JSON here has ' for ". */
#include "common/base/array.h"
#include "server/directory/code.h"
#include "server/directory/filter.h"
#include "server/directory/find_request.h"

#include <criterion/criterion.h>
#include <string.h>

static const char *json_of(const char *text)
{
    static char json[2048];
    for (size_t i = 0; i <= strlen(text); i++)
        json[i] = (char)(text[i] == '\'' ? '"' : text[i]);
    return json;
}

Test(request, each_mistake_is_named)
{
    static const char *const cases[][2] = {
        { "", "not JSON" },
        { "[]", "one of the keys" },
        { "{'code':'K7QM2X','create':{}}", "'code' has no option 'create'" },
        { "{'match':{},'player\\n':2}", "'match' has no option 'player?'" },
        { "{'code':234567}", "'code' must be a text" },
        { "{'code':'K7QM2O'}", "has no 0, O" },
        { "{'code':'K7QM2X\\u0000'}", "a code is 6" },
        { "{'list':[]}", "a filter must be an object" },
        { "{'list':{'level':{'least':1}}}", "the filter's 'level'" },
        { "{'list':{'level':[[1]]}}", "the filter's 'level'" },
        { "{'list':{},'limit':201}", "from 1 to 200" },
        { "{'create':{'title=x':'y'}}", "not the name of a setting" },
        { "{'create':{'map':['cave']}}", "the setting 'map'" },
        { "{'match':{},'players':2.5}", "whole number" },
        { "{'match':{},'players':257}", "from 1 to 256" },
        { "{'match':{},'party_size':3}", "'party_size' must be a number from 1 to 2" },
        { "{'match':{},'skill':'high'}", "'skill' must be a number" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        find_request wanted;
        error problem;
        cr_assert(!find_request_read(&wanted, json_of(cases[i][0]), &problem), "%s", cases[i][0]);
        cr_assert(strstr(problem.text, cases[i][1]), "%s: %s", cases[i][0], problem.text);
    }
}

Test(request, settings_are_equal_however_they_are_written)
{
    find_request wanted;
    cr_assert(find_request_read(
        &wanted, json_of("{'match':{'z':3.0,'a':true,'m':'x=y'},'skill':null}"), &(error){ 0 }));
    cr_assert_str_eq(wanted.settings[0], "a=true");
    cr_assert_str_eq(wanted.settings[1], "m=x=y");
    cr_assert_str_eq(wanted.settings[2], "z=3");

    error refusal;
    cr_assert(
        find_request_check_settings(&wanted, (const char *[]){ "z=3", "m", "a", 0 }, &refusal));
    cr_assert(
        !find_request_check_settings(&wanted, (const char *[]){ "z", "m=x", "a", 0 }, &refusal));
    cr_assert_str_eq(refusal.text, "the game does not let clients set m=x=y");
    find_request_free(&wanted);
}

static bool accepts(const char *text)
{
    json_t *label = json_loads(json_of("{'map':'cave','level':3,'open':true,'tags':[1]}"), 0, NULL);
    json_t *filter = json_loads(json_of(text), 0, NULL);
    cr_assert(filter_check(filter, &(error){ 0 }));
    bool accepted = filter_accepts(filter, label);
    json_decref(filter);
    json_decref(label);
    return accepted;
}

Test(filter, every_condition_must_hold)
{
    cr_assert(accepts("{}") && accepts("{'map':['den','cave'],'level':3.0,'open':true}"));
    cr_assert(accepts("{'level':{'min':3,'max':3}}") && accepts("{'level':{'max':3.5}}"));
    cr_assert(!accepts("{'map':'cave','open':false}") && !accepts("{'level':'3'}"));
    cr_assert(!accepts("{'level':{'min':4}}") && !accepts("{'map':{'min':0}}"));
    cr_assert(!accepts("{'mode':'duel'}") && !accepts("{'map':[]}") && !accepts("{'tags':[1]}"));
}

Test(code, it_is_read_as_players_type_it)
{
    char code[CODE_LENGTH + 1];
    cr_assert(code_read(" k7q-m2X\r\n", code));
    cr_assert_str_eq(code, "K7QM2X");
    cr_assert(!code_read("K7QM2", code) && !code_read("K7QM2XX", code));
    code_make(887503680, code);
    cr_assert_str_eq(code, "ZZZZZZ");
}
