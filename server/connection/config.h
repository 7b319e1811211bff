/* The limits that clients are held to, and the callbacks through which they reach a session. */
#ifndef SERVER_CONNECTION_CONFIG_H
#define SERVER_CONNECTION_CONFIG_H

#include "protocol/wire/handshake.h"
#include "protocol/wire/redirect.h"

/* Past any of these a connection is closed. */
enum {
    CONNECTION_MAX_MESSAGES_PER_SECOND = 1000,
    CONNECTION_MAX_BYTES_PER_SECOND = 512 * 1024, /* received, with the transport's own */
    CONNECTION_MAX_QUEUED_BYTES = 4 << 20,        /* sent reliably and not yet acknowledged */
};

/* Connections beyond `max_clients`: for handshakes, and to say that the server is full. */
enum { CONNECTION_SPARES = 95 };

/* How long a login waits for its ticket to be written. A stalled disk keeps no player out. */
enum { CONNECTION_DISK_TIMEOUT_MS = 1000 };

/* Where a client may go. A ticket is for the session that it names, or with "*" for any. */
typedef enum admission_scope { SCOPE_GUEST, SCOPE_ONE_SESSION, SCOPE_ANY_SESSION } admission_scope;

/* A client that has passed the handshake, and asks to enter a session. */
typedef struct admission {
    uint32_t connection;
    uint64_t time_us;
    char session[TW_MAX_NAME + 1]; /* empty for the default */
    join_request join;
    admission_scope scope;
    uint64_t address;              /* its net_address_host_key, or zero if no limit applies to it */
    bool is_redirected;            /* by another daemon, which has started the session */
    char find[HELLO_MAX_FIND + 1]; /* its request to the directory, or empty */
} admission;

/* How clients reach a daemon of the fleet. An address is empty if it has no such port. */
typedef struct daemon_contact {
    uint8_t ticket_key[REDIRECT_KEY_BYTES];
    char udp[REDIRECT_MAX_ADDRESS + 1], web[REDIRECT_MAX_ADDRESS + 1];
} daemon_contact;

typedef struct lookup_result {
    const char *found;   /* JSON for the client; optional */
    const char *session; /* for it to enter, or else NULL and a goodbye */
    error goodbye;
    const daemon_contact *elsewhere; /* if the session is on another daemon */
} lookup_result;

/* Of the admitted connections on one kind of transport. Bytes are payload, before encryption. */
typedef struct connection_totals {
    uint64_t clients; /* now */
    uint64_t joins, sent_bytes, received_bytes;
} connection_totals;

typedef struct connections_config {
    uint32_t max_clients;
    uint32_t handshake_timeout_ms; /* for opening, and again from there to the hello */
    uint32_t idle_timeout_ms;
    uint32_t max_pending;     /* handshakes under way; zero for no limit */
    uint32_t max_per_address; /* connections from one that is not exempt; zero for no limit */

    /* With a secret, every client needs a ticket for this audience. Both are copied. */
    const char *audience;
    const uint8_t *secret;
    size_t secret_size;

    /* 32 bytes, which are copied. With the same key, a later process takes the resume tokens of
     * this one. Optional. */
    const uint8_t *resume_key;

    const uint8_t *ticket_key; /* of its own daemon_contact; copied; optional */

    /* No callback but `look_up` may call back into the connections. */
    void *context;

    /* Returns the connection's owner, or NULL with the reason to give the client. */
    void *(*admit)(void *context, const admission *request, error *refusal);

    /* Takes an admitted connection's messages. The last is a CLOSE if the client quit, and a LOST
     * otherwise. False if there is no space for the message: if it is reliable, that closes the
     * connection. */
    bool (*deliver)(void *owner, const message *item);

    /* Optional. The line may hold any bytes that a client chose. */
    void (*log)(void *context, const char *line);

    /* Optional; before `admit`. False refuses the client. If it sets `waiting` to a lasting text,
     * the client is told that until connections_finish_lookup, which may be called at once. */
    bool (*look_up)(void *context, const admission *request, const char **waiting, error *refusal);
} connections_config;

#endif
