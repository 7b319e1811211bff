#include "tests/webtransport/quic_pair.h"

#include "server/web/self_signed.h"

#include <criterion/criterion.h>
#include <time.h>

static void on_send(void *context, const ngtcp2_path *path, const uint8_t *packet, size_t size)
{
    (void)path;
    quic_end *self = context;
    self->packets_sent++;
    cr_assert(size <= 1200 &&
              link_send(self->outgoing, &(message){ MESSAGE_UNRELIABLE, 0, self->host.now_ns / 1000,
                                                    packet, size }));
}

static void init_end(quic_end *self, uint16_t port, uint16_t other_port, simulated_link *outgoing)
{
    *self = (quic_end){ { self, on_send, NGTCP2_SECONDS, 30000, .window_bytes = 1 << 20 },
                        .outgoing = outgoing };
    self->quic.host = &self->host;
    struct sockaddr_in local = { .sin_family = AF_INET, .sin_port = port };
    struct sockaddr_in remote = { .sin_family = AF_INET, .sin_port = other_port };
    ngtcp2_path_storage_init(&self->path, (struct sockaddr *)&local, sizeof local,
                             (struct sockaddr *)&remote, sizeof remote, NULL);
    cr_assert_eq(gnutls_certificate_allocate_credentials(&self->credentials), 0);
}

static void count_arrivals(quic_end *self)
{
    message item;
    for (size_t cursor = 0; message_batch_next(&self->host.arrived, &cursor, &item);) {
        if (item.kind == MESSAGE_RELIABLE && !(item.connection & 2))
            self->stream_bytes_received += item.size;
        if (item.kind != MESSAGE_UNRELIABLE)
            continue;
        uint64_t silence_ns = self->host.now_ns - self->last_datagram_ns;
        if (self->datagrams_received++ && silence_ns > self->longest_silence_ns)
            self->longest_silence_ns = silence_ns;
        self->last_datagram_ns = self->host.now_ns;
    }
}

static void run_end(quic_pair *pair, quic_end *self, simulated_link *incoming)
{
    const ngtcp2_path *path = &self->path.path;
    bool urgent = false;
    self->host.now_ns += NGTCP2_MILLISECONDS;
    for (message packet; link_receive(incoming, self->host.now_ns / 1000, &packet);) {
        validated_initial initial;
        if (!self->quic.conn &&
            retry_validate(&pair->key, &self->host, path, packet.data, packet.size, &initial))
            cr_assert(quic_accept(&self->quic, path, &initial.header, &initial.original_id,
                                  self->credentials));
        if (!self->quic.conn)
            continue;
        quic_read(&self->quic, path, packet.data, packet.size);
        count_arrivals(self);
        urgent |= quic_is_urgent(&self->quic);
    }
    if (self->quic.ended)
        cr_assert_fail("%s", self->quic.failure.text);
    if (self->quic.conn && (urgent || quic_due_ns(&self->quic) <= self->host.now_ns))
        quic_write(&self->quic);
}

void pair_run(quic_pair *self, uint32_t duration_ms)
{
    while (duration_ms--) {
        run_end(self, &self->server, self->client.outgoing);
        run_end(self, &self->client, self->server.outgoing);
    }
}

void pair_open(quic_pair *self, const link_conditions *each_way, uint64_t seed)
{
    init_end(&self->client, 1, 2, link_create(each_way, seed));
    init_end(&self->server, 2, 1, link_create(each_way, ~seed));
    cr_assert_geq(self_signed_add(self->server.credentials, time(NULL)), 0);

    quic_connection *client = &self->client.quic;
    cr_assert(quic_connect(client, &self->client.path.path, self->client.credentials));
    quic_write(client);
    while (client->tls)
        pair_run(self, 1);
    for (quic_stream each = 0; each <= QUIC_MESSAGE_STREAM; each++) {
        cr_assert_eq(ngtcp2_conn_open_bidi_stream(client->conn, &(int64_t){ 0 }, NULL), 0);
        *quic_append(client, each, 1) = 0;
    }
    quic_write(client);
    while (self->server.stream_bytes_received < 2)
        pair_run(self, 1);
    client->holds_acks = self->server.quic.holds_acks = true;
}

void pair_set_conditions(quic_pair *self, const link_conditions *each_way)
{
    link_set_conditions(self->client.outgoing, each_way);
    link_set_conditions(self->server.outgoing, each_way);
}

static void free_end(quic_end *self)
{
    quic_free(&self->quic);
    cr_assert_eq(self->quic.memory, 0);
    map_free(&self->host.slots);
    message_batch_free(&self->host.arrived);
    link_destroy(self->outgoing);
    gnutls_certificate_free_credentials(self->credentials);
}

void pair_close(quic_pair *self)
{
    free_end(&self->client);
    free_end(&self->server);
}
