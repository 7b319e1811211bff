/* An address as a log shows it: 192.0.2.1:7777, or [2001:db8::1]:7777. */
#ifndef SERVER_CONNECTION_ADDRESS_TEXT_H
#define SERVER_CONNECTION_ADDRESS_TEXT_H

#include "protocol/transport/transport.h"

typedef struct address_text {
    char text[64];
} address_text;

address_text address_format(const net_address *address);

#endif
