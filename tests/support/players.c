#include "tests/support/players.h"

#include "tests/support/await.h"

enum { MAX_PLAYERS = 16 };

static tw_client *players[MAX_PLAYERS];
static size_t player_count;

tw_client *player_connect(const tw_client_options *options)
{
    cr_assert_lt(player_count, MAX_PLAYERS);
    tw_client *client = players[player_count++] = tw_client_connect(options);
    cr_assert_not_null(client);
    return client;
}

tw_client *player_join(const char *address, const char *session, const char *name)
{
    tw_client *client = player_connect(
        &(tw_client_options){ .address = address, .session = session, .name = name });
    expect_ticks(client, 1);
    return client;
}

void player_leave(tw_client *client)
{
    for (size_t i = 0; i < player_count; i++)
        if (players[i] == client)
            players[i] = players[--player_count];
    tw_client_destroy(client);
}

void players_leave(void)
{
    while (player_count)
        tw_client_destroy(players[--player_count]);
}

void players_poll(void)
{
    for (size_t i = 0; i < player_count; i++)
        tw_client_poll(players[i], clock_now_seconds());
}

static bool is_closed(tw_client *client)
{
    return tw_client_poll(client, clock_now_seconds()) == TW_CLOSED;
}

tw_entity entity_of(const tw_client *client)
{
    return tw_client_get_status(client)->player;
}

uint64_t player_tick(const tw_client *client)
{
    return tw_client_get_status(client)->tick;
}

void expect_ticks(tw_client *client, uint64_t count)
{
    uint64_t wanted = player_tick(client) + count;
    AWAIT(is_closed(client) || player_tick(client) >= wanted, players_poll());
    cr_assert_not(is_closed(client), "%s", tw_client_error(client));
}

uint32_t expect_closed(tw_client *client, const char *reason)
{
    AWAIT(is_closed(client), players_poll());
    assert_contains(tw_client_error(client), reason);
    return tw_client_get_status(client)->cause;
}
