#include "tests/support/api.h"

#include "server/admin/routes.h"

#include <ctype.h>

const char *api_headers[3];
const char *api_text;
static json_t *last_answer;

static json_t *follow(json_t *value, const char *path, const char *separator)
{
    for (size_t length; *path; path += length + (path[length] != '\0')) {
        length = strcspn(path, separator);
        value = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
                                     : json_object_getn(value, path, length);
    }
    return value;
}

json_t *answer_at(const char *path)
{
    json_t *value = follow(last_answer, path, ".");
    cr_assert_not_null(value, "no %s in %.500s", path, api_text);
    return value;
}

static void requote(char *text)
{
    while ((text = strchr(text, '\'')))
        *text = '"';
}

void expect_answer(const char *path, const char *expected)
{
    char *text = strdup(expected);
    requote(text);
    json_t *expected_json = json_loads(text, JSON_DECODE_ANY, NULL);
    cr_assert(json_equal(answer_at(path), expected_json), "%s is not %s in %.900s", path, text,
              api_text);
    json_decref(expected_json);
    free(text);
}

json_t *api_description(void)
{
    static json_t *description;
    if (!description)
        description = json_loads(openapi_json, JSON_REJECT_DUPLICATES, NULL);
    cr_assert_not_null(description);
    return description;
}

json_t *api_resolve(json_t *object)
{
    const char *reference = json_string_value(json_object_get(object, "$ref"));
    return reference ? follow(api_description(), reference + strlen("#/"), "/") : object;
}

static bool is_of_type(const json_t *value, const json_t *type)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "object",   [JSON_ARRAY] = "array", [JSON_STRING] = "string",
        [JSON_INTEGER] = "integer", [JSON_REAL] = "number", [JSON_TRUE] = "boolean",
        [JSON_FALSE] = "boolean",   [JSON_NULL] = "null",
    };
    for (size_t i = 0; i < json_array_size(type); i++)
        if (is_of_type(value, json_array_get(type, i)))
            return true;
    return json_is_string(type) && strcmp(json_string_value(type), names[json_typeof(value)]) == 0;
}

/* Returns the key of the first value that does not match the schema, or NULL. */
static const char *find_mismatch(json_t *value, json_t *schema, const char *name)
{
    schema = api_resolve(schema);
    if (!is_of_type(value, json_object_get(schema, "type")))
        return name;
    json_t *properties = json_object_get(schema, "properties"), *each;
    json_t *others = json_object_get(schema, "additionalProperties");
    const char *key, *mismatch = NULL;
    size_t at;
    json_array_foreach (json_object_get(schema, "required"), at, each) {
        if (json_is_object(value) && !json_object_get(value, json_string_value(each)))
            return json_string_value(each);
    }
    json_array_foreach (value, at, each) {
        mismatch =
            mismatch ? mismatch : find_mismatch(each, json_object_get(schema, "items"), name);
    }
    json_object_foreach (value, key, each) {
        if (!mismatch && (properties || others))
            mismatch = find_mismatch(each, others ? others : json_object_get(properties, key), key);
    }
    return mismatch;
}

json_t *api_operation(const route *api_route)
{
    char method[8] = "";
    for (size_t i = 0; api_route->method[i]; i++)
        method[i] = (char)tolower(api_route->method[i]);
    json_t *paths = json_object_get(api_description(), "paths");
    return json_object_get(json_object_get(paths, api_route->path), method);
}

json_t *api_answer_schema(const route *api_route, long status)
{
    char code[24];
    snprintf(code, sizeof code, "%ld", status);
    json_t *responses = json_object_get(api_operation(api_route), "responses");
    json_t *response = json_object_get(responses, status < HTTP_BAD_REQUEST ? code : "default");
    return follow(api_resolve(response), "content.application/json.schema", ".");
}

static void check_against_description(const char *method, char *path, long status)
{
    api_call matched = { 0 };
    path[strcspn(path, "?")] = '\0';
    bool is_route = routes_match(&matched, method, path) && matched.route->path;
    api_free(&matched);
    const char *mismatch =
        is_route
            ? find_mismatch(last_answer, api_answer_schema(matched.route, status), "the answer")
            : NULL;
    cr_assert_null(mismatch, "%s is not as described in %.900s", mismatch, api_text);
}

json_t *api_of(process *daemon, long status, const char *request, ...)
{
    static char line[1 << 18];
    static remote_answer answer;
    va_list arguments;
    va_start(arguments, request);
    vsnprintf(line, sizeof line, request, arguments);
    va_end(arguments);
    requote(line);
    char *rest, *method = strtok_r(line, " ", &rest), *path = strtok_r(NULL, " ", &rest);

    error problem;
    array_free(&answer.text);
    remote_request http = { daemon->admin, method, path, *rest ? rest : NULL, api_headers };
    cr_assert(remote_send(&http, &answer, &problem), "%s: %s", problem.text, process_log(daemon));
    api_text = answer.text.items;
    cr_assert_eq(answer.status, status, "%s %s gave %ld: %.500s", method, path, answer.status,
                 api_text);
    json_decref(last_answer);
    last_answer = json_loads(api_text, 0, NULL);
    if (last_answer)
        check_against_description(method, path, status);
    return last_answer;
}
