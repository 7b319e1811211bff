/* A daemon that hosts the ledger game in a scratch directory, and its players. */
#ifndef TESTS_DAEMON_FIXTURE_H
#define TESTS_DAEMON_FIXTURE_H

#include "tests/daemon/ledger.h"
#include "tests/support/tickwired.h"

#define START_LEDGER(...) \
    START_DAEMON(&tickwired, "--game", "ledger", "--workers", "2", __VA_ARGS__)

/* The name is also the guest key, so a second call with it is the same player returning. */
tw_client *ledger_connect(const char *session, const char *name);
tw_client *ledger_join(const char *session, const char *name);

/* Joins the default session, then sends nothing until the game reports the player away. Give the
 * daemon a short --client-timeout. Only expect_ticks polls this client, which makes it resume. End
 * it with player_leave. */
tw_client *ledger_join_and_time_out(const char *name);

/* All zero until the mirror has the component. */
Purse purse_of(tw_client *client);

#endif
