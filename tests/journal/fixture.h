/* A daemon with a journal that hosts the tally game, and players who check all that they hear. */
#ifndef TESTS_JOURNAL_FIXTURE_H
#define TESTS_JOURNAL_FIXTURE_H

#include "tests/journal/tally.h"
#include "tests/support/api.h"

/* Starts the daemon on the port that it had, if it has run before. The options override others. */
#define START_JOURNALED(...)                                                                       \
    START(&tickwired, "tickwired", "--listen", tickwired.port ? tickwired.address : "127.0.0.1:0", \
          "--admin", "127.0.0.1:0", "--state-dir", "state", "--journal", "--workers", "2",         \
          "--game", __VA_ARGS__)

/* This one returns once the daemon is listening. It saves only when it is asked. */
void tally_start(const char *game);

/* Stops the players and the daemon. */
void tally_stop(void);

typedef struct tally_player {
    tw_client *client;
    uint32_t pings;
    Beat last;
    bool is_quiet;
    bool forgives; /* a gap in the beats, which it counts */
    uint32_t gaps;
} tally_player;

/* It pings at each beat, and fails the test on a beat that does not follow the last. */
tally_player *tally_join(const char *in, const char *name);
void tally_poll(void);
void send_mischief(tally_player *player, enum mischief kind);

/* All zero until the mirror has it. */
Tally tally_of(const tally_player *player);

/* Waits until it has heard beats of ticks that have yet to run. */
void expect_beats(tally_player *player);

/* Ends its pings. The game must have had each once, and one reply to the call for each. */
void expect_all_pings_heard(tally_player *player);

/* No call has reached the store twice. */
void expect_calls_made_once(void);

/* From the log, in which it must be. */
uint64_t recovered_tick(const char *in);

double metric(const char *name);

/* The newest file of the default session's journal, and the count of its files. */
const char *newest_journal(void);
size_t journal_file_count(void);

#endif
