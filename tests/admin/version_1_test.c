/* Every metric, route, argument and key in version_1.txt is still there. Keys are looked up
 * in openapi.json, which the other tests hold every answer against. */
#include "server/admin/routes.h"
#include "tests/admin/api.h"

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

static void expect_argument(const route *way, const char *key)
{
    call made = { .route = way, .arguments = json_pack("{sn}", key) };
    cr_expect(routes_check_keys(&made), "%s %s lost ?%s", way->method, way->path, key);
    call_free(&made);
}

static void expect_key(const route *way, const char *path, const char *type)
{
    json_t *schema = api_answer_schema(way, HTTP_OK);
    schema = schema ? schema : api_answer_schema(way, HTTP_CREATED);
    for (const char *key = path; *key; key += *key == '.') {
        json_t *items = json_object_get(api_resolve(schema), "items");
        json_t *keys = json_object_get(api_resolve(items ? items : schema), "properties");
        schema = json_object_getn(keys, key, strcspn(key, "."));
        key += strcspn(key, ".");
    }
    json_t *types = json_object_get(api_resolve(schema), "type");
    const char *now = json_string_value(json_is_array(types) ? json_array_get(types, 0) : types);
    cr_expect(now && strcmp(now, type) == 0, "%s %s lost the %s %s", way->method, way->path, type,
              path);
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

Test(version_1, all_that_it_offered_is_still_there)
{
    START_LEDGER("--seed", "1");
    api(200, "GET /metrics");

    FILE *promises = fopen(VERSION_1_LIST, "r");
    cr_assert_not_null(promises);
    char line[200], subject[sizeof line] = "", *rest;
    while (fgets(line, sizeof line, promises)) {
        if (*line == ' ')
            for (char *at = line, *word; (word = strtok_r(at, " \n", &rest)); at = NULL)
                expect_word(subject, word);
        else
            memcpy(subject, line, sizeof line);
        if (*line >= 'A' && *line <= 'Z')
            expect_route(line);
    }
    fclose(promises);
    cr_assert_str_not_empty(subject);
    ledger_stop();
}
