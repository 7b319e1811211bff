/* The client events that bots send, each at its own rate and with its fields made up. */
#ifndef TOOLS_BOT_CHATTER_H
#define TOOLS_BOT_CHATTER_H

#include "common/base/error.h"
#include "tools/bot/pilot.h"

#include <tickwire/client.h>

enum { CHATTER_MAX_KINDS = 16, CHATTER_MAX_PER_SECOND = 100 };

typedef struct chatter_kind {
    char name[TW_MAX_NAME + 1];
    double per_second;
} chatter_kind;

/* The zero chatter sends nothing. */
typedef struct chatter {
    chatter_kind kinds[CHATTER_MAX_KINDS];
    uint32_t count;
} chatter;

/* Adds a kind from "NAME=RATE". */
bool chatter_add(chatter *self, const char *text, error *problem);

/* Sends what falls into `seconds` of play, and adds their number to `sent`. */
bool chatter_send(const chatter *self, tw_client *client, pilot *hand, double seconds,
                  uint64_t *sent, error *problem);

#endif
