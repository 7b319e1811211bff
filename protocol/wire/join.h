/* The payload of a LETTER_OPEN: a client that has passed the handshake. */
#ifndef PROTOCOL_WIRE_JOIN_H
#define PROTOCOL_WIRE_JOIN_H

#include <tickwire/schema.h>

/* How an id begins that no later login can have. */
#define JOIN_ONCE_PREFIX "guest:once:"

typedef struct join_request {
    char id[TW_MAX_PLAYER_ID + 1]; /* who it is, for good; with none, nobody can claim its seat */
    char name[TW_MAX_NAME + 1];
    char data[TW_MAX_TICKET_DATA + 1]; /* the ticket's, as JSON; or empty */

    /* Random for each login, and kept while resuming: a client that a later login replaced cannot
     * take the seat back. */
    uint64_t login;
    bool resuming; /* it wants the seat of this id and login, or none */

    bool verify;
    uint32_t max_packet_size; /* of an unreliable payload; at least WIRE_MIN_PACKET */
} join_request;

#endif
