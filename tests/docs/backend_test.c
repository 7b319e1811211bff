/* Runs the C of docs/backend.md in tickwire-test, which makes no real call. */
#include MANUAL_SOURCE /* NOLINT(bugprone-suspicious-include): its functions are static */

#include <tickwire/test.h>

static const tw_http_request *await_call(const char *method, const char *url)
{
    const tw_http_request *call;
    TW_AWAIT((call = tw_test_next_call()));
    TW_CHECK(strcmp(call->method, method) == 0 && strcmp(call->url, url) == 0);
    return call;
}

static const char *header(const tw_http_request *call, const char *name)
{
    for (const char *const *each = call->headers; each && *each; each += 2)
        if (strcmp(*each, name) == 0)
            return each[1];
    return "";
}

static tw_client *log_in(const char *version)
{
    return tw_client_connect(&(tw_client_options){
        .ticket = tw_test_ticket("ann", NULL, NULL), .client_version = version, .token = "proof" });
}

static tw_client *log_in_with_status(uint32_t status)
{
    tw_client *client = log_in("1.4");
    const tw_http_request *call = await_call("GET", "https://example.com/players/ann/login");
    TW_CHECK(strcmp(header(call, "Platform-Token"), "proof") == 0);
    tw_test_answer(call, status, NULL);
    return client;
}

static void expect_refused(const tw_client *client, const char *reason)
{
    TW_AWAIT(strstr(tw_client_error(client), reason));
}

TW_TEST(admission_waits_for_the_backend, .tickets = 1)
{
    expect_refused(log_in("1.3"), "please update the game");
    expect_refused(log_in_with_status(403), "you are banned");
    expect_refused(log_in_with_status(0), "please try again later");
}

TW_TEST(a_purchase_of_unknown_outcome_is_repeated_with_its_key, .tickets = 1)
{
    tw_client *ann = log_in_with_status(200);
    TW_AWAIT(tw_client_get_status(ann)->player);
    buy(tw_test_world(NULL), (Purchase){ tw_client_get_status(ann)->player, "a sword" }, NULL);

    const char *url = "https://example.com/players/ann/buy/a%20sword";
    const tw_http_request *first = await_call("POST", url);
    tw_test_answer(first, 502, NULL);
    const tw_http_request *second = await_call("POST", url);
    TW_CHECK(*first->idempotency_key &&
             strcmp(first->idempotency_key, second->idempotency_key) == 0);
    tw_test_answer(second, 200, "bought");
    tw_test_step(10);
    TW_CHECK(!tw_test_next_call());
}

TW_TEST(only_a_valid_receipt_is_forwarded)
{
    tw_world *world = tw_test_world(NULL);
    forward_receipt(world, &(tw_reply){ .body = "{\"price\": -1}" });
    forward_receipt(world, &(tw_reply){ .body = "{\"price\": 7, \"item\": \"rope\", \"tax\": 1}" });
    const tw_http_request *call = await_call("POST", "https://example.com/sales");
    TW_CHECK(strcmp(call->body, "{\"price\":7,\"item\":\"rope\"}") == 0);
}
