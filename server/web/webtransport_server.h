/* The WebTransport transport of a server: who gets a connection, which requests open a session, and
 * what is logged of those that fail. */
#ifndef SERVER_WEB_WEBTRANSPORT_SERVER_H
#define SERVER_WEB_WEBTRANSPORT_SERVER_H

#include "server/net/server_transport.h"
#include "server/web/certificates.h"

#include <sys/socket.h>

typedef struct webtransport_server webtransport_server;

/* Listens on the UDP address. `config` and `certificates` must last while it is polled. */
webtransport_server *webtransport_server_open(const net_address *local, const web_config *config,
                                              certificate_store *certificates, error *problem);

uint16_t webtransport_server_port(const webtransport_server *self);
server_transport webtransport_server_as_transport(webtransport_server *self);

#endif
