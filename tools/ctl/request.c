#include "tools/ctl/request.h"

#include "common/tickets/ticket.h"
#include "tools/ctl/print.h"
#include "tools/ctl/remote.h"

#include <string.h>

enum { FIRST_FAILURE_STATUS = 400, NOT_FOUND = 404 };

typedef struct target {
    char address[300];
    char authorization[TICKET_MAX_SECRET + 32]; /* a header, or empty */
    long status;                                /* of the last response */
} target;

static bool target_init(target *self, const common_options *common, error *problem)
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

/* Builds the path and the query, and removes the path's values from `values`. Free the result. */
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

static json_t *read_answer(const target *server, const remote_answer *answer, error *problem)
{
    json_t *object = json_loads(answer->text.items, 0, NULL);
    const char *refusal = json_string_value(json_object_get(object, "error"));
    if (json_is_object(object) && answer->status < FIRST_FAILURE_STATUS)
        return object;
    if (refusal)
        error_set(problem, "%s", refusal);
    else
        error_set(problem, "%.100s is not a daemon's admin port: it answered %ld", server->address,
                  answer->status);
    json_decref(object);
    return NULL;
}

static json_t *send_request(target *server, const char *method, const char *pattern, json_t *values,
                            error *problem)
{
    bool is_get = strcmp(method, "GET") == 0;
    char *path = build_path(pattern, values, is_get);
    char *body = is_get ? NULL : json_dumps(values, JSON_COMPACT);
    const char *headers[] = { *server->authorization ? server->authorization : NULL, NULL };
    remote_answer answer = { 0 };
    json_t *object = NULL;
    if (!path || (!is_get && !body))
        error_set(problem, "out of memory");
    else if (remote_send(&(remote_request){ server->address, method, path, body, headers }, &answer,
                         problem))
        object = read_answer(server, &answer, problem);
    server->status = answer.status;
    array_free(&answer.text);
    free(path);
    free(body);
    return object;
}

/* Sends the command to the named session, or to all. One failure does not stop the others. */
static json_t *send_to_sessions(target *server, const command *cmd, json_t *values, error *problem)
{
    json_t *named = json_object_get(values, "session"), *row;
    bool is_named = json_string_length(named);
    json_t *all = is_named ? json_pack("{s[{sO}]}", "sessions", "name", named)
                           : send_request(server, "GET", "/v1/sessions", NULL, problem);
    json_t *rows = json_object_get(all, "sessions");
    bool failed = !all;
    size_t at;
    json_array_foreach (rows, at, row) {
        json_t *name = json_object_get(row, "name");
        json_object_set(values, "session", name);
        error cause;
        json_t *answer = send_request(server, cmd->method, cmd->path, values, &cause);
        bool ended_meanwhile = server->status == NOT_FOUND && !is_named;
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

static void print_answer(const command *cmd, json_t *answer)
{
    if (cmd->done)
        puts(cmd->done);
    else if (!cmd->tables[0].key)
        print_record(answer);
    const char *warning = json_string_value(json_object_get(answer, "warning"));
    if (warning)
        puts(warning);
    for (int i = 0; i < COMMAND_MAX_TABLES && cmd->tables[i].key; i++) {
        if (i)
            printf("\n%s:\n", cmd->tables[i].key);
        print_table(json_object_get(answer, cmd->tables[i].key), cmd->tables[i].columns);
    }
    const json_t *next = json_object_get(answer, "next");
    if (json_is_integer(next))
        printf("There are more: add --cursor %lld\n", json_integer_value(next));
    else if (json_is_string(next))
        puts("There are more: add --cursor and the last of these");
}

bool request_run(const command *cmd, json_t *values, const common_options *common, error *problem)
{
    target server;
    if (!target_init(&server, common, problem))
        return false;
    json_t *answer = cmd->for_each_session
                         ? send_to_sessions(&server, cmd, values, problem)
                         : send_request(&server, cmd->method, cmd->path, values, problem);
    if (!answer)
        return false;
    if (common->json) {
        json_dumpf(answer, stdout, JSON_INDENT(2));
        putchar('\n');
    } else {
        print_answer(cmd, answer);
    }
    json_decref(answer);
    return true;
}

json_t *request_fetch(const char *path, json_t *values, const common_options *common,
                      error *problem)
{
    target server;
    return target_init(&server, common, problem)
               ? send_request(&server, "GET", path, values, problem)
               : NULL;
}
