/* The HTTP exchange that opens a WebSocket (RFC 6455, section 4). */
#ifndef PROTOCOL_WEBSOCKET_UPGRADE_H
#define PROTOCOL_WEBSOCKET_UPGRADE_H

#include "common/base/address.h"
#include "protocol/websocket/byte_queue.h"

enum { UPGRADE_ACCEPT_SIZE = 29, UPGRADE_MAX_RESPONSE = 4096 };

/* For a server: the Sec-WebSocket-Accept for a request's Sec-WebSocket-Key. False for a bad key. */
bool upgrade_accept_key(const char *key, char accept[UPGRADE_ACCEPT_SIZE]);

/* A client's side of it. */
typedef struct upgrade_request {
    char accept[UPGRADE_ACCEPT_SIZE]; /* that the response must have */
    char response[UPGRADE_MAX_RESPONSE + 1];
    size_t response_size;
    bool accepted;
} upgrade_request;

/* False when memory runs out. */
bool upgrade_begin(upgrade_request *self, const host_port *server, const char *path,
                   byte_queue *output);

/* Reads a part of the response. Once that is accepted, `data` and `size` are left at what follows
 * it. False if it is a refusal, or malformed. */
bool upgrade_read_response(upgrade_request *self, const uint8_t **data, size_t *size,
                           error *problem);

#endif
