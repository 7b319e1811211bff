/* The server that the bots play on, and the transport that its URL names. */
#ifndef TOOLS_BOT_TARGET_TARGET_H
#define TOOLS_BOT_TARGET_TARGET_H

#include "client_lib/connection/poll.h"

typedef struct bot_target bot_target;

typedef struct bot_transport {
    const char *scheme; /* with its "://" */
    uint16_t default_port;
    uint32_t descriptors; /* the most that one client holds */

    /* Optional. Makes what the clients share, such as a resolved address, and frees it. */
    bool (*prepare)(bot_target *target, error *problem);
    void (*release)(bot_target *target);

    transport_opener *open; /* its context is the target */

    /* Readable whenever the client should be polled. It stays the same for the client's life. */
    int (*descriptor)(const transport *via);

    /* Optional. Why the last attempt to open a connection failed; empty if it did not. */
    const char *(*failure)(const transport *via);
} bot_transport;

struct bot_target {
    const bot_transport *via; /* NULL for ENet, through the client library's public functions */
    host_port server;
    char address[sizeof(host_port) + sizeof ":65535"]; /* for tw_client_options */
    const char *ca_file; /* authorities that TLS trusts in place of the system's; optional */
    void *shared;
    struct bot_target *next; /* those that clients have been redirected to */
};

/* Reads HOST:PORT, or a URL with no path. */
bool target_parse(bot_target *self, const char *text, error *problem);

/* Call target_release even if it fails. */
bool target_prepare(bot_target *self, error *problem);
void target_release(bot_target *self);

/* For a transport's `redirect`, on any thread: the target for that URL, prepared. It belongs to the
 * first one. The first client to go there waits for its name, and for its /tickwire/info. */
const bot_target *target_follow(const bot_target *first, const char *url, error *problem);

/* As tw_client_connect and tw_client_socket. */
tw_client *target_connect(const bot_target *self, const tw_client_options *options);
int target_descriptor(const bot_target *self, const tw_client *client);

/* Why the client closed, with what only its transport knows. */
error target_failure(const bot_target *self, const tw_client *client);

#endif
