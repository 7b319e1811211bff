/* The one event of echo_game.c, for the game and for its test. */
#ifndef TESTS_E2E_ECHO_GAME_H
#define TESTS_E2E_ECHO_GAME_H

#include <tickwire/schema.h>

typedef struct Chat {
    char text[64];
} Chat;

static const tw_field chat_fields[] = { { TW_FIELD(Chat, text) } };
static const tw_component Chat_component = { TW_COMPONENT(Chat, chat_fields) };

#endif
