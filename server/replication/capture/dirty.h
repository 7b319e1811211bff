/* Sets the entities' dirty flags, and turns them into lists that each view can check cheaply: what
 * may have come into range, and what may now be visible at any distance. */
#ifndef SERVER_REPLICATION_CAPTURE_DIRTY_H
#define SERVER_REPLICATION_CAPTURE_DIRTY_H

#include "server/replication/capture/entities.h"

void dirty_mark(replicated_entities *self, uint32_t slot, unsigned flags);

/* Passes DIRTY_RELEVANCY on to descendants, and fills this tick's lists. */
void dirty_build_lists(replicated_entities *self);

/* Clears the flags and this tick's lists, after every view has read them. */
void dirty_clear(replicated_entities *self);
void dirty_free_lists(replicated_entities *self);

/* Removes the slots that are no longer always relevant from `always_relevant`. */
void dirty_prune_always_relevant(replicated_entities *self);

#endif
