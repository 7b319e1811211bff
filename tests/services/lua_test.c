/* The Lua game of docs/backend.md, against a backend. */
#include "tests/services/backend.h"
#include "tests/support/interpreter.h"

TestSuite(lua, .init = backend_open, .fini = backend_close);

static uint64_t gold_of(tw_client *client)
{
    const tw_component *purse = tw_client_component_named(client, "Purse");
    const void *data = purse ? tw_client_get_component(client, entity_of(client), purse) : NULL;
    tw_value gold;
    return data && tw_field_get(purse, data, "gold", &gold) ? gold.as.natural : 0;
}

Test(lua, the_manuals_shop_admits_sells_and_retries)
{
    interpreter_extract_manual("backend.md");
    START_DAEMON(&tickwired, "--game", "shop.lua", "--set", backend_setting("backend=", ""));

    tw_client *bob = player_connect(&(tw_client_options){ .address = tickwired.address });
    backend_answer(backend_accept(), 403, "");
    expect_closed(bob, "you are banned");
    tickwired_await_log("a call failed: the backend answered with the status 403");

    tw_client *ann = player_connect(&(tw_client_options){ tickwired.address, .token = "proof" });
    backend_answer(backend_accept(), 200, "{\"gold\":50}");
    assert_contains(backend_request, "GET /players/guest%3A");
    assert_contains(backend_request, "Platform-Token: proof\r\n");
    AWAIT(gold_of(ann) == 50, players_poll());

    char item[TW_MAX_NAME + 1] = "a \"sword\"", first[sizeof backend_request];
    cr_assert(tw_client_send_event(ann, tw_client_event_named(ann, "Buy"), item));
    backend_answer(backend_accept(), 502, "");
    assert_contains(backend_request, "\r\n\r\n{\"item\":\"a \\\"sword\\\"\",\"player\":\"guest:");
    memcpy(first, backend_request, sizeof first);
    api(200, "POST /v1/reload");
    backend_answer(backend_accept(), 200, "{\"gold\":20}");
    cr_assert_str_eq(backend_request, first);
    AWAIT(gold_of(ann) == 20, players_poll());
    tickwired_stop();
}
