/* Interest management: keeps in one client's view exactly the entities that it may see.
 *
 * A view extends a margin beyond its radius. An entity without a dirty flag moves at most
 * `max_drift` in a tick. So it cannot cross the margin until that drift and the viewer's own
 * movement add up to the margin. Only then is the grid searched again. On other ticks only dirty
 * entities are examined. */
#ifndef SERVER_REPLICATION_VIEWS_INTEREST_H
#define SERVER_REPLICATION_VIEWS_INTEREST_H

#include "server/replication/views/relevancy.h"

/* Adds entities to the view, removes them, and marks the changed ones as pending. False when memory
 * runs out. */
bool interest_update(interest_pass *pass, const replicated_entities *entities,
                     viewer *client_viewer, view *client_view);
void interest_pass_free(interest_pass *pass);

#endif
