/* The part of a session's journal that is kept by the loop's thread: the messages that wait for its
 * next tick, and the note of a stuck one. Each function does nothing without a journal. */
#ifndef SERVER_HOSTING_HOST_HOST_JOURNAL_H
#define SERVER_HOSTING_HOST_HOST_JOURNAL_H

#include "server/hosting/host/host.h"

/* For what has just been added to the next inbox. Its sender takes it as delivered. */
void host_journal_game_message(session_host *host, const message *item);
void host_journal_handoff(session_host *host, const handoff *contents);

/* For a write that gives the row of a character back to this session, after a failed transfer. */
void host_journal_return(session_host *host, handoff_player player);

/* Between these two, a recovery takes the tick for one that crashed, and does not run into it. */
void host_journal_stuck(session_host *host);
void host_journal_unstuck(session_host *host);

#endif
