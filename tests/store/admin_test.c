/* The store through the admin API and tickwire-ctl. */
#include "tests/support/api.h"

static process tool;

#define START_CTL(...) START(&tool, "tickwire-ctl", "--admin", tickwired.admin, __VA_ARGS__)
#define CTL(...) (START_CTL(__VA_ARGS__), process_expect_success(&tool))

static void start(void)
{
    scratch_enter();
    START_DAEMON(&tickwired, "--game", "keeper");
}

TestSuite(admin, .init = start, .fini = scratch_remove);

Test(admin, ctl_puts_shows_and_deletes)
{
    const char *key = "a/b?c&d=é";
    CTL("put", "heroes", key, "{\"id\": 9007199254740993}");
    assert_contains(CTL("get", "heroes", key), "{\"id\": 9007199254740993}\n");
    START_CTL("put", "heroes", key, "1", "--if-version", "1");
    process_expect_failure(&tool, 1, "exists already");
    CTL("put", "wins", "ann", "--score", "-3");
    CTL("put", "wins", "bob", "\"Bob\"", "--score", "0");
    cr_assert_str_eq(CTL("top", "wins"), "RANK  SCORE  KEY  VALUE\n"
                                         "1     0      bob  \"Bob\"\n"
                                         "2     -3     ann  null\n");
    cr_assert_str_eq(CTL("store"), "NAME    SCORES\nheroes  0\nwins    2\n");
    assert_contains(CTL("values", "wins", "--limit", "1"), "There are more");
    CTL("delete", "heroes", key);
    START_CTL("get", "heroes", key);
    process_expect_failure(&tool, 1, "has no key 'a/b?c&d=é'");
    tickwired_stop();
}

Test(admin, each_list_has_pages)
{
    for (int i = 0; i < 3; i++) {
        api(200, "PUT /v1/store/value {'collection':'a','key':'k%d','score':%d}", i, i);
        api(200, "PUT /v1/store/value {'collection':'b%d','key':'k','value':'1'}", i);
    }
    api(200, "GET /v1/store?limit=1&cursor=a");
    expect_answer("next", "'b0'");
    api(200, "GET /v1/store/values?collection=a&limit=2");
    expect_answer("next", "'k1'");
    api(200, "GET /v1/store/values?collection=a&limit=1&cursor=k1");
    expect_answer("rows", "[{'key':'k2','value':'null','version':6,'score':2,'rank':null}]");
    expect_answer("next", "null");
    api(200, "GET /v1/store/ranks?collection=a&limit=1&cursor=2");
    expect_answer("rows.0.key", "'k1'");
    expect_answer("next", "3");

    static char digits[60000];
    memset(digits, '0', sizeof digits - 1);
    for (int i = 10; i < 30; i++) {
        char key[12], value[sizeof digits + 2];
        snprintf(key, sizeof key, "%d", i);
        snprintf(value, sizeof value, "0.%s", digits);
        CTL("put", "large", key, value, "--json");
    }
    api(200, "GET /v1/store/values?collection=large");
    expect_answer("next", "'27'");
    tickwired_stop();
}

Test(admin, a_mistake_is_refused_with_its_cause)
{
    static const struct {
        long status;
        const char *request, *cause;
    } cases[] = {
        { 400, "GET /v1/store/values", "'collection' must be 1 to 255 bytes" },
        { 400, "GET /v1/store/value?collection=c&key=", "'key' must be" },
        { 400, "GET /v1/store/ranks?collection=c&cursor=0", "'cursor' must be" },
        { 400, "GET /v1/store?limit=501", "'limit' must be" },
        { 400, "PUT /v1/store/value {'collection':'c','key':'k'}", "give a 'value'" },
        { 400, "PUT /v1/store/value {'collection':'c','key':'k','value':'gold'}", "not JSON" },
        { 400, "PUT /v1/store/value {'collection':'c','key':'k','value':{}}", "be a string" },
        { 400, "PUT /v1/store/value {'collection':'c','key':'k','score':0.5}", "whole number" },
        { 409, "DELETE /v1/store/value {'collection':'c','key':'k','if_version':2}", "not exist" },
        { 404, "GET /v1/store/value?collection=c&key=k", "no key 'k'" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        api(cases[i].status, "%s", cases[i].request);
        assert_contains(answer_text("error"), cases[i].cause);
    }
    tickwired_stop();
}
