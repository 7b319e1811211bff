#include "tests/daemon/fixture.h"

#include <sys/wait.h>

process ledger_daemon;

void ledger_stop(void)
{
    players_leave();
    process_stop(&ledger_daemon);
}

const char *ledger_await(const char *part)
{
    return process_await_log(&ledger_daemon, part);
}

int ledger_await_exit(void)
{
    siginfo_t ended = { 0 };
    AWAIT(ended.si_pid, (players_poll(), waitid(P_PID, (id_t)ledger_daemon.pid, &ended,
                                                WEXITED | WNOHANG | WNOWAIT)));
    players_leave();
    return process_wait(&ledger_daemon);
}

tw_client *ledger_connect(const char *session, const char *name)
{
    static const tw_component *const components[] = { &Purse_component, NULL };
    return player_connect(&(tw_client_options){ .address = ledger_daemon.address,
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
        tw_client_connect(&(tw_client_options){ .address = ledger_daemon.address, .name = name });
    expect_ticks(client, 1);
    char log_line[100];
    snprintf(log_line, sizeof log_line, "%s is away", name);
    ledger_await(log_line);
    return client;
}

tw_entity entity_of(const tw_client *client)
{
    return tw_client_get_status(client)->player;
}

Purse purse_of(tw_client *client)
{
    const Purse *purse = tw_client_get(client, entity_of(client), Purse);
    return purse ? *purse : (Purse){ 0 };
}
