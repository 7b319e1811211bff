/* The numbers on which both ends of a connection agree. */
#ifndef PROTOCOL_WIRE_WIRE_H
#define PROTOCOL_WIRE_WIRE_H

enum {
    WIRE_VERSION = 1,

    /* Apart, so that a lost control message holds back no snapshot. */
    WIRE_CHANNEL_RELIABLE = 0,   /* control messages, in order */
    WIRE_CHANNEL_UNRELIABLE = 1, /* snapshots and reports, sent unsequenced */
    WIRE_CHANNELS = 2,

    /* Bytes in an unreliable payload. The least is what ENet's smallest MTU leaves room for. */
    WIRE_MIN_PACKET = 500,
    WIRE_MAX_PACKET = 1200,

    /* Bytes in any one message. */
    WIRE_MAX_FROM_SERVER = 1 << 20,
    WIRE_MAX_FROM_CLIENT = 8192,

    WIRE_MAX_TICK_RATE = 240,
};

#endif
