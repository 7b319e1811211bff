/* A WebTransport connection with nothing of Tickwire above it, so that a test can send what the
 * client library never would. */
#ifndef TESTS_WEBTRANSPORT_BARE_CLIENT_H
#define TESTS_WEBTRANSPORT_BARE_CLIENT_H

#include "protocol/webtransport/client.h"

typedef struct bare_client {
    webtransport_client *via;      /* NULL while it is not in use */
    webtransport_session *session; /* NULL once it has closed */
    bool opened;
    error goodbye; /* empty until one comes in the clear */
    error ending;  /* why the connection closed */
} bare_client;

/* From an address on loopback. Nothing is sent until the first poll. */
void bare_connect(bare_client *self, const webtransport_target *target, const char *from);
void bare_poll(bare_client *self);

/* Closes the socket without telling the server. */
void bare_free(bare_client *self);

/* Queues the bytes as they are, for the next poll. */
void bare_write(bare_client *self, quic_stream stream, const void *bytes, size_t size);

#endif
