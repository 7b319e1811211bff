/* The sessions that the bots play in, and whether each kept ticking to the end of the play. Bot i
 * plays in session i modulo their count. */
#ifndef TOOLS_BOT_SESSIONS_H
#define TOOLS_BOT_SESSIONS_H

#include "tools/bot/report.h"

typedef struct bot_sessions {
    pace_clock clock;
    session_pace *paces;
    uint32_t count;
    double max_delay_seconds;    /* that the simulated network adds to a round trip */
    double delay_spread_seconds; /* between its shortest and its longest */
} bot_sessions;

session_pace *sessions_pace_of(const bot_sessions *self, uint32_t bot_index);

/* Whether a bot can leave without hiding a stall, which only those in the session can see. */
bool sessions_can_spare(const bot_sessions *self, uint32_t bot_index, uint32_t bot_count);

/* After the window has closed: whether any session has yet to show that it still ticks. A server
 * that died just before the end has not yet made any client give up. */
bool sessions_await_tick(const bot_sessions *self, const bot *bots, uint32_t bot_count);

/* Likewise, whether a missing bot may yet come back. It may only be on its way between daemons. */
bool sessions_await_resume(const bot_sessions *self, const bot *bots, uint32_t bot_count);

/* Ends the play of the bots that are missing, or whose sessions stopped or froze, and adds each
 * pace to the report. An interrupted run has not waited for ticks, and is judged by the silence so
 * far. */
void sessions_judge(bot_sessions *self, bot *bots, bool interrupted, report *result);

#endif
