/* All that a game can observe of replication, which is not saved and does not run in a replay.
 * Each function asks replication and records the answer, or gives the recorded one. */
#ifndef SERVER_SESSION_REPLAY_OBSERVATIONS_H
#define SERVER_SESSION_REPLAY_OBSERVATIONS_H

#include "server/session/state.h"

/* Its statistics. If steps are recorded, the first answer stands for the rest of the step. */
link_quality observe_link(session *self, player_slot *slot);

/* At the start of a replayed step, for each ITEM_LINK. */
void observations_apply_link(session *self, byte_reader item);

/* Closes the slot later if its subscriber has failed or stalled. */
void observe_link_failure(session *self, player_slot *slot);

/* Evicts the player. A replay reads no packets, and calls the second instead. */
void observe_bad_packet(session *self, player_slot *slot);
void observations_apply_bad_packets(session *self);

/* Appends the slots that see the entity, and returns how many. */
uint32_t observe_viewers(session *self, tw_entity entity, slot_pointers *viewers);

#endif
