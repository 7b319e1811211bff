/* Clients that join the test's own daemon by one of the bot's transports, and then misbehave. */
#ifndef TESTS_LIMITS_BAD_PLAYERS_H
#define TESTS_LIMITS_BAD_PLAYERS_H

#include "tools/bot/target/target.h"

enum { PLAYER_SENDS_OVERSIZE, PLAYER_FLOODS, PLAYER_NEVER_READS, BAD_PLAYERS };

typedef struct bad_players {
    bot_target target;
    tw_client *clients[BAD_PLAYERS];
    bool told[PLAYER_NEVER_READS];
} bad_players;

void bad_players_begin(bad_players *self, const char *scheme, const char *address);

/* Each misbehaves once more, and reconnects if it has been disconnected. */
void bad_players_step(bad_players *self);

/* Whether each has been disconnected with the right reason. */
bool bad_players_were_told(const bad_players *self);

void bad_players_end(bad_players *self);

#endif
