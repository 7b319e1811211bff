/* A whole client on any transport. It adds tw_client_poll, tw_client_next_poll_seconds and
 * tw_client_destroy to the core, and has no socket or clock of its own. */
#ifndef CLIENT_LIB_CONNECTION_POLL_H
#define CLIENT_LIB_CONNECTION_POLL_H

#include "client_lib/connection/options.h"
#include "protocol/transport/transport.h"

/* Opens a transport to `options->server`. The client destroys what it is given in `opened`, even if
 * the function then fails. */
typedef bool transport_opener(void *context, const connection_options *options, transport **opened,
                              error *problem);

/* As tw_client_connect_sized. */
tw_client *client_connect(const tw_client_options *options, size_t size, transport_opener *open,
                          void *context);

/* Takes the conditions of the simulated network from the options, for messages from now on. */
bool client_simulate_network(tw_client *client, const tw_client_options *options, error *problem);

/* When its next input or event is due, on the clock of its polls; INFINITY if it sends none now. */
double client_next_send_seconds(const tw_client *client);

/* NULL if none was opened. */
transport *client_transport(const tw_client *client);

#endif
