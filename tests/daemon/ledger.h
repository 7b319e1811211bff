/* What the ledger game shares with its tests' clients. */
#ifndef TESTS_DAEMON_LEDGER_H
#define TESTS_DAEMON_LEDGER_H

#include <tickwire/schema.h>

/* On each player. */
typedef struct Purse {
    uint32_t coins;   /* one for each tick in the world */
    uint32_t edition; /* of the code that ran last */
    int16_t luck;     /* never changed by the game */
} Purse;

static const tw_field purse_fields[] = {
    { TW_FIELD(Purse, coins) },
    { TW_FIELD(Purse, edition) },
    { TW_FIELD(Purse, luck), .min = -100, .max = 100 },
};
static const tw_component Purse_component = { TW_COMPONENT(Purse, purse_fields),
                                              .sync = TW_SYNC_ALL };

#endif
