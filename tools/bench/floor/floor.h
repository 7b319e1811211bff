/* The transport floor: the CPU time that ENet and the kernel cost a server that only receives and
 * sends. The server and its clients run as two processes, over loopback. */
#ifndef TOOLS_BENCH_FLOOR_FLOOR_H
#define TOOLS_BENCH_FLOOR_FLOOR_H

#include "common/base/error.h"

#include <enet/enet.h>

typedef struct traffic {
    uint32_t clients, tick_rate;
    uint32_t up_bytes;   /* in the one packet that a client sends each tick */
    uint32_t down_bytes; /* in each packet to a client */
    double down_packets; /* for each client on each tick, on average */
} traffic;

typedef struct floor_result {
    double seconds, cpu_seconds;
    uint64_t ticks, sent, received;
} floor_result;

/* Waits until every client has connected, and then measures for `seconds`. */
bool floor_serve(ENetHost *host, const traffic *load, double seconds, floor_result *result,
                 error *problem);

/* Runs the clients until the file descriptor `stop` is readable or closed. */
bool floor_load(const ENetAddress *server, const traffic *load, int stop, error *problem);

/* Receives and discards every waiting packet. Returns how many there were. */
uint32_t floor_drain(ENetHost *host);

/* Queues one unsequenced packet of zeros, if the peer is connected. */
bool floor_send(ENetPeer *peer, uint32_t size);

#endif
