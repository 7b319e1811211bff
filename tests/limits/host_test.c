/* The limits on what an operator and a backend give the daemon. */
#include "common/tickets/ticket.h"
#include "protocol/secure/key_exchange.h"
#include "server/hosting/host/host.h"
#include "tests/daemon/fixture.h"
#include "tests/limits/edge.h"
#include "tests/support/api.h"
#include "tests/support/stalled.h"

#include <poll.h>
#include <unistd.h>

TestSuite(host, .init = scratch_enter, .fini = scratch_remove);

static bool exits_with_success(process *program, error *refusal)
{
    int status = process_wait(program);
    error_set(refusal, "%s", process_log(program));
    return status == 0;
}

static const char *option;

static bool option_of(uint32_t number, error *refusal)
{
    char value[16];
    snprintf(value, sizeof value, "%u", number);
    START(&tickwired, "tickwired", "--check-config", "--game", "ledger", option, value);
    return exits_with_success(&tickwired, refusal);
}

static bool settings_of(uint32_t count, error *refusal)
{
    const char *arguments[300] = { "tickwired", "--check-config", "--game", "ledger" };
    for (uint32_t i = 0; i < count; i++)
        arguments[4 + i] = "--set=entries=1";
    process_start(&tickwired, arguments);
    return exits_with_success(&tickwired, refusal);
}

static bool config_of(uint32_t size, error *refusal)
{
    FILE *file = fopen("config", "w");
    cr_assert(file && fprintf(file, "name=%0*d", (int)size - 5, 0) > 0 && fclose(file) == 0);
    START(&tickwired, "tickwired", "--check-config", "--game", "ledger", "--config", "config");
    return exits_with_success(&tickwired, refusal);
}

static bool secret_of(uint32_t size, error *refusal)
{
    file_write("secret", text_of_length(size));
    START(&tickwired, "tickwired", "--check-config", "--game", "ledger", option, "secret");
    return exits_with_success(&tickwired, refusal);
}

static bool secret_short_of_64_by(uint32_t shortfall, error *refusal)
{
    return secret_of(64 - shortfall, refusal);
}

Test(host, each_options_limit_is_exact)
{
    static const struct {
        const char *option;
        uint32_t limit;
    } cases[] = { { "--workers", 256 },           { "--max-players", 60000 },
                  { "--max-sessions", 4096 },     { "--max-entities", 67108864 },
                  { "--max-saves", 100000000 },   { "--max-pending", 60000 },
                  { "--max-per-address", 60000 }, { "--client-timeout", 3600 },
                  { "--autosave", 86400 } };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_edge(option_of, cases[i].limit, option = cases[i].option);
    expect_edge(settings_of, 256, "at most 256 times");
    expect_edge(config_of, 1 << 20, "larger than 1 MiB");
}

Test(host, each_secrets_limits_are_exact)
{
    const char *const options[] = { "--ticket-secret-file", "--admin-token-file" };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        option = options[i];
        expect_edge(secret_of, 1024, "more than 1024 bytes");
        expect_edge(secret_short_of_64_by, 32, "at least 32");
    }
}

static bool script_of(uint32_t size, error *refusal)
{
    FILE *file = fopen("game.lua", "w");
    fprintf(file, "%*s", (int)size, "require('tickwire').game { name = 'g' }");
    fclose(file);
    START(&tickwired, "tickwired", "--check-config", "--game", "game.lua");
    return exits_with_success(&tickwired, refusal);
}

Test(host, the_script_size_limit_is_exact)
{
    expect_edge(script_of, 16 << 20, "larger than 16 MiB");
}

static bool player_id_of(uint32_t length, error *refusal)
{
    char ticket[TICKET_CAPACITY];
    return ticket_issue(&(ticket_request){ .player = text_of_length(length), .audience = "a" },
                        &(ticket_secret){ .size = 32 }, ticket, refusal);
}

static bool ticket_of(uint32_t shown, error *refusal)
{
    char ticket[7000], signature[44] = { 0 };
    memset(signature, 'A', sizeof signature - 1);
    snprintf(ticket, sizeof ticket, "x.%s.%s", text_of_length(shown - 2), signature);
    return credential_from_ticket(&(credential){ 0 }, ticket, refusal);
}

static bool joins(tw_client_options options, error *refusal)
{
    options.address = tickwired.address;
    tw_client *client = player_connect(&options);
    uint32_t state;
    AWAIT(state != TW_CONNECTING, state = tw_client_poll(client, clock_now_seconds()));
    error_set(refusal, "%s", tw_client_error(client));
    player_leave(client);
    return state == TW_CONNECTED;
}

static bool player_name_of(uint32_t length, error *refusal)
{
    return joins((tw_client_options){ .name = text_of_length(length) }, refusal);
}

static bool session_name_of(uint32_t length, error *refusal)
{
    return joins((tw_client_options){ .session = text_of_length(length) }, refusal);
}

Test(host, each_limit_on_a_login_is_exact)
{
    expect_edge(player_id_of, 127, "1 to 127 bytes");
    expect_edge(ticket_of, 6000, "6000");
    START_LEDGER("--state-dir", "state");
    expect_edge(player_name_of, 63, "63 bytes");
    expect_edge(session_name_of, 63, "63 bytes");
    tickwired_stop();
}

Test(host, each_limit_on_an_admin_request_is_exact)
{
    static const struct {
        const char *request;
        uint32_t limit;
    } cases[] = { { "GET " DEFAULT "/entities?limit=", 1000 },
                  { "GET " DEFAULT "/tables?limit=", 1000 },
                  { "GET " DEFAULT "/players?limit=", 65536 },
                  { "GET " DEFAULT "/map?limit=", 20000 },
                  { "GET " DEFAULT "/map?cells=", 256 } };
    START_LEDGER("--seed", "1");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        api(200, "%s%u", cases[i].request, cases[i].limit);
        api(400, "%s%u", cases[i].request, cases[i].limit + 1);
    }
    api(400, "POST " DEFAULT "/step {'ticks':1001}");
    api(200, "POST " DEFAULT "/pause {%*s}", 65536 - 2, "");
    api(413, "POST " DEFAULT "/pause {%*s}", 65537 - 2, "");
    tickwired_stop();
}

static void open_with_values(uint32_t count)
{
    char script[200];
    snprintf(script, sizeof script,
             "local tw = require 'tickwire' local game = tw.game { name = 'g' }\n"
             "tw.component('A', { a = { 'u8', count = %u } })\n"
             "function game.start() for _ = 1, 11 do tw.spawn { A = true } end end",
             count);
    file_write("game.lua", script);
    START_DAEMON(&tickwired, "--game", "game.lua");
    api(200, "GET " DEFAULT "/entities?values=true");
}

Test(host, an_entity_and_a_page_show_a_limited_number_of_values)
{
    open_with_values(20000);
    cr_expect_eq(json_array_size(answer_at("entities.0.components.A.a")), 20000);
    cr_expect_eq(json_array_size(answer_at("entities")), 10);
    tickwired_stop();
    open_with_values(20001);
    cr_expect(json_is_null(answer_at("entities.0.components.A")));
    cr_expect_eq(json_array_size(answer_at("entities")), 11);
    tickwired_stop();
}

static size_t targets_shown(uint32_t count)
{
    char script[300];
    snprintf(script, sizeof script,
             "local tw = require 'tickwire' local game = tw.game { name = 'g' }\n"
             "tw.relation('R') function game.start() local source = tw.spawn {}\n"
             "for _ = 1, %u do source:relate('R', tw.spawn {}) end end",
             count);
    file_write("game.lua", script);
    START_DAEMON(&tickwired, "--game", "game.lua");
    api(200, "GET " DEFAULT "/entities/4294967296");
    size_t shown = json_array_size(answer_at("pairs.R"));
    tickwired_stop();
    return shown;
}

Test(host, an_entity_shows_a_limited_number_of_targets)
{
    cr_expect_eq(targets_shown(100), 100);
    cr_expect_eq(targets_shown(101), 100);
}

/* The game has none of them, but only a request within the limit gets that error. */
static const char *refusal_of_settings(uint32_t count)
{
    char list[8192] = "";
    for (uint32_t i = 0; i < count; i++)
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s'%s':''", i ? "," : "",
                 name_for(i));
    api(400, "POST /v1/sessions {'name':'s%u','settings':{%s}}", count, list);
    return answer_text("error");
}

Test(host, a_new_session_takes_a_limited_number_of_settings)
{
    START_LEDGER("--seed", "1");
    const char *refusal = refusal_of_settings(256);
    assert_contains(refusal, "has no setting");
    refusal = refusal_of_settings(257);
    assert_contains(refusal, "up to 256");
    tickwired_stop();
}

static bool message_after(uint32_t waiting_bytes, error *refusal)
{
    session_host *stuck = host_create("stuck", &(manager_config){ 0 }, NULL, NULL);
    cr_assert(stuck && array_extend(&stuck->next_inbox.bytes, waiting_bytes));
    bool admitted = host_admit(stuck, &(admission){ 0 }, refusal);
    stuck->next_inbox.bytes.count = waiting_bytes;
    cr_expect_eq(host_deliver(stuck, &(message){ .kind = MESSAGE_RELIABLE }), admitted);
    host_free(stuck);
    return admitted;
}

Test(host, a_stuck_sessions_inbox_is_limited)
{
    expect_edge(message_after, 8 << 20, "too far behind");
}

static bool is_answered_within(int connection, int milliseconds)
{
    return poll(&(struct pollfd){ .fd = connection, .events = POLLIN }, 1, milliseconds) == 1;
}

Test(host, an_admin_connection_past_the_limit_waits_for_another_to_end)
{
    enum { MAX_COUNT = 256 };
    static const char request[] = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n";
    START_LEDGER("--seed", "1");
    int sockets[MAX_COUNT + 1];
    for (int i = 0; i <= MAX_COUNT; i++) {
        sockets[i] = stalled_request(tickwired.admin, request);
        cr_assert_eq(
            is_answered_within(sockets[i], i < MAX_COUNT ? AWAIT_LIMIT_SECONDS * 1000 : 200),
            i < MAX_COUNT, "%d", i);
    }
    close(sockets[0]);
    cr_assert(is_answered_within(sockets[MAX_COUNT], 5000));
    tickwired_stop();
}
