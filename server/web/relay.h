/* Carries one HTTP connection between its client and libmicrohttpd, which gets one end of a socket
 * pair. If libmicrohttpd held the TLS session, it would copy each WebSocket message through such a
 * pair for the connection's whole life. This way only HTTP is copied, and a WebSocket takes the
 * socket and the session with it. */
#ifndef SERVER_WEB_RELAY_H
#define SERVER_WEB_RELAY_H

#include "server/web/connection_queue.h"

typedef struct relay {
    web_connection client; /* without a stream if the relay is not in use */
    int inner;             /* our end of the pair */
    int library_end;       /* its number, which libmicrohttpd may have closed by now */
    byte_queue request_bytes;
    bool client_ended, library_ended;
    bool upgrading;       /* the last response makes it a WebSocket, so nothing more is read */
    uint64_t answered_us; /* when it opened, or was last given a part of a response */
} relay;

typedef enum relay_outcome { RELAY_WAITING, RELAY_UPGRADED, RELAY_FINISHED } relay_outcome;

/* On success it has taken over the client. Give `library_end` to libmicrohttpd. */
bool relay_open(relay *self, const web_connection *client, uint64_t now_us);

/* Copies both ways until either socket would block. So watch both, for edges. */
relay_outcome relay_pump(relay *self, uint64_t now_us);

/* Only responses count as progress, so sending a request slowly gains no time. */
bool relay_is_overdue(const relay *self, uint64_t now_us);

void relay_close(relay *self);

#endif
