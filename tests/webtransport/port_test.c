/* The server's UDP port, as a stranger meets it. Both sides run in the test's own thread. */
#include "common/base/little_endian.h"
#include "common/base/random.h"
#include "common/cli/log.h"
#include "server/web/webtransport_server.h"
#include "tests/net/fixture.h"
#include "tests/support/udp_relay.h"
#include "tests/webtransport/bare_client.h"

#include <sodium.h>
#include <unistd.h>

static web_config config = { .origins = (const char *const[]){ "https://game.example", NULL } };
static certificate_store *certificates;
static const webtransport_endpoint *server;
static webtransport_target target;
static bare_client clients[16];
static udp_relay router;
static const webtransport_role sends_no_request;
static FILE *log_file;

/* It also hides a sanitizer's report, so only the tests that read the log call it. */
static void capture_log(void)
{
    log_file = tmpfile();
    dup2(fileno(log_file), STDERR_FILENO);
    log_set_level(LOG_INFO);
}

static uint32_t count_logged(const char *part)
{
    char text[1 << 14] = "";
    cr_assert_geq(pread(fileno(log_file), text, sizeof text - 1, 0), 0);
    uint32_t count = 0;
    for (const char *at = text; (at = strstr(at, part)); at++)
        count++;
    return count;
}

static void dial(const char *ip, uint16_t port)
{
    target.address = loopback_net_address(ip, port);
}

static uint16_t start_on(const char *ip, connections_config limits)
{
    error problem;
    limits.max_clients = 8;
    limits.idle_timeout_ms = 60000;
    limits.handshake_timeout_ms = limits.handshake_timeout_ms ? limits.handshake_timeout_ms : 60000;
    fixture_start(limits);
    config.limits = &limits;
    certificates = certificates_open(&config, time(NULL), &problem);
    net_address local = loopback_net_address(ip, 0);
    webtransport_server *opened = webtransport_server_open(&local, &config, certificates, &problem);
    cr_assert(opened && net_add(fixture.server, webtransport_server_as_transport(opened), &problem),
              "%s", problem.text);
    server = (webtransport_endpoint *)opened;

    uint16_t port = webtransport_server_port(opened);
    cr_assert(webtransport_target_init(&target, &(host_port){ "127.0.0.1", port }, &problem));
    certificate_hashes hashes = certificates_hashes(certificates);
    for (uint32_t i = 0; i < hashes.count; i++)
        sodium_hex2bin(target.hashes.items[target.hashes.count++], WEBTRANSPORT_HASH_BYTES,
                       hashes.hex[i], 2 * WEBTRANSPORT_HASH_BYTES, NULL, NULL, NULL);
    return port;
}

static uint16_t start(connections_config limits)
{
    return start_on("127.0.0.1", limits);
}

static void run(void)
{
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        bare_poll(&clients[i]);
    if (router.port)
        udp_relay_run(&router);
    run_server();
}

static void stop(void)
{
    net_close(fixture.server, "the test is over");
    fixture.server = NULL;
    AWAIT(!uv_loop_alive(&fixture.loop), run());
    fixture_stop();
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        bare_free(&clients[i]);
    if (router.port)
        udp_relay_close(&router);
    webtransport_target_free(&target);
    certificates_close(certificates);
}

TestSuite(port, .fini = stop);

static uint32_t connections_kept(void)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < server->slots.count; i++)
        count += server->slots.items[i].session != NULL;
    return count;
}

static void expect_opened(bare_client *client, const char *from)
{
    uint32_t before = server->opened;
    bare_connect(client, &target, from);
    AWAIT(server->opened > before || !client->session, run());
    cr_assert(client->opened, "%s", client->ending.text);
}

static void expect_ending(bare_client *client, const char *reason)
{
    AWAIT(!client->session, run());
    assert_contains(client->ending.text, reason);
}

static void expect_refused(const char *from, const char *reason)
{
    bare_client *client = &clients[COUNT_OF(clients) - 1];
    bare_connect(client, &target, from);
    expect_ending(client, reason);
    cr_assert_not(client->opened);
    bare_free(client);
}

/* Makes the server keep a connection that will never go on. */
static void leave_half_open(const char *from)
{
    bare_client *client = &clients[COUNT_OF(clients) - 1];
    uint64_t read = server->socket.datagrams;
    uint32_t before = connections_kept();
    bare_connect(client, &target, from);
    for (bare_poll(client); connections_kept() == before; read = server->socket.datagrams)
        AWAIT(server->socket.datagrams > read, (bare_poll(client), run_server()));
    bare_free(client);
}

/* Before an address is proved. */

typedef struct datagram {
    uint8_t bytes[1500];
    ssize_t size;
} datagram;

static datagram await_datagram(int socket, void (*step)(void))
{
    datagram got;
    AWAIT((got.size = recv(socket, got.bytes, sizeof got.bytes, 0)) > 0, step());
    return got;
}

static void send_to_server(int socket, const datagram *sent)
{
    sendto(socket, sent->bytes, (size_t)sent->size, 0, (struct sockaddr *)&router.server,
           sizeof router.server);
}

static void poll_first_client(void)
{
    bare_poll(&clients[0]);
}

/* The test takes the client's datagrams from the NAT, and sends them on as it likes. */
static datagram intercept_first_packet(void)
{
    udp_relay_open(&router, start((connections_config){ 0 }), &(link_conditions){ 0 });
    dial("127.0.0.1", router.port);
    bare_connect(&clients[0], &target, "127.0.0.1");
    return await_datagram(router.inside, poll_first_client);
}

Test(port, a_first_packet_gets_a_smaller_retry_and_no_state)
{
    datagram initial = intercept_first_packet();
    for (int i = 0; i < 20; i++) {
        send_to_server(router.outside, &initial);
        datagram reply = await_datagram(router.outside, run_server);
        cr_assert_eq(reply.bytes[0] & 0xf0, 0xf0, "not a Retry");
        cr_assert_lt(reply.size, initial.size / 4);
    }
    cr_expect_eq(connections_kept(), 0);
}

Test(port, a_flood_of_first_packets_is_answered_only_in_part)
{
    datagram initial = intercept_first_packet();
    for (int i = 0; i < 80; i++)
        send_to_server(router.outside, &initial);
    server->base.ops->poll((transport *)server);
    uint32_t replies = 0;
    while (recv(router.outside, initial.bytes, sizeof initial.bytes, 0) > 0)
        replies++;
    cr_expect(replies > 0 && replies <= 64, "%u", replies);
}

Test(port, a_token_works_only_from_the_address_that_it_was_sent_to)
{
    datagram initial = intercept_first_packet();
    send_to_server(router.outside, &initial);
    datagram retry = await_datagram(router.outside, run_server);
    socket_address client = socket_address_of(&clients[0].via->endpoint.socket.local, AF_INET);
    while (recv(router.inside, initial.bytes, sizeof initial.bytes, 0) > 0)
        continue;
    sendto(router.inside, retry.bytes, (size_t)retry.size, 0, &client.any, sizeof client.v4);
    datagram with_token = await_datagram(router.inside, poll_first_client);

    int other = loopback_socket("127.0.0.2");
    send_to_server(other, &with_token);
    cr_expect_lt(await_datagram(other, run_server).size, with_token.size / 4);
    cr_expect_eq(connections_kept(), 0);
    close(other);

    send_to_server(router.outside, &with_token);
    AWAIT(connections_kept() == 1, run_server());
}

Test(port, junk_and_short_packets_get_no_answer_and_another_version_is_offered_ours)
{
    datagram initial = intercept_first_packet(), junk;
    uint64_t random = 1;
    for (junk.size = 0; junk.size < 1200; junk.size += 13) {
        for (ssize_t i = 0; i < junk.size; i++)
            junk.bytes[i] = junk.size % 2 ? initial.bytes[i] : (uint8_t)random_next(&random);
        send_to_server(router.outside, &junk);
    }
    memcpy(initial.bytes + 1, "\x1a\x2a\x3a\x4a", 4);
    send_to_server(router.outside, &initial);

    datagram first_reply = await_datagram(router.outside, run_server);
    cr_expect_arr_eq(first_reply.bytes + 1, "\0\0\0\0", 4);
    cr_expect_arr_eq(first_reply.bytes + first_reply.size - 4, "\0\0\0\1", 4);
    cr_expect_eq(connections_kept(), 0);
}

/* Limits. */

Test(port, half_open_connections_are_limited_and_expire)
{
    start((connections_config){ .max_pending = 2, .handshake_timeout_ms = 3000 });
    capture_log();
    leave_half_open("127.0.0.2");
    bare_connect(&clients[0], &target, "127.0.0.3");
    clients[0].session->role = &sends_no_request;
    AWAIT(connections_kept() == 2, run());
    expect_refused("127.0.0.4", "busy with other handshakes");

    expect_ending(&clients[0], "no WebTransport session was opened in time");
    AWAIT(connections_kept() == 0, run());
    cr_expect_eq(count_logged("127.0.0.3"), 0);
    cr_expect_eq(count_logged("could not open WebTransport: the QUIC handshake took too long"), 1);
    expect_opened(&clients[1], "127.0.0.4");
}

Test(port, an_address_over_its_limit_is_told_why_and_then_gets_no_connection)
{
    start((connections_config){ .max_per_address = 1 });
    expect_opened(&clients[0], "127.0.0.2");
    expect_opened(&clients[1], "127.0.0.2");
    expect_ending(&clients[1], "closed the connection");
    assert_contains(clients[1].goodbye.text, "this address has too many connections");
    AWAIT(connections_kept() == 1, run());

    leave_half_open("127.0.0.2");
    expect_refused("127.0.0.2", "this address has too many connections");
    expect_opened(&clients[2], "127.0.0.3");
    for (int i = 3; i < 6; i++)
        expect_opened(&clients[i], "127.0.0.1");
}

/* Addresses. */

Test(port, replies_leave_from_the_address_that_was_dialled)
{
    dial("127.0.0.5", start_on("0.0.0.0", (connections_config){ 0 }));
    expect_opened(&clients[0], "127.0.0.1");
}

/* A client that only listens would never show the server its new address. */
static void run_and_chatter(void)
{
    if (clients[0].session)
        bare_write(&clients[0], QUIC_CONTROL_STREAM, "\x21\0", 2);
    run();
}

Test(port, a_connection_follows_its_client_but_not_to_an_address_that_is_over_its_limit)
{
    uint16_t port = start((connections_config){ .max_per_address = 1 });
    leave_half_open("127.0.0.3");
    leave_half_open("127.0.0.3");
    udp_relay_open(&router, port, &(link_conditions){ 0 });
    dial("127.0.0.1", router.port);
    expect_opened(&clients[0], "127.0.0.1");

    const transport_peer *peer = &server->slots.items[2].session->peer;
    udp_relay_move(&router, "127.0.0.2");
    AWAIT(peer->address.ip[15] == 2, run_and_chatter());
    uint32_t acks = clients[0].session->quic.acks;
    AWAIT(clients[0].session->quic.acks > acks + 3, run_and_chatter());

    udp_relay_move(&router, "127.0.0.3");
    AWAIT(!clients[0].session, run_and_chatter());
    assert_contains(clients[0].ending.text, "this address has too many connections");
}

Test(port, a_stranger_who_knows_a_connections_id_cannot_end_it)
{
    struct sockaddr_in address = loopback_address("127.0.0.1", start((connections_config){ 0 }));
    expect_opened(&clients[0], "127.0.0.1");
    const webtransport_session *session = server->slots.items[0].session;
    int stranger = loopback_socket("127.0.0.2");
    uint64_t random = 1;
    for (int i = 0; i < 1000; i++) {
        uint8_t packet[1200];
        for (size_t at = 0; at < sizeof packet; at++)
            packet[at] = (uint8_t)random_next(&random);
        packet[0] = 0x40 | (packet[0] & 0x3f);
        le_store_64(packet + 1, session->quic.ids.items[0]);
        sendto(stranger, packet, sizeof packet, 0, (struct sockaddr *)&address, sizeof address);
        server->base.ops->poll((transport *)server);
    }
    close(stranger);
    cr_expect_lt(session->peer.received_bytes, 20000);
    cr_expect_eq(session->stage, WEBTRANSPORT_OPEN);
}

/* Certificates. */

Test(port, a_rotation_keeps_connections_and_the_hashes_that_pages_hold)
{
    start((connections_config){ 0 });
    expect_opened(&clients[0], "127.0.0.1");
    bare_connect(&clients[1], &target, "127.0.0.1");
    AWAIT(connections_kept() == 2, run());

    certificates_refresh(certificates, time(NULL) + CERTIFICATE_ROTATION_S + 1);
    AWAIT(server->opened == 2, run());
    expect_opened(&clients[2], "127.0.0.1");
    bare_write(&clients[0], QUIC_MESSAGE_STREAM, "\1\0\0\0x", 5);
    AWAIT(*clients[0].goodbye.text, run());

    target.hashes.count = 1;
    expect_refused("127.0.0.1", "TLS failed");
}

Test(port, failed_handshakes_are_logged_with_their_reason_but_not_without_end)
{
    start((connections_config){ 0 });
    capture_log();
    target.hashes = (webtransport_hashes){ .count = 1 };
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        bare_connect(&clients[i], &target, "127.0.0.1");
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        expect_ending(&clients[i], "TLS failed");
        assert_contains(clients[i].via->failure.text, "none of the hashes");
    }
    AWAIT(connections_kept() == 0, run());
    cr_expect_eq(count_logged("the client closed the connection (TLS: Certificate is bad)"), 10);
    cr_expect_eq(count_logged("no more of these"), 1);
}

/* Requests and streams. */

static void expect_status(http3_field field, const char *value, const char *status, const char *log)
{
    http3_headers usual = target.request;
    snprintf(target.request.values[field], HTTP3_MAX_FIELD, "%s", value);
    expect_refused("127.0.0.1", status);
    AWAIT(count_logged(log), run());
    target.request = usual;
}

Test(port, only_a_connect_to_the_path_from_an_allowed_origin_opens_a_session)
{
    start((connections_config){ 0 });
    capture_log();
    expect_status(HTTP3_METHOD, "GET", "400", "not a WebTransport CONNECT");
    expect_status(HTTP3_PROTOCOL, "websocket", "400", "not a WebTransport CONNECT");
    expect_status(HTTP3_PATH, "/tickwire/play2", "404", "'/tickwire/play2'");
    expect_status(HTTP3_ORIGIN, "https://other.example", "403", "'https://other.example'");
    expect_status(HTTP3_ORIGIN, "https://game.example\nx", "malformed", "origin is repeated or");

    snprintf(target.request.values[HTTP3_ORIGIN], HTTP3_MAX_FIELD, "https://game.example");
    snprintf(target.request.values[HTTP3_PATH], HTTP3_MAX_FIELD, "/tickwire/play?from=menu");
    expect_opened(&clients[0], "127.0.0.1");
}

/* The bytes go before those that the client writes itself. */
static void expect_bad_start(quic_stream stream, const void *bytes, size_t size, const char *reason)
{
    bare_client *client = &clients[0];
    bare_connect(client, &target, "127.0.0.1");
    send_queue_free(&client->session->quic.queues[stream]);
    if (stream != QUIC_CONTROL_STREAM) {
        client->session->role = &sends_no_request;
        AWAIT(!client->session->quic.tls, run());
        for (quic_stream each = 0; each <= stream; each++)
            ngtcp2_conn_open_bidi_stream(client->session->quic.conn, &(int64_t){ 0 }, NULL);
    }
    bare_write(client, stream, bytes, size);
    expect_ending(client, reason);
    bare_free(client);
}

Test(port, a_bad_frame_ends_its_connection_with_the_reason)
{
    start((connections_config){ 0 });
    expect_bad_start(QUIC_CONTROL_STREAM, "\0\x07\1\0", 4, "type 0x7 came before the settings");
    expect_bad_start(QUIC_CONTROL_STREAM, "\0\x04\1\x33", 4, "settings are cut short");
    expect_bad_start(QUIC_REQUEST_STREAM, "\0\1x", 3, "type 0x0 came before the headers");
    expect_bad_start(QUIC_REQUEST_STREAM, "\1\x50\1", 3, "4097 bytes is over the limit");
    expect_bad_start(QUIC_REQUEST_STREAM, "\1\3\x7f\x7f\x7f", 5, "not valid QPACK");
    expect_bad_start(QUIC_MESSAGE_STREAM, "\x40\x41\0", 3, "came before its WebTransport session");
    expect_bad_start(QUIC_MESSAGE_STREAM, "\x40\x41\4", 3, "does not belong");
}

Test(port, the_largest_unreliable_message_arrives)
{
    start((connections_config){ 0 });
    expect_opened(&clients[0], "127.0.0.1");
    static const uint8_t zeros[WEBTRANSPORT_MAX_UNRELIABLE];
    webtransport_endpoint_send(&clients[0].session->peer,
                               &(message){ MESSAGE_UNRELIABLE, .data = zeros, sizeof zeros });
    AWAIT(*clients[0].goodbye.text, run()); /* it is no offer */
}

Test(port, a_length_over_the_limit_gets_a_goodbye_before_its_message_is_sent)
{
    start((connections_config){ 0 });
    expect_opened(&clients[0], "127.0.0.1");
    bare_write(&clients[0], QUIC_MESSAGE_STREAM, "\xff\xff\xff\xff", 4);
    expect_ending(&clients[0], "closed the connection");
    assert_contains(clients[0].goodbye.text, "4294967295 bytes is over the limit");
}

Test(port, a_client_gets_no_third_stream_and_ending_one_of_its_two_ends_the_connection)
{
    start((connections_config){ 0 });
    expect_opened(&clients[0], "127.0.0.1");
    ngtcp2_conn *conn = clients[0].session->quic.conn;
    cr_expect_eq(ngtcp2_conn_get_streams_bidi_left(conn), 0);

    uint8_t packet[DATAGRAM_MAX_SENT];
    ngtcp2_ssize size =
        ngtcp2_conn_write_stream(conn, NULL, NULL, packet, sizeof packet, NULL,
                                 NGTCP2_WRITE_STREAM_FLAG_FIN, 0, NULL, 0, clock_now_ns());
    send(clients[0].via->endpoint.socket.descriptor, packet, (size_t)size, 0);
    expect_ending(&clients[0], "closed the session");
}

/* ngtcp2 gives a stream's place back if it is reset before any of its data has come. */
Test(port, resetting_unused_streams_earns_no_more_of_them)
{
    start((connections_config){ 0 });
    expect_opened(&clients[0], "127.0.0.1");
    ngtcp2_conn *conn = clients[0].session->quic.conn;
    int64_t id;
    while (ngtcp2_conn_open_uni_stream(conn, &id, NULL) == 0)
        cr_assert_eq(quic_reset_stream(conn, id), 0);
    webtransport_endpoint_wake(clients[0].session);
    AWAIT(!clients[0].session || ngtcp2_conn_open_uni_stream(conn, &id, NULL) == 0, run());
    cr_assert_not_null(clients[0].session, "%s", clients[0].ending.text);

    uint8_t packet[DATAGRAM_MAX_SENT];
    ngtcp2_ssize size = ngtcp2_conn_write_stream(conn, NULL, NULL, packet, sizeof packet, NULL, 0,
                                                 id, (const uint8_t *)"!", 1, clock_now_ns());
    send(clients[0].via->endpoint.socket.descriptor, packet, (size_t)size, 0);
    AWAIT(*clients[0].goodbye.text, run());
    assert_contains(clients[0].goodbye.text, "too many streams");
}
