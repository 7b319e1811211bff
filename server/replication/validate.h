/* Checks of replication's whole structures, for VALIDATE. */
#ifndef SERVER_REPLICATION_VALIDATE_H
#define SERVER_REPLICATION_VALIDATE_H

#include "server/replication/sending/subscriber.h"

/* A pair around parallel jobs, which may only read the entities. */
void entities_validate_and_freeze(replicated_entities *self);
void entities_validate_unchanged(replicated_entities *self);

/* Call after the clients have been served. */
void subscribers_validate(subscriber *const *all, uint32_t count,
                          const replicated_entities *entities);

#endif
