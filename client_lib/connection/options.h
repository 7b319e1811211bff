/* The client's options that concern its connection, checked and copied. */
#ifndef CLIENT_LIB_CONNECTION_OPTIONS_H
#define CLIENT_LIB_CONNECTION_OPTIONS_H

#include "common/base/address.h"
#include "protocol/secure/key_exchange.h"
#include "protocol/wire/handshake.h"
#include "protocol/wire/link.h"

#include <tickwire/client.h>

typedef struct connection_options {
    host_port server;
    hello hello;
    credential login; /* the ticket, if any, until a resume token replaces it */
    uint32_t timeout_ms;
    link_conditions simulated; /* in each direction; all zero if nothing is simulated */
} connection_options;

bool connection_options_read(connection_options *self, const tw_client_options *known,
                             error *problem);

bool connection_options_read_conditions(link_conditions *simulated, const tw_client_options *known,
                                        error *problem);

#endif
