/* For tickwire-test. */
#include "mine.h"

#include <string.h>
#include <tickwire/test.h>

static bool is_told(tw_client *client, const char *text, uint32_t number)
{
    for (const Note *note; (note = tw_test_next_event(client, Note));)
        if (strcmp(note->text, text) == 0 && note->number == number)
            return true;
    return false;
}

static uint32_t await_cause(tw_client *client)
{
    TW_AWAIT(tw_client_get_status(client)->cause);
    return tw_client_get_status(client)->cause;
}

static int64_t score_of(const char *collection, const char *key)
{
    return tw_test_store(.collection = collection, .key = key)->rows[0]->score;
}

static void play(tw_client *client, void *context)
{
    miner_play(context, client);
}

TW_TEST(a_miner_works_a_shift)
{
    miner ada = { 0 };
    tw_client *client = tw_client_connect(
        &(tw_client_options){ .name = "ada",
                              .components = TW_COMPONENTS(MINE_COMPONENTS, &Note_component),
                              .verify = true,
                              .latency_ms = 40 });
    tw_client_set_mode(client, TW_INTERPOLATE | TW_PREDICT);
    tw_test_set_frame(client, play, &ada);
    await_cause(client);
    if (miner_complain(&ada, client))
        tw_test_fail(__FILE__, __LINE__, miner_complain(&ada, client));
    TW_AWAIT(score_of("departures", "ada") == TW_DEPART_KICKED);
}

TW_TEST(a_sale_is_priced_by_the_backend_and_banked_once)
{
    tw_test_store(.action = TW_STORE_SET_SCORE, .collection = "gold", .key = "bob", .score = 99);
    tw_client *ada = tw_test_join(.name = "ada");
    for (int sale = 0; sale < 3; sale++) {
        tw_client_send(ada, Note, "sell", 5);
        const tw_http_request *call;
        TW_AWAIT((call = tw_test_next_call()));
        TW_CHECK(strcmp(call->url, "https://example.com/price/iron%20ore") == 0);
        TW_CHECK(strcmp(call->body, "{\"text\":\"sell\",\"number\":5}") == 0);
        TW_CHECK(strcmp(call->method, "POST") == 0 && strcmp(call->headers[0], "Mine") == 0);
        TW_CHECK(strcmp(call->idempotency_key, "once") == 0);
        tw_test_answer(call, sale == 2 ? 404 : 200, "{\"number\": 12}");
        TW_AWAIT(sale == 0   ? is_told(ada, "ranked", 2)
                 : sale == 1 ? is_told(ada, "conflict", 0)
                             : is_told(ada, "failed", 404));
    }
    TW_CHECK(score_of("gold", "ada") == 12);
}

TW_TEST(a_character_goes_with_a_transfer_and_outlasts_the_server)
{
    tw_client *ada = tw_test_join(.name = "ada", .guest_key = "ada");
    tw_client *bob = tw_test_join(.name = "bob");
    tw_client_send(ada, Order, .count = 1, .ores = { 9 });
    tw_client_send(ada, Note, .text = "descend");
    TW_AWAIT(is_told(bob, "arrived", 2) && tw_test_world("deep"));
    TW_AWAIT(tw_client_get_status(ada)->transfers == 1);
    TW_CHECK(strcmp(tw_client_get_status(ada)->session, "deep") == 0);
    tw_test_step(20);
    tw_client_send(bob, Note, .text = "list");
    TW_AWAIT(is_told(bob, "deep", 1));

    tw_test_save();
    tw_test_crash();
    tw_test_restart();
    TW_CHECK(score_of("log", "shutdowns") >= 1);
    ada = tw_test_join(.name = "ada", .guest_key = "ada");
    TW_CHECK(tw_client_get(ada, tw_client_get_status(ada)->player, Bag)->ores[0] == 9);
}

TW_TEST(clients_create_and_list_only_what_the_game_allows, .settings = TW_SETTINGS("level=2"))
{
    tw_client *host = tw_test_join(.find = "{\"create\": {\"level\": 3}}");
    tw_test_step(20);
    tw_client *visitor = tw_client_connect(&(tw_client_options){ .find = "{\"list\": {}}" });
    TW_CHECK(await_cause(visitor) == TW_CAUSE_LISTED);
    TW_CHECK(strstr(tw_client_get_status(visitor)->found, tw_client_get_status(host)->session));
    TW_CHECK(await_cause(tw_client_connect(&(tw_client_options){ .session = "typo" })) ==
             TW_CAUSE_NOT_FOUND);
    TW_CHECK(await_cause(tw_client_connect(&(tw_client_options){ .find = "{\"match\": {}}" })) ==
             TW_CAUSE_REFUSED);
}

TW_TEST(admission_checks_the_version_and_asks_the_store)
{
    tw_test_store(.action = TW_STORE_PUT, .collection = "bans", .key = "eve", .value = "true");
    tw_test_join(.name = "ada", .token = "proof");
    tw_client *eve = tw_client_connect(&(tw_client_options){ .name = "eve", .token = "proof" });
    tw_client *old = tw_client_connect(&(tw_client_options){ .client_version = "old" });
    TW_CHECK(await_cause(eve) == TW_CAUSE_REFUSED && await_cause(old) == TW_CAUSE_REFUSED);
    TW_CHECK(strcmp(tw_client_error(eve), "you are banned") == 0);
}

TW_TEST(a_resume_is_told_from_a_login, .tickets = true)
{
    tw_client *ada = tw_test_join(.ticket = tw_test_ticket("ada", NULL, NULL));
    tw_test_set_link(ada, .offline = true);
    tw_test_step(200);
    tw_test_set_link(ada, .latency_ms = 50, .loss_percent = 5);
    TW_AWAIT(is_told(ada, "back", 1));
    ada = tw_test_join(.ticket = tw_test_ticket("ada", NULL, NULL));
    TW_AWAIT(is_told(ada, "back", 0));

    tw_test_send_message(NULL, News, "hello", 3);
    TW_AWAIT(is_told(ada, "hello", 3));
}
