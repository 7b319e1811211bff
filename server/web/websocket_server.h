/* The WebSocket transport of a server. It gets its connections from the HTTP thread, already open.
 * A tick costs one write for each client. While a client is behind, its unreliable messages are
 * dropped, as a network would drop them, so it never works through a queue of old snapshots. */
#ifndef SERVER_WEB_WEBSOCKET_SERVER_H
#define SERVER_WEB_WEBSOCKET_SERVER_H

#include "server/net/server_transport.h"
#include "server/web/connection_queue.h"

/* How many sockets it holds at most: one for each connection, and some that are closing. */
uint32_t websocket_server_max_sockets(const connections_config *limits);

/* The queue must outlive the transport. */
bool websocket_server_open(server_transport *opened, connection_queue *arrivals,
                           const connections_config *limits, error *problem);

#endif
