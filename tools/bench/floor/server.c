#include "tools/bench/floor/floor.h"

#include "common/cli/clock.h"
#include "protocol/wire/wire.h"

#include <time.h>

enum {
    DATAGRAMS_PER_SERVICE = 256, /* ENet stops there, even if more are waiting */
    BATCHES_PER_TICK = 4,        /* each service call walks every peer, so few are best */
    JOIN_LIMIT_SECONDS = 20,
};

typedef struct server {
    ENetHost *host;
    const traffic *load;
    uint64_t next_batch_ns;
    double pending_packets;
    floor_result totals;
} server;

uint32_t floor_drain(ENetHost *host)
{
    do {
        host->totalReceivedPackets = 0;
        enet_host_service(host, NULL, 0);
    } while (host->totalReceivedPackets >= DATAGRAMS_PER_SERVICE);

    uint32_t packets = 0;
    for (ENetEvent event; enet_host_check_events(host, &event) > 0;) {
        if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            enet_packet_destroy(event.packet);
            packets++;
        }
    }
    return packets;
}

bool floor_send(ENetPeer *peer, uint32_t size)
{
    static const char zeros[WIRE_MAX_PACKET];
    /* Turns off ENet's throttle, which would drop packets whenever the round trip rises. */
    peer->packetThrottle = ENET_PEER_PACKET_THROTTLE_SCALE;
    ENetPacket *packet = enet_packet_create(zeros, size, ENET_PACKET_FLAG_UNSEQUENCED);
    if (packet && enet_peer_send(peer, WIRE_CHANNEL_UNRELIABLE, packet) == 0)
        return true;
    enet_packet_destroy(packet);
    return false;
}

static void run_tick(server *self)
{
    for (int batch = 0; batch < BATCHES_PER_TICK; batch++) {
        uint64_t due_ns = self->next_batch_ns +=
            1000000000 / self->load->tick_rate / BATCHES_PER_TICK;
        struct timespec due = { (time_t)(due_ns / 1000000000), (long)(due_ns % 1000000000) };
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        self->totals.received += floor_drain(self->host);
    }
    for (size_t i = 0; i < self->host->peerCount; i++) {
        self->pending_packets += self->load->down_packets;
        while (self->pending_packets >= 1) {
            self->pending_packets--;
            self->totals.sent += floor_send(&self->host->peers[i], self->load->down_bytes);
        }
    }
    enet_host_flush(self->host);
    self->totals.ticks++;
}

static void run_for(server *self, double seconds)
{
    self->totals = (floor_result){ 0 };
    double start_seconds = clock_now_seconds();
    clock_t start_cpu = clock();
    do {
        run_tick(self);
        self->totals.seconds = clock_now_seconds() - start_seconds;
    } while (self->totals.seconds < seconds);
    self->totals.cpu_seconds = (double)(clock() - start_cpu) / CLOCKS_PER_SEC;
}

bool floor_serve(ENetHost *host, const traffic *load, double seconds, floor_result *result,
                 error *problem)
{
    server self = { .host = host, .load = load, .next_batch_ns = clock_now_ns() };
    for (int waited = 0; host->connectedPeers < load->clients && waited < JOIN_LIMIT_SECONDS;
         waited++)
        run_for(&self, 1);
    if (host->connectedPeers == load->clients)
        run_for(&self, seconds);
    *result = self.totals;
    return host->connectedPeers == load->clients ||
           error_fail(problem, "only %zu of %u clients are connected", host->connectedPeers,
                      load->clients);
}
