/* One connection in the table: its stage, and how it sends and closes. */
#ifndef SERVER_CONNECTION_CONNECTION_H
#define SERVER_CONNECTION_CONNECTION_H

#include "common/base/map.h"
#include "protocol/wire/wire.h"
#include "server/connection/auth.h"

#include <stdatomic.h>

/* An id's low bits are its slot. The rest tell it from the slot's earlier connections. */
enum { CONNECTION_MAX_SLOTS = 1 << 16 };

typedef enum connection_stage {
    CONNECTION_FREE,
    CONNECTION_AWAITS_OFFER,
    CONNECTION_AWAITS_HELLO,
    CONNECTION_AWAITS_DISK,   /* its ticket counts as used, which the disk does not yet know */
    CONNECTION_AWAITS_LOOKUP, /* of its session */
    CONNECTION_ADMITTED,
    CONNECTION_STAGES
} connection_stage;

typedef enum goodbye_kind { GOODBYE_FINAL, GOODBYE_RETRY } goodbye_kind;

/* What a connection has from its offer until it is admitted. */
typedef struct pending_login {
    auth_attempt attempt;
    admission request;        /* from the hello on */
    uint64_t tickets_version; /* of the used tickets, once they held its own */
    const char *waiting;      /* why, during a lookup */
    uint64_t next_notice_us;
    bool is_committed; /* to its lookup: hanging up does not give its ticket back */
} pending_login;

typedef struct connection {
    transport_peer *peer;
    connection_stage stage;
    uint32_t id;
    transport_kind via;
    void *owner;          /* once admitted */
    uint64_t deadline_us; /* for what it awaits or, once admitted, for the next sign of life */
    uint64_t sent_us;     /* when it was last sent anything */
    uint32_t window_messages;
    bool authenticated; /* it has shown that it has the keys, so all that it is sent is encrypted */
    bool is_shared;     /* with the threads that send packets: see `unlocked` */
    cipher keys;

    uint64_t window_start_us, window_start_bytes; /* of the second in which rates are counted */
    uint32_t last_ack;                            /* the peer's, at the last sweep */
    uint64_t login;
    uint64_t host_key; /* under which it is counted; zero if it is not */
    pending_login *pending;
} connection;

typedef struct connections {
    connections_config config;
    auth logins;
    connection *slots;
    uint32_t slot_count;
    uint32_t used;           /* slots from here on have never been touched */
    ARRAY(uint32_t) vacant;  /* the free slots before those */
    hash_map host_counts;    /* by net_address_host_key */
    hash_map slots_by_login; /* of the admitted */

    /* By slot: the id of a shared connection that no thread has locked, and otherwise zero. The
     * lock guards `sent_us` and the nonces of unreliable messages, and keeps the peer open. */
    _Atomic uint32_t *unlocked;

    uint32_t counts[CONNECTION_STAGES];
    connection_totals totals[TRANSPORT_KINDS];
    bool closed, is_restarting;
    error closed_reason;
    uint64_t now_us;
    int64_t unix_s;
    control_writer writer;
    uint8_t plain[WIRE_MAX_FROM_CLIENT]; /* the decrypted payload that is being handled */
} connections;

static inline void connection_set_deadline(const connections *self, connection *client,
                                           uint32_t delay_ms)
{
    client->deadline_us = self->now_us + (uint64_t)delay_ms * 1000;
}

/* For the clients of a server that has closed. */
static inline goodbye_kind connections_last_goodbye(const connections *self)
{
    return self->is_restarting ? GOODBYE_RETRY : GOODBYE_FINAL;
}

/* Another thread holds the lock only to copy a few fields, so ours spins for it. Both do nothing
 * for a connection that is not shared. */
void connection_lock(connections *self, const connection *client);
void connection_unlock(connections *self, const connection *client);

/* Keeps the counts, and frees what only the previous stage needed. */
void connection_set_stage(connections *self, connection *client, connection_stage next);

/* Writes a line that starts with the client's address. */
void connection_log(const connections *self, const connection *client, const char *format, ...)
    PRINTF_LIKE(3);

/* Each is false if the transport would not take it. The written message is in `writer`. */
bool connection_send(connections *self, connection *client, const message *item);
bool connection_send_written(connections *self, connection *client);

/* Ends it with a goodbye. After GOODBYE_RETRY the client may resume. */
void connection_close(connections *self, connection *client, goodbye_kind kind,
                      const error *reason);

/* The same with another last message, which is in `writer`. */
void connection_close_with_written(connections *self, connection *client);

/* Frees the slot without a goodbye, and gives an owner `last`. The caller closes the peer. */
void connection_release(connections *self, connection *client, message_kind last);

/* Ends it without a goodbye, and logs `event`. `last` is MESSAGE_CLOSE if the client quit, and
 * MESSAGE_LOST if it may resume. */
void connection_abort(connections *self, connection *client, message_kind last, const char *event);

#endif
