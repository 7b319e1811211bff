/* A daemon that hosts the ledger game in a scratch directory, and its players. */
#ifndef TESTS_DAEMON_BOOKS_H
#define TESTS_DAEMON_BOOKS_H

#include "tests/daemon/ledger.h"
#include "tests/support/await.h"
#include "tests/support/players.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

extern process books;

#define OPEN_BOOKS(...) START_DAEMON(&books, "--game", "ledger", "--workers", "2", __VA_ARGS__)

/* Lets every player go, and stops the daemon. */
void books_close(void);

/* The rest of the log from where `part` first is, once it is there. */
const char *books_await(const char *part);

/* Polls the players until the daemon exits, and returns its status. */
int books_await_exit(void);

/* The name is its guest key too, so a second call is the same player's return. */
tw_client *books_knock(const char *session, const char *name);
tw_client *books_join(const char *session, const char *name);

tw_entity entity_of(const tw_client *client);

/* Zeros while the mirror lacks it. */
Purse purse_of(tw_client *client);

#endif
