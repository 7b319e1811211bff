#include "tests/limits/bad_websockets.h"

#include "common/base/random.h"
#include "protocol/wire/wire.h"
#include "tests/limits/bad_players.h"
#include "tests/support/stalled.h"

#include <sys/socket.h>
#include <unistd.h>

#define UPGRADE                                                                \
    "GET " WIRE_WEB_PATH                                                       \
    " HTTP/1.1\r\nHost: test\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" \
    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"

static struct {
    bad_players players;
    int garbage_socket, stalled_socket;
    uint32_t garbage_refusals;
    uint64_t random;
} bad;

void bad_websockets_begin(const char *address)
{
    memset(&bad, 0, sizeof bad);
    bad_players_begin(&bad.players, "ws://", address);
    bad.garbage_socket = stalled_request(address, UPGRADE);
    bad.stalled_socket = stalled_request(address, "GET / HTTP/1.1\r\nHost:");
}

static void send_garbage(void)
{
    uint8_t bytes[1200];
    if (recv(bad.garbage_socket, bytes, sizeof bytes, MSG_DONTWAIT) == 0) {
        bad.garbage_refusals++;
        close(bad.garbage_socket);
        bad.garbage_socket = stalled_request(bad.players.target.address, UPGRADE);
        return;
    }
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)random_next(&bad.random);
    send(bad.garbage_socket, bytes, sizeof bytes, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void bad_websockets_step(void)
{
    send_garbage();
    send(bad.stalled_socket, " ", 1, MSG_NOSIGNAL);
    bad_players_step(&bad.players);
}

bool bad_websockets_were_told(void)
{
    return bad_players_were_told(&bad.players) && bad.garbage_refusals > 1;
}

void bad_websockets_end(void)
{
    close(bad.garbage_socket);
    close(bad.stalled_socket);
    bad_players_end(&bad.players);
}
