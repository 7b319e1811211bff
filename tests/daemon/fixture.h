/* A daemon that hosts the ledger game in a scratch directory, and its players. */
#ifndef TESTS_DAEMON_FIXTURE_H
#define TESTS_DAEMON_FIXTURE_H

#include "tests/daemon/ledger.h"
#include "tests/support/await.h"
#include "tests/support/players.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#define GAMES LIBRARIES_FOLDER "/tickwire/games/"

extern process ledger_daemon;

#define START_LEDGER(...) \
    START_DAEMON(&ledger_daemon, "--game", "ledger", "--workers", "2", __VA_ARGS__)

/* Lets every player go, and stops the daemon. */
void ledger_stop(void);

/* The rest of the log from where `part` first is, once it is there. */
const char *ledger_await(const char *part);

/* Polls the players until the daemon exits, and returns its status. */
int ledger_await_exit(void);

/* The name is its guest key too, so a second call is the same player's return. */
tw_client *ledger_connect(const char *session, const char *name);
tw_client *ledger_join(const char *session, const char *name);

/* Joins the default session, and falls silent until its seat is held; give the daemon a short
 * --client-timeout. Only expect_ticks polls it, which makes it resume. End it with player_leave. */
tw_client *ledger_join_and_vanish(const char *name);

tw_entity entity_of(const tw_client *client);

/* Zeros while the mirror lacks it. */
Purse purse_of(tw_client *client);

#endif
