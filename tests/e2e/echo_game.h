/* The events of echo_game.c, for the game and for its test. */
#ifndef TESTS_E2E_ECHO_GAME_H
#define TESTS_E2E_ECHO_GAME_H

#include <tickwire/schema.h>

typedef struct Chat {
    char text[64];
} Chat;

static const tw_field chat_fields[] = { { TW_FIELD(Chat, text) } };
static const tw_component Chat_component = { TW_COMPONENT(Chat, chat_fields) };

typedef struct Upload {
    char text[2000];
} Upload;

static const tw_field upload_fields[] = { { TW_FIELD(Upload, text) } };
static const tw_component Upload_component = { TW_COMPONENT(Upload, upload_fields) };

#endif
