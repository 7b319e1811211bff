/* A daemon that hosts game.lua, with the sessions "default" and "cave". */
#ifndef TESTS_TRANSFER_FIXTURE_H
#define TESTS_TRANSFER_FIXTURE_H

#include "tests/support/api.h"

/* The first also copies the game to game.lua, and creates the cave. */
void start_game(void);
void restart_game(void);
void crash_and_restart(void); /* kills the daemon, and restarts it */

/* Changes game.lua. */
void edit_game(const char *old_text, const char *new_text);

void create(const char *name, const char *settings);

/* The name is also the guest key. */
tw_client *connect_as(const char *name, const char *in);
tw_client *join_as(const char *name, const char *in);

void order(const char *in, const char *verb, const char *who, const char *to, unsigned amount);
#define move(from, who, to) order(from, "move", who, to, 0)
#define pay(in, who, gold) order(in, "pay", who, "", gold)

/* Waits for a part of the log that was written since the last order, and returns it. */
const char *await_log(const char *format, ...) PRINTF_LIKE(1);
bool is_logged(const char *part);

/* Makes those two look only at what is logged from now on. */
void forget_log(void);

/* Waits until the session has run some more ticks. */
void await_ticks(const char *in);

/* Waits until the client plays in that session, and sees that much in its purse. */
void expect_playing(tw_client *client, const char *in, unsigned gold);

/* Of "default" and "cave", only `in` has the player, with that gold and all of its items. */
void expect_only_in(const char *in, const char *name, unsigned gold);

/* While it is locked, every write to the store waits, and fails after two seconds. */
void lock_store(void);
void unlock_store(void);
void run_sql(const char *sql);

#endif
