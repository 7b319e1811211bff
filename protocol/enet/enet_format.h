/* The datagrams of ENet 1.3: a header, and then commands. docs/protocol.md has the layout. */
#ifndef PROTOCOL_ENET_ENET_FORMAT_H
#define PROTOCOL_ENET_ENET_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    ENET_NO_PEER = 0xfff, /* the recipient of a connect; every peer's id is lower */
    ENET_SESSIONS = 4,    /* a session number tells a peer from the last one that had its id */
    ENET_NO_SESSION = 0xff,
    ENET_CONTROL_CHANNEL = 0xff,
    ENET_MIN_MTU = 576,
    ENET_WINDOW_BYTES = 65536, /* sent reliably and not yet acknowledged */

    /* The most that a header takes, and what commands take without their payloads. */
    ENET_HEADER_BYTES = 4,
    ENET_RELIABLE_BYTES = 6,
    ENET_UNSEQUENCED_BYTES = 8,
    ENET_FRAGMENT_BYTES = 24,
    ENET_MAX_COMMAND_BYTES = 48,
};

typedef struct enet_header {
    uint16_t peer_id; /* the recipient's */
    uint8_t session;
    bool has_time; /* without it, nothing in the datagram can be acknowledged */
    uint16_t time_ms;
} enet_header;

typedef enum enet_command_kind {
    ENET_ACK = 1,
    ENET_CONNECT,
    ENET_VERIFY_CONNECT,
    ENET_DISCONNECT,
    ENET_PING,
    ENET_RELIABLE,
    ENET_UNRELIABLE,
    ENET_FRAGMENT,
    ENET_UNSEQUENCED,
    ENET_BANDWIDTH_LIMIT,
    ENET_THROTTLE_CONFIGURE,
    ENET_UNRELIABLE_FRAGMENT,
    ENET_COMMAND_KINDS
} enet_command_kind;

/* Of a connect, and of the command that verifies it. */
typedef struct enet_terms {
    uint16_t peer_id;             /* the sender's */
    uint8_t to_client, to_server; /* sessions */
    uint32_t mtu, channels;
    uint32_t throttle[3]; /* which a client expects back; we do not throttle */
    uint32_t connect_id;
} enet_terms;

/* The fragments of a message have consecutive sequence numbers. */
typedef struct enet_fragment {
    uint16_t first_sequence;
    uint32_t count, index, total_size, offset;
} enet_fragment;

typedef struct enet_command {
    enet_command_kind kind;
    uint8_t channel;
    uint16_t sequence; /* for an ENET_ACK, that of the command which it acknowledges */
    bool wants_ack;
    union {
        uint16_t echoed_time_ms; /* ENET_ACK */
        uint16_t group;          /* ENET_UNSEQUENCED: counts them, to find duplicates */
        enet_terms terms;
        enet_fragment fragment;
    };
    const uint8_t *payload;
    uint16_t size;
} enet_command;

/* What is left of a datagram. */
typedef struct enet_reader {
    const uint8_t *at;
    size_t left;
} enet_reader;

/* Each is false at the end, or at something malformed. The payload points into the datagram. */
bool enet_read_header(enet_reader *reader, enet_header *header);
bool enet_read_command(enet_reader *reader, enet_command *command);

/* Without its payload. */
size_t enet_command_bytes(enet_command_kind kind);

/* Each returns the bytes that it wrote. The caller adds the command's payload. */
size_t enet_write_header(uint8_t *bytes, const enet_header *header);
size_t enet_write_command(uint8_t *bytes, const enet_command *command);

#endif
