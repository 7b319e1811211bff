/* The kernel's floor: the least that a server can spend on a game's traffic. On each tick it
 * receives and decrypts what has come, and encrypts and sends its packets, all in batches. It has
 * no protocol and no game. */
#ifndef TOOLS_BENCH_FLOOR_FLOOR_H
#define TOOLS_BENCH_FLOOR_FLOOR_H

#include "protocol/udp/socket_address.h"

/* Packets are for each client on each tick, on average. Bytes are in each, before encryption. */
typedef struct traffic {
    uint32_t clients, tick_rate;
    double down_packets, up_packets;
    uint32_t down_bytes, up_bytes;
} traffic;

typedef struct floor_result {
    uint64_t ticks, sent, received;
    double seconds, cpu_seconds;
} floor_result;

/* Measures for `seconds`, once it has heard from every client. */
bool floor_serve(int socket, const traffic *load, double seconds, floor_result *result,
                 error *problem);

/* Plays every client, each on a socket of its own, until `stop` is readable or closed. */
bool floor_play(const net_address *server, const traffic *load, int stop, error *problem);

#endif
