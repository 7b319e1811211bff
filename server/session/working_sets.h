/* Lists the memory that a session's tick reads: see common/base/working_set.h. */
#ifndef SERVER_SESSION_WORKING_SETS_H
#define SERVER_SESSION_WORKING_SETS_H

#include "server/session/state.h"

/* Call at the end of each tick. On a few of them, it makes both lists anew. */
void working_sets_refresh(session *self);

#endif
