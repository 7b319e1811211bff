#define _GNU_SOURCE
#include "tools/bench/floor/floor.h"

#include "common/cli/clock.h"
#include "protocol/enet/enet_format.h"
#include "protocol/secure/cipher.h"

#include <errno.h>
#include <poll.h>
#include <sodium.h>
#include <time.h>
#include <unistd.h>

enum {
    BATCH = 64,
    HEADERS = 2 + ENET_UNSEQUENCED_BYTES + CIPHER_NUMBER_BYTES, /* as long as the daemon's */
    JOIN_LIMIT_SECONDS = 30,
};

static const uint8_t key[CIPHER_KEY_BYTES], nonce[crypto_aead_chacha20poly1305_ietf_NPUBBYTES];

typedef struct floor_server {
    int socket;
    const traffic *load;
    floor_result totals;
    bool is_known[UINT16_MAX + 1]; /* by port */
    struct sockaddr_in clients[UINT16_MAX + 1];
    uint32_t client_count;
    double owed_packets;

    struct mmsghdr headers[BATCH];
    struct iovec payloads[BATCH];
    struct sockaddr_in addresses[BATCH];
    uint8_t bytes[BATCH][DATAGRAM_MAX_RECEIVED];
} floor_server;

/* Returns the datagram's size. */
static size_t encrypt_packet(uint8_t *bytes, size_t size)
{
    static const uint8_t plain[DATAGRAM_MAX_SENT];
    crypto_aead_chacha20poly1305_ietf_encrypt(bytes + HEADERS, NULL, plain, size, NULL, 0, NULL,
                                              nonce, key);
    return HEADERS + size + CIPHER_TAG_BYTES;
}

static bool decrypt_packet(const uint8_t *bytes, size_t size)
{
    uint8_t plain[DATAGRAM_MAX_RECEIVED];
    return size > HEADERS &&
           crypto_aead_chacha20poly1305_ietf_decrypt(plain, NULL, NULL, bytes + HEADERS,
                                                     size - HEADERS, NULL, 0, nonce, key) == 0;
}

static void await_tick(uint64_t *due_ns, uint32_t tick_rate)
{
    *due_ns += 1000000000 / tick_rate;
    struct timespec due = { (time_t)(*due_ns / 1000000000), (long)(*due_ns % 1000000000) };
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
}

/* The server. */

static void prepare(floor_server *self, size_t i, size_t size)
{
    self->payloads[i] = (struct iovec){ self->bytes[i], size };
    self->headers[i].msg_hdr = (struct msghdr){ .msg_name = &self->addresses[i],
                                                .msg_namelen = sizeof self->addresses[i],
                                                .msg_iov = &self->payloads[i],
                                                .msg_iovlen = 1 };
}

static bool receive_batch(floor_server *self)
{
    for (size_t i = 0; i < BATCH; i++)
        prepare(self, i, sizeof self->bytes[i]);
    int count = recvmmsg(self->socket, self->headers, BATCH, 0, NULL);
    for (int i = 0; i < count; i++) {
        if (!decrypt_packet(self->bytes[i], self->headers[i].msg_len))
            continue;
        self->totals.received++;
        if (!self->is_known[self->addresses[i].sin_port])
            self->clients[self->client_count++] = self->addresses[i];
        self->is_known[self->addresses[i].sin_port] = true;
    }
    return count == BATCH;
}

static void send_batch(floor_server *self, uint32_t count)
{
    int sent = count ? sendmmsg(self->socket, self->headers, count, 0) : 0;
    self->totals.sent += sent > 0 ? (uint64_t)sent : 0;
}

static void run_tick(floor_server *self, uint64_t *due_ns)
{
    while (receive_batch(self))
        continue;
    uint32_t count = 0;
    for (uint32_t client = 0; client < self->client_count; client++) {
        self->owed_packets += self->load->down_packets;
        while (self->owed_packets >= 1) {
            self->owed_packets--;
            self->addresses[count] = self->clients[client];
            prepare(self, count, encrypt_packet(self->bytes[count], self->load->down_bytes));
            count = (count + 1) % BATCH;
            send_batch(self, count ? 0 : BATCH);
        }
    }
    send_batch(self, count);
    self->totals.ticks++;
    await_tick(due_ns, self->load->tick_rate);
}

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

bool floor_serve(int socket, const traffic *load, double seconds, floor_result *result,
                 error *problem)
{
    floor_server *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return false;
    self->socket = socket;
    self->load = load;
    uint64_t due_ns = clock_now_ns();
    while (self->client_count < load->clients &&
           self->totals.ticks < (uint64_t)JOIN_LIMIT_SECONDS * load->tick_rate)
        run_tick(self, &due_ns);
    uint32_t joined = self->client_count;

    double start = clock_now_seconds(), start_cpu = cpu_seconds();
    self->totals = (floor_result){ 0 };
    while (joined >= load->clients && clock_now_seconds() < start + seconds)
        run_tick(self, &due_ns);
    *result = self->totals;
    result->seconds = clock_now_seconds() - start;
    result->cpu_seconds = cpu_seconds() - start_cpu;
    free(self);
    return joined >= load->clients ||
           error_fail(problem, "only %u of %u clients were heard", joined, load->clients);
}

/* The clients. */

static void play_until_stopped(const int *sockets, const traffic *load, int stop)
{
    uint8_t packet[DATAGRAM_MAX_RECEIVED] = { 0 }, received[DATAGRAM_MAX_RECEIVED];
    size_t size = encrypt_packet(packet, load->up_bytes);
    double owed_packets = 0;
    uint64_t due_ns = clock_now_ns();
    for (uint32_t first = 0; !poll(&(struct pollfd){ stop, POLLIN, 0 }, 1, 0); first++) {
        for (uint32_t i = 0; i < load->clients; i++) {
            int socket = sockets[(first + i) % load->clients];
            while (recv(socket, received, sizeof received, 0) > 0)
                continue;
            owed_packets += load->up_packets;
            while (owed_packets >= 1) {
                owed_packets--;
                send(socket, packet, size, 0);
            }
        }
        await_tick(&due_ns, load->tick_rate);
    }
}

bool floor_play(const net_address *server, const traffic *load, int stop, error *problem)
{
    int *sockets = allocate_or_fail(load->clients * sizeof *sockets, problem);
    socket_address to = socket_address_of(server, AF_INET);
    bool works = sockets;
    uint32_t opened = 0;
    for (; works && opened < load->clients; opened++) {
        sockets[opened] = socket_open(AF_INET, SOCK_DGRAM);
        works = (sockets[opened] >= 0 && connect(sockets[opened], &to.any, sizeof to.v4) == 0) ||
                error_fail(problem, "cannot open a client's socket: %s", strerror(errno));
    }
    if (works)
        play_until_stopped(sockets, load, stop);
    while (opened)
        close(sockets[--opened]);
    free(sockets);
    return works;
}
