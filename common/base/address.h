/* Parses HOST:PORT. It does not resolve host names. */
#ifndef COMMON_BASE_ADDRESS_H
#define COMMON_BASE_ADDRESS_H

#include "common/base/error.h"

#include <stdint.h>

enum { ADDRESS_DEFAULT_PORT = 7777 };

/* Our addresses have no room for the interface that a link-local one needs. */
#define ADDRESS_NO_LINK_LOCAL "which is not supported; use another address of that machine"

typedef struct host_port {
    char host[254]; /* a name, an IPv4 address, or an IPv6 address in brackets; safe to print */
    uint16_t port;
} host_port;

/* Reads "host:port", or "host" for `default_port`. Port 0 is accepted. */
bool address_parse(const char *text, uint16_t default_port, host_port *parsed, error *problem);

/* Reads "http://host:port" or "https://host:port". The port is optional, and so is a last slash. */
bool address_parse_url(const char *text, host_port *parsed, error *problem);

/* Whether it stands for every address of a machine. */
bool address_is_wildcard(const host_port *address);

typedef struct bare_host {
    char text[254];
} bare_host;

/* Without brackets, as a resolver and a certificate have it. */
bare_host address_bare_host(const host_port *address);

#endif
