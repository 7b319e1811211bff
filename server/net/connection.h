/* One connection: its stage, and the ways in which it ends. */
#ifndef SERVER_NET_CONNECTION_H
#define SERVER_NET_CONNECTION_H

#include "server/net/connections.h"

#define CONNECTION_SLOT(connection) ((connection)&0xffffU)

typedef enum stage {
    VACANT,
    HALF_OPEN, /* ENet has answered a connect, and heard no more */
    OFFERING,  /* connected, and owes us an offer */
    GREETING,  /* has our answer, and owes us a hello */
    ADMITTED,
    PARTING, /* its goodbye is on the way */
} stage;

struct connection {
    ENetPeer *peer;
    stage stage;
    uint32_t id;
    void *owner;
    uint64_t deadline_us; /* for leaving its stage or, once admitted, for its next sign of life */
    uint64_t spoken_us;   /* when it was last sent something */
    uint64_t window_start_us;
    uint32_t window_messages;
    bool proven; /* it holds the keys, so all that it is sent is sealed */
    cipher keys;

    visitor *newcomer; /* while greeting */
    uint64_t login;
    uint32_t ip;              /* in network order */
    uint32_t attempt;         /* ENet's connectID, which tells one half-open peer from the next */
    uint32_t acknowledged_at; /* ENet's lastReceiveTime at the last sweep */
    size_t queued_bytes;
};

static inline uint64_t after_ms(const connections *self, uint32_t delay_ms)
{
    return self->now_us + (uint64_t)delay_ms * 1000;
}

static inline bool is_pending(stage now)
{
    return now == OFFERING || now == GREETING;
}

typedef struct address_text {
    char text[sizeof "255.255.255.255:65535"];
} address_text;

address_text connection_address(const connection *client);

/* Keeps the counts, and frees what only the stage before needed. */
void connection_enter(connections *self, connection *client, stage next);

/* Hands ENet the letter, or the message in the writer. NULL or false if it would not take it. */
ENetPacket *connection_transmit(connections *self, connection *client, const message *item);
bool connection_transmit_written(connections *self, connection *client);

/* Gives its owner, if it has one, the last letter. */
void connection_tell_owner(connections *self, const connection *client, message_kind last);

/* Ends it at once and without a goodbye, which leaves the client free to resume. */
void connection_cut(connections *self, connection *client, message_kind last, const char *news);

/* Each tells the client the reason, and ends it. After the second the client may resume. */
void connection_part(connections *self, connection *client, const error *reason);
void connection_suspend(connections *self, connection *client, const error *reason);

#endif
