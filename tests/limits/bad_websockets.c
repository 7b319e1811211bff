#include "tests/limits/bad_websockets.h"

#include "client_lib/connection/connection.h"
#include "common/base/random.h"
#include "common/cli/clock.h"
#include "protocol/wire/wire.h"
#include "tests/admin/stalled.h"
#include "tools/bot/target.h"

#include <criterion/criterion.h>
#include <sys/socket.h>
#include <unistd.h>

#define UPGRADE                                                                \
    "GET " WIRE_WEB_PATH                                                       \
    " HTTP/1.1\r\nHost: test\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" \
    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"

/* Those that join first. */
enum { SENDS_OVERSIZE, FLOODS, NEVER_READS, PLAYERS };

static const char *const reasons[NEVER_READS] = { "far over the limit", "more than 1000 messages" };

static struct {
    bot_target target;
    tw_client *players[PLAYERS];
    bool told[NEVER_READS];
    int garbage_socket, stalled_socket;
    uint32_t garbage_refusals;
    uint64_t random;
} bad;

void bad_websockets_begin(const char *address)
{
    char url[64];
    error problem;
    snprintf(url, sizeof url, "ws://%s", address);
    cr_assert(target_parse(&bad.target, url, &problem) && target_prepare(&bad.target, &problem));
    bad.garbage_socket = stalled_request(address, UPGRADE);
    bad.stalled_socket = stalled_request(address, "GET / HTTP/1.1\r\nHost:");
}

static void send_garbage(void)
{
    uint8_t bytes[1200];
    if (recv(bad.garbage_socket, bytes, sizeof bytes, MSG_DONTWAIT) == 0) {
        bad.garbage_refusals++;
        close(bad.garbage_socket);
        bad.garbage_socket = stalled_request(bad.target.address, UPGRADE);
        return;
    }
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)random_next(&bad.random);
    send(bad.garbage_socket, bytes, sizeof bytes, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* The flood's messages are of a type that the server skips, so only their rate is wrong. */
static void misbehave(size_t kind, connector *inside)
{
    static const uint8_t zeros[3 * WIRE_MAX_FROM_CLIENT];
    control_writer writer = { 0 };
    control_begin(&writer, "chatter", 0);
    message item = kind == FLOODS ? control_as_message(&writer)
                                  : (message){ MESSAGE_RELIABLE, .data = zeros, sizeof zeros };
    for (int i = 0; i < (kind == FLOODS ? 300 : 1); i++)
        cipher_send(&inside->keys.cipher, inside->active.peer, &item);
    inside->via->ops->flush(inside->via);
    control_writer_free(&writer);
}

static void step_player(size_t kind)
{
    tw_client **client = &bad.players[kind];
    if (!*client)
        *client =
            target_connect(&bad.target, &(tw_client_options){ .address = bad.target.address });
    if (kind == NEVER_READS && tw_client_get_status(*client)->snapshots_received)
        return;
    uint32_t state = tw_client_poll(*client, clock_now_seconds());
    connector *inside = client_context(*client);
    if (state == TW_CONNECTED && kind != NEVER_READS && inside->active.peer)
        misbehave(kind, inside);
    if (state != TW_CLOSED)
        return;
    if (kind != NEVER_READS)
        bad.told[kind] |= strstr(tw_client_error(*client), reasons[kind]) != NULL;
    tw_client_destroy(*client);
    *client = NULL;
}

void bad_websockets_step(void)
{
    send_garbage();
    send(bad.stalled_socket, " ", 1, MSG_NOSIGNAL);
    for (size_t kind = 0; kind < PLAYERS; kind++)
        step_player(kind);
}

bool bad_websockets_were_told(void)
{
    return bad.told[SENDS_OVERSIZE] && bad.told[FLOODS] && bad.garbage_refusals > 1;
}

void bad_websockets_end(void)
{
    for (size_t kind = 0; kind < PLAYERS; kind++)
        tw_client_destroy(bad.players[kind]);
    close(bad.garbage_socket);
    close(bad.stalled_socket);
    target_release(&bad.target);
}
