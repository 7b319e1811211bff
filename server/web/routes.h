/* What the web port answers to each HTTP request. Paths under /tickwire/ are the daemon's own, and
 * the rest name the game's static files. */
#ifndef SERVER_WEB_ROUTES_H
#define SERVER_WEB_ROUTES_H

#include "server/web/refusal_log.h"
#include "server/web/relay.h"

#include <microhttpd.h>

typedef struct web_site {
    const web_config *config;
    certificate_store *certificates;
    uint16_t webtransport_port; /* zero if it is not offered */
    bool is_on_loopback;
} web_site;

typedef struct web_request {
    const web_site *site;
    refusal_log *refusals;
    struct MHD_Connection *connection;
    relay *from; /* a request for a WebSocket sets its `upgrading`, and its client's address */
    const char *method;
    const char *target; /* as it was sent, with its query */
    char *path;         /* decoded */
} web_request;

/* Queues the response. */
enum MHD_Result routes_answer(const web_request *request);

#endif
