#include "tests/daemon/books.h"

#include <sys/wait.h>

process books;

void books_close(void)
{
    players_leave();
    process_stop(&books);
}

const char *books_await(const char *part)
{
    double limit = clock_now_seconds() + AWAIT_LIMIT_SECONDS / 2.0;
    AWAIT(strstr(process_log(&books), part) || clock_now_seconds() > limit, players_poll());
    assert_contains(process_log(&books), part);
    return strstr(books.text, part);
}

int books_await_exit(void)
{
    siginfo_t ended = { 0 };
    AWAIT(ended.si_pid,
          (players_poll(), waitid(P_PID, (id_t)books.pid, &ended, WEXITED | WNOHANG | WNOWAIT)));
    players_leave();
    return process_wait(&books);
}

tw_client *books_knock(const char *session, const char *name)
{
    static const tw_component *const components[] = { &Purse_component, NULL };
    return player_connect(&(tw_client_options){ .address = books.address,
                                                .session = session,
                                                .name = name,
                                                .guest_key = name,
                                                .components = components });
}

tw_client *books_join(const char *session, const char *name)
{
    tw_client *client = books_knock(session, name);
    expect_ticks(client, 1);
    AWAIT(purse_of(client).coins, players_poll());
    return client;
}

tw_client *books_join_and_vanish(const char *name)
{
    tw_client *client =
        tw_client_connect(&(tw_client_options){ .address = books.address, .name = name });
    expect_ticks(client, 1);
    char news[100];
    snprintf(news, sizeof news, "%s is away", name);
    books_await(news);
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
