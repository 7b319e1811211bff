/* Sends the game's payloads, and holds the bytes of each once, however many players wait for it. */
#ifndef SERVER_SESSION_CLIENTS_PAYLOADS_H
#define SERVER_SESSION_CLIENTS_PAYLOADS_H

#include "server/session/state.h"

/* After the tick's snapshots and events, with what they left of each budget. */
void payloads_send(session *self, uint64_t now_us);

/* False if the message is malformed. */
bool payloads_receive_receipt(session *self, player_slot *from, const control_message *parsed,
                              uint64_t arrived_us);

/* After the player slots. */
void payloads_free(session *self);

#endif
