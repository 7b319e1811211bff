/* Attached entities come into range and leave it together with their anchor. These functions make
 * them candidates only when it crosses the edge of a view, so they cost nothing while it moves
 * about on one side. The viewer's `subtrees` holds the state. */
#ifndef SERVER_REPLICATION_VIEWS_SUBTREES_H
#define SERVER_REPLICATION_VIEWS_SUBTREES_H

#include "server/replication/views/relevancy.h"

/* For an anchor that was found within the enter radius. */
void subtrees_enter(interest_pass *pass, uint32_t anchor);

/* Looks for anchors beyond the leave radius: among all, or only among this tick's `moved`. */
void subtrees_find_departed(interest_pass *pass, bool among_all);

/* Adds the attached entities whose rules changed, unless they are surely out of range. */
void subtrees_add_changed(interest_pass *pass);

#endif
