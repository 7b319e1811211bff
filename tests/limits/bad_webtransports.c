#include "tests/limits/bad_webtransports.h"

#include "common/base/random.h"
#include "tests/limits/bad_players.h"
#include "tests/support/loopback.h"
#include "tests/webtransport/bare_client.h"

#include <unistd.h>

enum { STEPS_PER_HANDSHAKE = 10 };

static struct {
    bad_players players;
    const webtransport_target *target;
    bare_client half_open, bad_frames;
    bool frames_refused;
    int garbage_socket;
    uint32_t steps;
    uint64_t random;
} bad;

void bad_webtransports_begin(const char *address)
{
    memset(&bad, 0, sizeof bad);
    bad_players_begin(&bad.players, "https://", address);
    bad.target = bad.players.target.shared;
    bad.garbage_socket = loopback_socket("127.0.0.2");
}

/* Every other datagram starts as a first packet does, and so is answered with a Retry. */
static void send_garbage(void)
{
    static const uint8_t initial[] = { 0xc0, 0, 0, 0, 1, 8, 1, 2, 3, 4, 5, 6, 7, 8, 0, 0, 0x44, 0 };
    socket_address server = socket_address_of(&bad.target->address, AF_INET);
    uint8_t bytes[DATAGRAM_MAX_SENT];
    for (int count = 0; count < 10; count++) {
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)random_next(&bad.random);
        memcpy(bytes, initial, count % 2 ? sizeof initial : 0);
        sendto(bad.garbage_socket, bytes, sizeof bytes, 0, &server.any, sizeof server.v4);
    }
}

/* It returns the Retry's token, and is never heard from again. */
static void leave_half_open(bool starts)
{
    if (starts) {
        bare_free(&bad.half_open);
        bare_connect(&bad.half_open, bad.target, "127.0.0.3");
    }
    if (!bad.half_open.via->endpoint.socket.datagrams)
        bare_poll(&bad.half_open);
}

static void send_bad_frames(bool may_start)
{
    static const uint8_t data_before_settings[] = { HTTP3_CONTROL_STREAM, 0, 1, 'x' };
    bare_client *client = &bad.bad_frames;
    if (!client->session && may_start) {
        bare_free(client);
        bare_connect(client, bad.target, "127.0.0.4");
        send_queue_free(&client->session->quic.queues[QUIC_CONTROL_STREAM]);
        bare_write(client, QUIC_CONTROL_STREAM, data_before_settings, sizeof data_before_settings);
    }
    bare_poll(client);
    bad.frames_refused |= strstr(client->ending.text, "came before the settings") != NULL;
}

void bad_webtransports_step(void)
{
    bool starts = bad.steps++ % STEPS_PER_HANDSHAKE == 0;
    send_garbage();
    leave_half_open(starts);
    send_bad_frames(starts);
    bad_players_step(&bad.players);
}

bool bad_webtransports_were_told(void)
{
    return bad_players_were_told(&bad.players) && bad.frames_refused;
}

void bad_webtransports_end(void)
{
    bare_free(&bad.half_open);
    bare_free(&bad.bad_frames);
    close(bad.garbage_socket);
    bad_players_end(&bad.players);
}
