/* Every metric, route, argument and key in version_1.txt is still there. Keys are looked up
 * in openapi.json, against which the other tests check every answer. */
#include "server/admin/routes.h"
#include "tests/daemon/fixture.h"
#include "tests/support/api.h"

static void expect_metric(const char *name, const char *type)
{
    char line[100];
    snprintf(line, sizeof line, "# TYPE %s %s\n", name, type);
    cr_expect_not_null(strstr(api_text, line), "the %s %s is gone", type, name);
}

static const route *expect_route(const char *line)
{
    for (const route *each = routes; each->path; each++) {
        char name[100];
        snprintf(name, sizeof name, "%s %s\n", each->method, each->path);
        if (strcmp(name, line) == 0)
            return each;
    }
    cr_assert_fail("this is gone: %s", line);
    return NULL;
}

static void expect_argument(const route *api_route, const char *key)
{
    api_call probe = { .route = api_route, .arguments = json_pack("{sn}", key) };
    cr_expect(routes_check_keys(&probe), "%s %s lost ?%s", api_route->method, api_route->path, key);
    api_free(&probe);
}

static void expect_key(const route *api_route, const char *path, const char *type)
{
    json_t *schema = api_answer_schema(api_route, HTTP_OK);
    schema = schema ? schema : api_answer_schema(api_route, HTTP_CREATED);
    for (const char *key = path; *key; key += *key == '.') {
        json_t *items = json_object_get(api_resolve(schema), "items");
        json_t *keys = json_object_get(api_resolve(items ? items : schema), "properties");
        schema = json_object_getn(keys, key, strcspn(key, "."));
        key += strcspn(key, ".");
    }
    json_t *types = json_object_get(api_resolve(schema), "type");
    const char *current_type =
        json_string_value(json_is_array(types) ? json_array_get(types, 0) : types);
    cr_expect(current_type && strcmp(current_type, type) == 0, "%s %s lost the %s %s",
              api_route->method, api_route->path, type, path);
}

static void expect_word(const char *subject, char *word)
{
    char *type;
    strtok_r(word, ":", &type);
    if (strcmp(subject, "metrics\n") == 0)
        expect_metric(word, type);
    else if (*word == '?')
        expect_argument(expect_route(subject), word + 1);
    else
        expect_key(expect_route(subject), word, type);
}

Test(version_1, every_metric_route_argument_and_key_still_exists)
{
    START_LEDGER("--seed", "1");
    api(200, "GET /metrics");

    FILE *list = fopen(VERSION_1_LIST, "r");
    cr_assert_not_null(list);
    char line[200], subject[sizeof line] = "", *rest;
    while (fgets(line, sizeof line, list)) {
        if (*line == ' ')
            for (char *at = line, *word; (word = strtok_r(at, " \n", &rest)); at = NULL)
                expect_word(subject, word);
        else
            memcpy(subject, line, sizeof line);
        if (*line >= 'A' && *line <= 'Z')
            expect_route(line);
    }
    fclose(list);
    cr_assert_str_not_empty(subject);
    tickwired_stop();
}
