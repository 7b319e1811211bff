/* The numbers on which both ends of a connection agree. */
#ifndef PROTOCOL_WIRE_WIRE_H
#define PROTOCOL_WIRE_WIRE_H

/* The path of the WebSocket, and of WebTransport's CONNECT. */
#define WIRE_WEB_PATH "/tickwire/play"

enum {
    WIRE_VERSION = 1,

    /* Separate, so that a lost control message delays no snapshot. */
    WIRE_CHANNEL_RELIABLE = 0,   /* control messages, in order */
    WIRE_CHANNEL_UNRELIABLE = 1, /* snapshots and client packets, in any order */
    WIRE_CHANNELS = 2,

    /* Bytes in an unreliable message. The minimum is what fits ENet's smallest MTU. */
    WIRE_MIN_PACKET = 500,
    WIRE_MAX_PACKET = 1200,
    WIRE_MAX_ENCRYPTED_PACKET = 1218,

    /* Bytes in any one message, before it is encrypted. */
    WIRE_MAX_FROM_SERVER = 1 << 20,
    WIRE_MAX_FROM_CLIENT = 8192,

    WIRE_MAX_TICK_RATE = 240,

    /* The clock of any client runs smoothly on this many snapshots a second. */
    WIRE_MIN_SNAPSHOT_RATE = 5,
    /* The longest gap with FEATURE_IDLE. It is too short to cause keep-alives or pings. */
    WIRE_IDLE_GAP_MS = 350,
};

#endif
