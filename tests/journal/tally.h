/* What the tally game shares with its tests' clients. */
#ifndef TESTS_JOURNAL_TALLY_H
#define TESTS_JOURNAL_TALLY_H

#include <tickwire/schema.h>

#define TALLY_TOKEN "correct-horse-battery"

/* On each player. */
typedef struct Tally {
    uint32_t pings, wrong_pings; /* those that came in order, and the others */
    uint32_t beats, chain;       /* of the last Beat */
    uint32_t calls, replies;     /* one call for each ping */
    uint32_t edition;            /* of the code that ran last */
    uint32_t luck;               /* for the operator to edit */
} Tally;

/* To each player, on each tick. The chain covers the tick on which each ping was heard, so a tick
 * that is lost and run again breaks it. */
typedef struct Beat {
    uint32_t number, pings, chain;
} Beat;

static inline uint32_t next_chain(uint32_t chain, uint32_t pings)
{
    return chain * 31 + pings;
}

typedef struct Ping {
    uint32_t number;
} Ping;

enum mischief { MISCHIEF_CRASH = 1, MISCHIEF_READ_PROCESS_ID, MISCHIEF_HANG };

typedef struct Mischief {
    uint32_t kind;
} Mischief;

static const tw_field tally_fields[] = {
    { TW_FIELD(Tally, pings) },   { TW_FIELD(Tally, wrong_pings) }, { TW_FIELD(Tally, beats) },
    { TW_FIELD(Tally, chain) },   { TW_FIELD(Tally, calls) },       { TW_FIELD(Tally, replies) },
    { TW_FIELD(Tally, edition) }, { TW_FIELD(Tally, luck) },
};
static const tw_field beat_fields[] = {
    { TW_FIELD(Beat, number) },
    { TW_FIELD(Beat, pings) },
    { TW_FIELD(Beat, chain) },
};
static const tw_field ping_fields[] = { { TW_FIELD(Ping, number) } };
static const tw_field mischief_fields[] = { { TW_FIELD(Mischief, kind) } };

static const tw_component Tally_component = { TW_COMPONENT(Tally, tally_fields),
                                              .sync = TW_SYNC_ALL };
static const tw_component Beat_component = { TW_COMPONENT(Beat, beat_fields) };
static const tw_component Ping_component = { TW_COMPONENT(Ping, ping_fields) };
static const tw_component Mischief_component = { TW_COMPONENT(Mischief, mischief_fields) };

#endif
