/* A connection's way in: whether there is room for it, the handshake, and its admission. Every
 * `refusal` is the reason to give the client. */
#ifndef SERVER_NET_GREETING_H
#define SERVER_NET_GREETING_H

#include "server/net/connection.h"

/* ENet has connected the peer. */
void greeting_begin(connections *self, connection *client);

bool greeting_take_offer(connections *self, connection *client, const message *offer,
                         error *refusal);
bool greeting_take_hello(connections *self, connection *client, const message *greeting,
                         error *refusal);

/* Refusing takes a peer too, so an address far past its limit is not told why. */
bool greeting_is_hoarding(const connections *self, const connection *client);

#endif
