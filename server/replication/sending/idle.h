/* Decides when a client is idle: nothing that it sees changes or moves, and its player does not
 * steer. It is then sent only enough snapshots to keep its clock and its connection going. */
#ifndef SERVER_REPLICATION_SENDING_IDLE_H
#define SERVER_REPLICATION_SENDING_IDLE_H

#include "server/replication/sending/subscriber.h"

/* Call on each tick that sends, after the view is updated. False if this snapshot is left out. */
bool idle_update(subscriber *client, const replicated_entities *entities,
                 const replication_rules *rules);

#endif
