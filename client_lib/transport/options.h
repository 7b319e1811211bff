/* What the transport takes from a client's options, checked and copied. */
#ifndef CLIENT_LIB_TRANSPORT_OPTIONS_H
#define CLIENT_LIB_TRANSPORT_OPTIONS_H

#include "common/base/address.h"
#include "protocol/secure/credential.h"
#include "protocol/wire/handshake.h"
#include "protocol/wire/link.h"

#include <tickwire/client.h>

typedef struct transport_options {
    host_port server;
    hello greeting;
    credential held; /* the ticket, if any, until a pass takes its place */
    uint32_t timeout_ms;
    link_conditions each_way; /* all zero on the real network alone */
} transport_options;

/* A program built against a later header may pass more than we know, so long as it is zero. */
bool transport_upgrade_options(tw_client_options *known, const void *given, size_t size,
                               error *problem);

bool transport_take_options(transport_options *self, const tw_client_options *known,
                            error *problem);

#endif
