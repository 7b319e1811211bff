/* The clients of the test that is running. tw_client_connect is defined here, so a game's own
 * client code reaches the test's server. */
#ifndef SERVER_HARNESS_TEST_CLIENTS_H
#define SERVER_HARNESS_TEST_CLIENTS_H

/* Fails the test if any client's mirror has differed from the server's world. */
void test_clients_verify(void);

void test_clients_destroy(void);

#endif
