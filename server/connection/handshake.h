/* A connection's steps from opening to admission. A `refusal` is the reason to give the client. */
#ifndef SERVER_CONNECTION_HANDSHAKE_H
#define SERVER_CONNECTION_HANDSHAKE_H

#include "server/connection/connection.h"

/* Gives a new peer a slot, or closes it. */
void handshake_begin(connections *self, transport_peer *peer);

bool handshake_handle_offer(connections *self, connection *client, const message *item,
                            error *refusal);
bool handshake_handle_hello(connections *self, connection *client, const message *item,
                            error *refusal);

/* Admits a client that awaits the disk. */
bool handshake_finish(connections *self, connection *client, error *refusal);

/* Lets the client into the session, or closes it. */
void handshake_finish_lookup(connections *self, connection *client, const lookup_result *result);

#endif
