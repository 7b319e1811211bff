/* Writes what the client sends: its control messages, and a client packet for each tick's input.
 * A client that has no input sends a packet for each tick that it receives. */
#ifndef CLIENT_LIB_CORE_OUTGOING_H
#define CLIENT_LIB_CORE_OUTGOING_H

#include "client_lib/core/state.h"

/* Adds all that is due to the outbox. False when memory runs out. */
bool client_write_outgoing(tw_client *self, uint64_t now_us, message_batch *outbox);

#endif
