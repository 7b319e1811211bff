/* Sockets on the addresses of loopback, 127.0.0.0/8. */
#ifndef TESTS_SUPPORT_LOOPBACK_H
#define TESTS_SUPPORT_LOOPBACK_H

#include "protocol/udp/socket_address.h"

#include <netinet/in.h>

struct sockaddr_in loopback_address(const char *ip, uint16_t port);
net_address loopback_net_address(const char *ip, uint16_t port);

/* A UDP socket that does not block, on a free port. */
int loopback_socket(const char *ip);

/* TCP, on 127.0.0.1. The first listens on a free port. */
int loopback_listen(void);
int loopback_connect(uint16_t port);

uint16_t local_port(int socket);

#endif
