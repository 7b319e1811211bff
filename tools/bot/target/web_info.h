/* Asks a daemon's web port where its WebTransport is, as a page does. */
#ifndef TOOLS_BOT_TARGET_WEB_INFO_H
#define TOOLS_BOT_TARGET_WEB_INFO_H

#include "protocol/webtransport/client.h"

typedef struct web_info {
    uint16_t port;              /* UDP */
    webtransport_hashes hashes; /* none if an authority vouches for the certificate */
} web_info;

/* Tries plain HTTP, and then HTTPS. Given a CA file, it believes only hashes that came by HTTPS. */
bool web_info_fetch(const host_port *server, const char *ca_file, web_info *info, error *problem);

#endif
