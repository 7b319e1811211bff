#include "tools/ctl/request.h"

#include "common/tickets/secret.h"
#include "tools/ctl/print.h"
#include "tools/ctl/remote.h"

#include <string.h>

enum { FIRST_FAILURE_STATUS = 400, NOT_FOUND = 404 };

typedef struct target {
    char address[300];
    char authorization[TICKET_MAX_SECRET + 32]; /* a header, or empty */
    long status;                                /* of its last answer */
} target;

static bool aim(target *self, const common_options *common, error *problem)
{
    ticket_secret token;
    snprintf(self->address, sizeof self->address, "%s:%u", common->address.host,
             common->address.port);
    self->authorization[0] = '\0';
    if (!common->token_file)
        return true;
    if (!ticket_secret_read(&token, common->token_file, problem))
        return error_fail(problem, "bad --admin-token-file: %s", problem->text);
    snprintf(self->authorization, sizeof self->authorization, "Authorization: Bearer %.*s",
             (int)token.size, token.bytes);
    return true;
}

static void put_escaped(FILE *path, const json_t *value)
{
    json_t *escaped = remote_escape(json_string_value(value));
    fputs(escaped ? json_string_value(escaped) : "", path);
    json_decref(escaped);
}

/* Takes out of `values` what goes into the path or the query. The caller frees the result. */
static char *build_path(const char *pattern, json_t *values, bool with_query)
{
    char *text = NULL;
    size_t size;
    FILE *path = open_memstream(&text, &size);
    if (!path)
        return NULL;
    for (; *pattern; pattern++) {
        size_t length = strcspn(pattern + 1, "}");
        if (*pattern != '{') {
            fputc(*pattern, path);
            continue;
        }
        put_escaped(path, json_object_getn(values, pattern + 1, length));
        json_object_deln(values, pattern + 1, length);
        pattern += length + 1;
    }
    const char *key;
    json_t *value, *query = with_query ? values : NULL;
    char separator = '?';
    json_object_foreach (query, key, value) {
        fprintf(path, "%c%s=", separator, key);
        put_escaped(path, value);
        separator = '&';
    }
    fclose(path);
    return text;
}

static json_t *read_answer(const target *to, const remote_answer *answer, error *problem)
{
    json_t *object = json_loads(answer->text.items, 0, NULL);
    const char *refusal = json_string_value(json_object_get(object, "error"));
    if (json_is_object(object) && answer->status < FIRST_FAILURE_STATUS)
        return object;
    if (refusal)
        error_set(problem, "%s", refusal);
    else
        error_set(problem, "%.100s is not a daemon's admin port: it answered %ld", to->address,
                  answer->status);
    json_decref(object);
    return NULL;
}

static json_t *ask(target *to, const char *method, const char *pattern, json_t *values,
                   error *problem)
{
    bool is_get = strcmp(method, "GET") == 0;
    char *path = build_path(pattern, values, is_get);
    char *body = is_get ? NULL : json_dumps(values, JSON_COMPACT);
    const char *headers[] = { *to->authorization ? to->authorization : NULL, NULL };
    remote_answer answer = { 0 };
    json_t *object = NULL;
    if (!path || (!is_get && !body))
        error_set(problem, "out of memory");
    else if (remote_send(&(remote_request){ to->address, method, path, body, headers }, &answer,
                         problem))
        object = read_answer(to, &answer, problem);
    to->status = answer.status;
    array_free(&answer.text);
    free(path);
    free(body);
    return object;
}

/* Asks it of the session that is named, or else of each. One failure does not stop the rest. */
static json_t *ask_each(target *to, const command *chosen, json_t *values, error *problem)
{
    json_t *named = json_object_get(values, "session"), *row;
    bool is_named = json_string_length(named);
    json_t *all = is_named ? json_pack("{s[{sO}]}", "sessions", "name", named)
                           : ask(to, "GET", "/v1/sessions", NULL, problem);
    json_t *rows = json_object_get(all, "sessions");
    bool failed = !all;
    size_t at;
    json_array_foreach (rows, at, row) {
        json_t *name = json_object_get(row, "name");
        json_object_set(values, "session", name);
        error cause;
        json_t *answer = ask(to, chosen->method, chosen->path, values, &cause);
        bool ended_meanwhile = to->status == NOT_FOUND && !is_named;
        if (answer) {
            json_array_set_new(rows, at, answer);
        } else if (!ended_meanwhile) {
            failed = true;
            error_set(problem, "session %s: %s", json_string_value(name), cause.text);
        }
    }
    if (failed)
        json_decref(all);
    return failed ? NULL : all;
}

static void show(const command *chosen, json_t *answer)
{
    if (chosen->done)
        puts(chosen->done);
    else if (!chosen->lists[0].key)
        print_record(answer);
    for (int i = 0; i < COMMAND_MAX_LISTS && chosen->lists[i].key; i++) {
        if (i)
            printf("\n%s:\n", chosen->lists[i].key);
        print_table(json_object_get(answer, chosen->lists[i].key), chosen->lists[i].columns);
    }
    const json_t *next = json_object_get(answer, "next");
    if (json_is_integer(next))
        printf("There are more: add --cursor %lld\n", json_integer_value(next));
}

bool request_run(const command *chosen, json_t *values, const common_options *common,
                 error *problem)
{
    target to;
    if (!aim(&to, common, problem))
        return false;
    json_t *answer = chosen->for_each_session
                         ? ask_each(&to, chosen, values, problem)
                         : ask(&to, chosen->method, chosen->path, values, problem);
    if (!answer)
        return false;
    if (common->json) {
        json_dumpf(answer, stdout, JSON_INDENT(2));
        putchar('\n');
    } else {
        show(chosen, answer);
    }
    json_decref(answer);
    return true;
}
