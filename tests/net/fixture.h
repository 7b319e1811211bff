/* The server's network layer on a loop in the test's own thread, and a few raw clients. The fixture
 * counts the messages delivered. Either side runs only when the test says so. */
#ifndef TESTS_NET_FIXTURE_H
#define TESTS_NET_FIXTURE_H

#include "protocol/wire/wire.h"
#include "server/net/net.h"
#include "tests/support/await.h"
#include "tests/support/raw_client.h"

typedef struct net_fixture {
    uv_loop_t loop;
    net *server; /* NULL if the test has closed it */
    uint16_t port;
    const char *state_dir; /* optional; set it before the start */

    admission last_admitted;
    uint32_t admitted;
    uint32_t messages[MESSAGE_LOST + 1]; /* delivered, by kind */
    const char *refusal;                 /* if set, nobody is admitted */

    raw_client clients[4];
} net_fixture;

extern net_fixture fixture;

/* Fills in the address and callbacks, and a generous value for each limit left zero. */
void fixture_start(connections_config config);
void fixture_stop(void);

void run_server(void);
void run_all(void); /* the server and every client in use */

/* Each returns once the server has noticed. `join` gives the connection. */
void connect_client(raw_client *client);
uint32_t join(raw_client *client);

/* Starts `count` connects from an address on loopback, and never completes them. */
void send_connects(const char *from, size_t count);

/* Sends `size` zeros, and flushes. */
void server_send(uint32_t connection, message_kind kind, size_t size);

/* Waits until the client is disconnected, and checks the reason that it was given. */
void expect_goodbye(raw_client *client, const char *reason);

/* Checks that messages arrive in both directions. */
void expect_alive(raw_client *client, uint32_t connection);

#endif
