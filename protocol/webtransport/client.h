/* The WebTransport transport of a native client, such as the bot. */
#ifndef PROTOCOL_WEBTRANSPORT_CLIENT_H
#define PROTOCOL_WEBTRANSPORT_CLIENT_H

#include "common/base/address.h"
#include "protocol/webtransport/endpoint.h"

enum { WEBTRANSPORT_MAX_HASHES = 8, WEBTRANSPORT_HASH_BYTES = 32 };

/* SHA-256 of each certificate that is accepted with no authority, as a page may give them. */
typedef struct webtransport_hashes {
    uint32_t count;
    uint8_t items[WEBTRANSPORT_MAX_HASHES][WEBTRANSPORT_HASH_BYTES];
} webtransport_hashes;

bool webtransport_hashes_include(const webtransport_hashes *self, const uint8_t *hash);

/* Any number of clients may share one. */
typedef struct webtransport_target {
    host_port name;
    net_address address;
    http3_headers request;
    webtransport_hashes hashes;
    gnutls_certificate_credentials_t trust; /* its authorities count if there are no hashes */

    /* Optional. Asked about a certificate that has none of `hashes`, on any client's thread. */
    bool (*is_published)(const struct webtransport_target *self, const uint8_t *hash);
} webtransport_target;

typedef struct webtransport_client {
    webtransport_endpoint endpoint;
    const webtransport_target *target;
    const void *context; /* the user's */
    error failure;       /* of the last connection, if it never opened; otherwise empty */
} webtransport_client;

/* Resolves the name, which may block, and starts with no hashes and no authorities. */
bool webtransport_target_init(webtransport_target *self, const host_port *name, error *problem);
void webtransport_target_free(webtransport_target *self);

/* The target must outlive the client. Its transport is `endpoint.base`. */
webtransport_client *webtransport_client_open(const webtransport_target *target,
                                              uint32_t timeout_ms, error *problem);

/* Later connections go to this target, from the same socket. So it must be of the same family. */
bool webtransport_client_retarget(webtransport_client *self, const webtransport_target *target,
                                  error *problem);

#endif
