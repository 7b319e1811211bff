/* The part of a session's journal that is kept by the loop's thread: the messages that wait for its
 * next tick. Each function does nothing for a host that has no journal. */
#ifndef SERVER_HOSTING_HOST_JOURNAL_H
#define SERVER_HOSTING_HOST_JOURNAL_H

#include "server/hosting/host.h"

/* For what has just been added to the next inbox. Its sender takes it as delivered. */
void host_journal_post(session_host *host, const message *post);
void host_journal_handoff(session_host *host, const handoff *contents);

/* For a write that gives the row of a character back to this session, after a failed transfer. */
void host_journal_return(session_host *host, traveller player);

#endif
