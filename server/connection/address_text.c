#include "server/connection/address_text.h"

#include <arpa/inet.h>

address_text address_format(const net_address *address)
{
    bool is_v4 = net_address_is_v4(address);
    char ip[INET6_ADDRSTRLEN];
    inet_ntop(is_v4 ? AF_INET : AF_INET6, address->ip + (is_v4 ? NET_ADDRESS_V4_OFFSET : 0), ip,
              sizeof ip);
    address_text formatted;
    snprintf(formatted.text, sizeof formatted.text, is_v4 ? "%s:%hu" : "[%s]:%hu", ip,
             address->port);
    return formatted;
}
