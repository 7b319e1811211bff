/* What the server sent to one client on each tick, as seen on the wire. */
#ifndef TESTS_SIM_RANDOM_LEDGER_H
#define TESTS_SIM_RANDOM_LEDGER_H

#include "common/base/error.h"
#include "protocol/wire/message.h"

#include <tickwire/game.h>

typedef struct ledger_line {
    uint64_t digest; /* of every plain byte */
    uint32_t bytes;  /* of those that count towards the budget */
    uint32_t packets;
    bool has_records, held_back;
} ledger_line;

typedef struct ledger {
    tw_session_options options;
    ARRAY(ledger_line) lines; /* by tick */
    uint64_t welcome_tick;
} ledger;

void ledger_enter(ledger *self, uint64_t tick, const message *item);
ledger_line ledger_at(const ledger *self, uint64_t tick);

/* Whether the tick took more than can be saved up, which only a welcome or a lone record may. */
bool ledger_ran_into_debt(const ledger *self, uint64_t tick);

/* Checks every second's total against the budget. */
bool ledger_kept_budget(const ledger *self, error *problem);

/* For how many ticks, up to this one, nothing but a header has gone. */
uint32_t ledger_quiet_ticks(const ledger *self, uint64_t tick);

#endif
