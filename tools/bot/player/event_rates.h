/* The client events that bots send, each at its own rate and with random field values. */
#ifndef TOOLS_BOT_PLAYER_EVENT_RATES_H
#define TOOLS_BOT_PLAYER_EVENT_RATES_H

#include "common/base/error.h"
#include "tools/bot/player/input_generator.h"

#include <tickwire/client.h>

enum { EVENT_RATES_MAX = 16, EVENTS_MAX_PER_SECOND = 100 };

typedef struct event_rate {
    char name[TW_MAX_NAME + 1];
    double per_second;
} event_rate;

/* A zeroed list sends nothing. */
typedef struct event_rates {
    event_rate rates[EVENT_RATES_MAX];
    uint32_t count;
} event_rates;

/* Parses "NAME=RATE" and adds it. */
bool event_rates_add(event_rates *self, const char *text, error *problem);

/* Sends the events that are due in `seconds` of play, and adds their number to `sent`. */
bool event_rates_send(const event_rates *self, tw_client *client, input_generator *generator,
                      double seconds, uint64_t *sent, error *problem);

#endif
