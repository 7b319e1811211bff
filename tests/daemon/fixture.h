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

/* Disconnects every player, and stops the daemon. */
void ledger_stop(void);

/* Waits until the log contains `part`, and returns the log from there on. */
const char *ledger_await(const char *part);

/* Polls the players until the daemon exits, and returns its status. */
int ledger_await_exit(void);

/* The name is also the guest key, so a second call with it is the same player returning. */
tw_client *ledger_connect(const char *session, const char *name);
tw_client *ledger_join(const char *session, const char *name);

/* Joins the default session, then sends nothing until the game reports the player away. Give the
 * daemon a short --client-timeout. Only expect_ticks polls this client, which makes it resume. End
 * it with player_leave. */
tw_client *ledger_join_and_time_out(const char *name);

tw_entity entity_of(const tw_client *client);

/* All zero until the mirror has the component. */
Purse purse_of(tw_client *client);

#endif
