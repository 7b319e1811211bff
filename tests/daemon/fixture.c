#include "tests/daemon/fixture.h"

tw_client *ledger_connect(const char *session, const char *name)
{
    static const tw_component *const components[] = { &Purse_component, NULL };
    return player_connect(&(tw_client_options){ .address = tickwired.address,
                                                .session = session,
                                                .name = name,
                                                .guest_key = name,
                                                .components = components });
}

tw_client *ledger_join(const char *session, const char *name)
{
    tw_client *client = ledger_connect(session, name);
    expect_ticks(client, 1);
    AWAIT(purse_of(client).coins, players_poll());
    return client;
}

tw_client *ledger_join_and_time_out(const char *name)
{
    tw_client *client =
        tw_client_connect(&(tw_client_options){ .address = tickwired.address, .name = name });
    expect_ticks(client, 1);
    char log_line[100];
    snprintf(log_line, sizeof log_line, "%s is away", name);
    tickwired_await_log(log_line);
    return client;
}

Purse purse_of(tw_client *client)
{
    const Purse *purse = tw_client_get(client, entity_of(client), Purse);
    return purse ? *purse : (Purse){ 0 };
}
