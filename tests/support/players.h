/* Clients of the real client library, all polled together. */
#ifndef TESTS_SUPPORT_PLAYERS_H
#define TESTS_SUPPORT_PLAYERS_H

#include <tickwire/client.h>

/* Starts to connect. The client is valid until player_leave or players_leave. */
tw_client *player_connect(const tw_client_options *options);

/* Returns once it has joined and received a tick. Either name may be NULL. */
tw_client *player_join(const char *address, const char *session, const char *name);

void player_leave(tw_client *client);
void players_leave(void);
void players_poll(void);

tw_entity entity_of(const tw_client *client);
uint64_t player_tick(const tw_client *client);

/* Waits for this many more ticks, and fails the test if the client closes instead. */
void expect_ticks(tw_client *client, uint64_t count);

/* Waits until the client closes, checks why, and returns the cause. */
uint32_t expect_closed(tw_client *client, const char *reason);

#endif
