/* The admin port itself: access control, bad requests, and openapi.json. */
#include "server/admin/admin.h"
#include "server/admin/routes.h"
#include "tests/daemon/fixture.h"
#include "tests/support/api.h"
#include "tests/support/stalled.h"

#include <unistd.h>

#define TOKEN "0123456789abcdef0123456789abcdef"

TestSuite(access, .init = scratch_enter, .fini = scratch_remove);

/* The names of the operation's parameters or of its body's keys, separated by spaces. */
static const char *keys_of(json_t *operation)
{
    static char keys[256];
    FILE *list = fmemopen(memset(keys, 0, sizeof keys), sizeof keys, "w");
    json_t *each, *body = NULL;
    const char *key;
    size_t at;
    json_array_foreach (json_object_get(operation, "parameters"), at, each) {
        fprintf(list, " %s", json_string_value(json_object_get(each, "name")));
    }
    json_unpack(operation, "{s{s{s{s{so}}}}}", "requestBody", "content", "application/json",
                "schema", "properties", &body);
    json_object_foreach (body, key, each) {
        fprintf(list, " %s", key);
    }
    fclose(list);
    return keys + 1;
}

Test(access, the_description_has_the_routes_and_no_others)
{
    json_t *paths = json_object_get(api_description(), "paths"), *operations;
    size_t count = 0, described = 0;
    for (const route *each = routes; each->path; each++, count++) {
        json_t *operation = api_operation(each);
        cr_assert_not_null(operation, "%s %s is not described", each->method, each->path);
        cr_assert_str_eq(keys_of(operation), each->keys);
        cr_assert_eq(json_object_get(operation, "security") != NULL, each->is_public);
    }
    const char *path;
    json_object_foreach (paths, path, operations) {
        described +=
            json_object_size(operations) - (json_object_get(operations, "parameters") != NULL);
    }
    cr_assert_eq(described, count);
}

Test(access, without_a_token_a_foreign_host_or_origin_is_refused)
{
    static const struct {
        long status;
        const char *host, *origin;
    } cases[] = {
        { 200, "Host: localhost:1234", NULL },
        { 200, "Host: 127.0.0.1:9", "Origin: http://127.0.0.1:9" },
        { 403, "Host: example.test", NULL },
        { 403, "Host: 127.0.0.1.example.test", NULL },
        { 403, "Host: localhost:9", "Origin: http://example.test" },
        { 403, "Host: localhost:9", "Origin: http://localhost:10" },
        { 403, "Host: localhost:9", "Origin: null" },
    };
    START_LEDGER("--seed", "1");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        api_headers[0] = cases[i].host;
        api_headers[1] = cases[i].origin;
        api(cases[i].status, "POST " DEFAULT "/resume");
    }
    tickwired_stop();
}

Test(access, with_a_token_all_but_the_probes_and_the_page_need_it)
{
    file_write("token", TOKEN "\r\n");
    START_LEDGER("--admin-token-file", "token", "--log-level", "debug");
    api(200, "GET /healthz");
    api(200, "GET /");
    assert_contains(api_text, "<title>");
    api(401, "GET /metrics");
    api(401, "POST /v1/drain");
    api_headers[0] = "Authorization: Bearer 0123456789abcdef0123456789abcdeX";
    api(401, "GET /v1/sessions");
    api_headers[0] = "Authorization: bearer " TOKEN;
    api_headers[1] = "Host: game.example.test";
    api(200, "GET /v1/status");
    expect_answer("draining", "false");
    cr_assert_null(strstr(process_log(&tickwired), TOKEN));
    tickwired_stop();
}

Test(access, a_non_loopback_address_needs_a_token_and_a_busy_port_is_reported)
{
    static process second;
    file_write("token", TOKEN);
    START(&second, "tickwired", "--check-config", "--game", "ledger", "--admin", "0.0.0.0:0");
    process_expect_failure(&second, 1, "is not loopback, so it needs --admin-token-file");
    START(&second, "tickwired", "--check-config", "--game", "ledger", "--admin", "0.0.0.0:0",
          "--admin-token-file", "token");
    cr_assert_eq(process_wait(&second), 0);

    START_LEDGER("--seed", "1");
    START(&second, "tickwired", "--game", "ledger", "--listen", "127.0.0.1:0", "--admin",
          tickwired.admin);
    process_expect_failure(&second, 1, "cannot open the admin port");
    tickwired_stop();
}

Test(access, a_bad_request_gets_an_error_that_names_the_cause)
{
    static const struct {
        long status;
        const char *request, *cause;
    } cases[] = {
        { 404, "GET /v1/nothing", "there is no route" },
        { 404, "GET /../openapi.json", "there is no route" },
        { 404, "GET /v1/sessions/red", "no session named 'red'" },
        { 404, "GET /v1/sessions/%ff%0a", "no session named '?\?'" },
        { 405, "PUT /v1/sessions", "takes GET, POST" },
        { 400, "POST /v1/sessions {", "not JSON" },
        { 400, "POST /v1/sessions []", "must be a JSON object" },
        { 400, "POST /v1/sessions {'nmae':'red'}", "unknown argument 'nmae'" },
        { 400, "POST /v1/drain?timeout_s=5", "as a JSON body" },
        { 400, "POST /v1/drain {'timeout_s':-1}", "from 0 to 86400" },
        { 400, "GET " DEFAULT "/entities?limit=1.5", "a whole number from 1 to 1000" },
        { 400, "GET " DEFAULT "/entities?limit=1&limit=2", "given twice" },
        { 400, "GET " DEFAULT "/entities?with=Nothing", "no component 'Nothing'" },
        { 400, "GET " DEFAULT "/map?min_x=1", "a box needs" },
        { 400, "GET " DEFAULT "/map?axes=xz", "have no z" },
        { 409, "POST " DEFAULT "/save", "no --state-dir" },
    };
    START_LEDGER("--seed", "1");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        api(cases[i].status, "%s", cases[i].request);
        assert_contains(answer_text("error"), cases[i].cause);
    }
    api(413, "POST /v1/sessions {'name':'%*s'}", ADMIN_MAX_BODY, "");
    tickwired_stop();
}

Test(access, stalled_or_abandoned_requests_do_not_block_the_daemon)
{
    START_LEDGER("--seed", "1");
    tw_client *ann = ledger_join(NULL, "ann");
    stalled_request(tickwired.admin, "GET /v1/sessions HTTP/1.1\r\nHo");
    stalled_request(tickwired.admin,
                    "POST /v1/sessions HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{");
    close(stalled_request(tickwired.admin,
                          "GET " DEFAULT "/map HTTP/1.1\r\nHost: localhost\r\n\r\n"));
    expect_ticks(ann, 10);

    /* This request is still in progress at shutdown. */
    stalled_request(
        tickwired.admin,
        "POST " DEFAULT
        "/step HTTP/1.1\r\nHost: localhost\r\nContent-Length: 14\r\n\r\n{\"ticks\":1000}");
    AWAIT(json_is_true(answer_at("paused")), api(200, "GET " DEFAULT));
    tickwired_stop();
}
