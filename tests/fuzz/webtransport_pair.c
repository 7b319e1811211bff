#include "tests/fuzz/webtransport_pair.h"

#include "protocol/webtransport/session.h"
#include "server/web/self_signed.h"
#include "server/web/webtransport_retry.h"

#include <time.h>

/* A command's first byte is the end that acts, plus twice a stream or a time. */
enum { EXCHANGE, SEND, APPEND, DATAGRAM, NEW_STREAM, RESET, CLOSE, VERBS };
enum { CLIENT, SERVER, ENDS };
enum { MAX_MESSAGE_BYTES = 3000, TIMEOUT_MS = 5000 };

typedef struct pair_end {
    webtransport_session session;
    transport via;
    quic_host host;
    ngtcp2_path_storage path;
    message_batch sent; /* packets that have yet to arrive */
    uint32_t received;
} pair_end;

static gnutls_certificate_credentials_t credentials[ENDS];

/* What each end does by itself. */

static void on_packet(void *context, const ngtcp2_path *path, const uint8_t *packet, size_t size)
{
    (void)path;
    pair_end *self = context;
    REQUIRE(message_batch_add(&self->sent, &(message){ .data = packet, .size = size }));
}

static void on_opened(void *context, transport_peer *peer)
{
    (void)context, (void)peer;
}

static void on_received(void *context, transport_peer *peer, const message *item)
{
    (void)peer;
    pair_end *self = context;
    REQUIRE(item->size <= MAX_MESSAGE_BYTES && self->session.stage == WEBTRANSPORT_OPEN);
    self->received++;
}

static bool write_headers(webtransport_session *self)
{
    return http3_write_headers(&self->quic.queues[QUIC_REQUEST_STREAM],
                               &(http3_headers){ .values[HTTP3_STATUS] = "200" });
}

static bool send_request(webtransport_session *self, bool offers_webtransport, error *problem)
{
    return (offers_webtransport &&
            ngtcp2_conn_open_bidi_stream(self->quic.conn, &(int64_t){ 0 }, NULL) == 0 &&
            write_headers(self)) ||
           error_fail(problem, "cannot send the request");
}

static bool on_headers(webtransport_session *self, const http3_headers *headers, error *problem)
{
    (void)headers;
    if (!self->quic.is_server)
        return webtransport_open(self, problem);
    self->stage = WEBTRANSPORT_AGREED;
    return write_headers(self);
}

/* The connection. */

static void open_end(pair_end *self, int side)
{
    static const webtransport_role roles[ENDS] = {
        [CLIENT] = { MAX_MESSAGE_BYTES, on_headers, send_request },
        [SERVER] = { MAX_MESSAGE_BYTES, .on_headers = on_headers },
    };
    *self = (pair_end){
        { .peer.via = &self->via, .role = &roles[side], .quic.host = &self->host },
        .via.listener = { self, on_opened, .received = on_received },
        .host = { self, on_packet, NGTCP2_SECONDS, TIMEOUT_MS, .window_bytes = 1 << 16 },
    };
    struct sockaddr_in local = { .sin_family = AF_INET, .sin_port = (uint16_t)(1 + side) };
    struct sockaddr_in remote = { .sin_family = AF_INET, .sin_port = (uint16_t)(2 - side) };
    ngtcp2_path_storage_init(&self->path, (struct sockaddr *)&local, sizeof local,
                             (struct sockaddr *)&remote, sizeof remote, NULL);
    if (!credentials[side])
        REQUIRE(gnutls_certificate_allocate_credentials(&credentials[side]) == 0 &&
                (side == CLIENT || self_signed_add(credentials[side], time(NULL)) >= 0));
}

static void close_end(pair_end *self)
{
    webtransport_free(&self->session);
    REQUIRE(self->session.quic.memory == 0);
    map_free(&self->host.slots);
    message_batch_free(&self->host.arrived);
    message_batch_free(&self->sent);
}

static bool is_live(const pair_end *self)
{
    return self->session.quic.conn && !self->session.quic.ended;
}

static void receive_packets(pair_end *self, message_batch *packets)
{
    webtransport_session *session = &self->session;
    const ngtcp2_path *path = &self->path.path;
    message packet;
    for (size_t cursor = 0; message_batch_next(packets, &cursor, &packet);) {
        validated_initial first;
        if (!session->quic.conn && retry_validate(&(retry_key){ { 1 } }, &self->host, path,
                                                  packet.data, packet.size, &first))
            REQUIRE(quic_accept(&session->quic, path, &first.header, &first.original_id,
                                credentials[SERVER]) &&
                    webtransport_begin(session, TIMEOUT_MS));
        if (is_live(self))
            webtransport_receive(session, path, packet.data, packet.size);
    }
    message_batch_clear(packets);
}

static void exchange(pair_end ends[ENDS], uint32_t delay_ms)
{
    for (int side = 0; side < ENDS; side++) {
        ends[side].host.now_ns += (1 + delay_ms) * NGTCP2_MILLISECONDS;
        receive_packets(&ends[side], &ends[!side].sent);
        if (is_live(&ends[side]))
            webtransport_write(&ends[side].session);
    }
}

/* The script. */

static void send_on_new_stream(pair_end *self, bool is_last, message item)
{
    ngtcp2_conn *conn = self->session.quic.conn;
    int64_t id;
    uint8_t packet[DATAGRAM_MAX_SENT];
    if (!self->session.quic.has_control_stream || ngtcp2_conn_open_uni_stream(conn, &id, NULL) != 0)
        return;
    /* ngtcp2 keeps the address, to send the bytes again. */
    static uint8_t kept[DATAGRAM_MAX_SENT];
    ngtcp2_vec bytes = { kept, item.size < sizeof kept ? item.size : sizeof kept };
    memcpy(kept, item.data, bytes.len);
    ngtcp2_ssize size = ngtcp2_conn_writev_stream(conn, NULL, NULL, packet, sizeof packet, NULL,
                                                  is_last ? NGTCP2_WRITE_STREAM_FLAG_FIN : 0, id,
                                                  &bytes, bytes.len > 0, self->host.now_ns);
    if (size > 0)
        on_packet(self, NULL, packet, (size_t)size);
}

static void execute(void *context, const command *next)
{
    pair_end *ends = context, *self = &ends[command_byte(next, 0) % ENDS];
    quic_connection *quic = &self->session.quic;
    uint8_t argument = command_byte(next, 0) / ENDS;
    message item = command_rest(next, MESSAGE_RELIABLE);
    if (next->verb == EXCHANGE)
        exchange(ends, 20U * argument);
    else if (!is_live(self))
        return;
    else if (next->verb == SEND)
        REQUIRE(webtransport_send(&self->session, &item));
    else if (next->verb == APPEND && item.size)
        memcpy(quic_append(quic, argument % QUIC_STREAMS, item.size), item.data, item.size);
    else if (next->verb == DATAGRAM && item.size && item.size <= QUIC_MAX_DATAGRAM)
        quic_write_datagram(quic, &(ngtcp2_vec){ (uint8_t *)item.data, item.size }, 1);
    else if (next->verb == NEW_STREAM)
        send_on_new_stream(self, argument % 2, item);
    else if (next->verb == RESET)
        ngtcp2_conn_shutdown_stream(quic->conn, argument % 32, 0);
    else if (next->verb == CLOSE)
        webtransport_close(&self->session, argument % 3);
}

void webtransport_pair_run(const uint8_t *data, size_t size)
{
    pair_end ends[ENDS];
    open_end(&ends[CLIENT], CLIENT);
    open_end(&ends[SERVER], SERVER);
    webtransport_session *client = &ends[CLIENT].session;
    REQUIRE(quic_connect(&client->quic, &ends[CLIENT].path.path, credentials[CLIENT]) &&
            webtransport_begin(client, TIMEOUT_MS));
    while (client->quic.tls)
        exchange(ends, 0);
    script_run(data, size, VERBS, execute, ends);
    exchange(ends, 0);
    exchange(ends, 0);
    target_accepted += ends[CLIENT].received == 2 && ends[SERVER].received == 2;
    close_end(&ends[CLIENT]);
    close_end(&ends[SERVER]);
}

void webtransport_pair_make_seeds(uint8_t first_byte, seed_sink *emit)
{
    script seed = { 0 };
    REQUIRE(array_push(&seed, first_byte));
    for (int i = 0; i < 4; i++)
        script_add(&seed, EXCHANGE, NULL, 0);
    for (uint8_t side = CLIENT; side <= (uint8_t)SERVER; side++) {
        script_add_with(&seed, SEND, side, "reliable", 8);
        script_add_with(&seed, DATAGRAM, side, "\0unreliable", 11);
        script_add_with(&seed, APPEND, side + ENDS * QUIC_CONTROL_STREAM, "\x21\2hi", 4);
        script_add_with(&seed, NEW_STREAM, side, "\x21", 1);
    }
    script_emit(&seed, emit);
}
