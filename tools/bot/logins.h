/* The options with which each bot joins: its name, session, credentials and simulated network. */
#ifndef TOOLS_BOT_LOGINS_H
#define TOOLS_BOT_LOGINS_H

#include "tools/bot/load_test.h"

enum { MAX_GUEST_KEY_BYTES = 1024 };

typedef struct bot_logins {
    const load_test_config *config;
    uint64_t random;
    uint64_t run_id; /* part of each ticket's player id, so that two runs never share a player */
} bot_logins;

/* The options point into the rest. */
typedef struct bot_login {
    tw_client_options options;
    char name[TW_MAX_NAME + 1], session[TW_MAX_NAME + 1];
    char ticket[TICKET_CAPACITY];
    char guest_key[MAX_GUEST_KEY_BYTES + 1], token[TW_MAX_LOGIN_TOKEN + 1];
} bot_login;

bool logins_make(bot_logins *self, uint32_t bot_index, bot_login *login, error *problem);

#endif
