#include "server/web/webtransport_server.h"

#include "common/base/little_endian.h"
#include "common/base/map_counts.h"
#include "protocol/webtransport/endpoint.h"
#include "protocol/wire/wire.h"
#include "server/connection/address_text.h"
#include "server/net/net.h"
#include "server/web/origins.h"
#include "server/web/refusal_log.h"
#include "server/web/webtransport_retry.h"

#include <errno.h>
#include <gnutls/crypto.h>

enum {
    WINDOW_BYTES = 64 * 1024,

    /* A connection counts against the limits for this long at least, which makes them limits on the
     * rate of TLS handshakes too. */
    MIN_LIFE_MS = 1000,
};

typedef struct client {
    webtransport_session session;
    certificate *certificate;
    uint64_t accepted_ns;
    uint64_t address_key; /* under which it is counted; zero if it is not */
    bool is_pending;
    bool was_refused; /* and that was logged */
} client;

struct webtransport_server {
    webtransport_endpoint endpoint;
    const web_config *config;
    certificate_store *certificates;
    connections_config limits;
    retry_key key;

    uint32_t clients, pending;
    hash_map clients_by_address;

    refusal_log refusals;
};

static webtransport_server *server_of(const webtransport_session *session)
{
    return (webtransport_server *)webtransport_endpoint_of(session);
}

static void log_failure(webtransport_server *self, const net_address *address, const char *reason)
{
    refusal_log_write(&self->refusals, "%s could not open WebTransport: %s",
                      address_format(address).text, reason);
}

/* The limit for each address. */

/* Zero for an address with no limit. */
static uint64_t address_key(const webtransport_server *self, const net_address *address)
{
    bool is_limited = self->limits.max_per_address && !net_address_is_exempt(address);
    return is_limited ? net_address_host_key(address) : 0;
}

/* Up to twice the limit, a client gets far enough to be told that its address is over it. */
static bool check_address(const webtransport_server *self, uint64_t key, error *refusal)
{
    return !key ||
           map_count_of(&self->clients_by_address, key) < 2 * self->limits.max_per_address ||
           error_fail(refusal, "this address has too many connections");
}

/* A count that finds no memory is left out. */
static void count_under(webtransport_server *self, client *each, uint64_t key)
{
    if (each->address_key)
        map_count_down(&self->clients_by_address, each->address_key);
    bool counted = key && map_count_up(&self->clients_by_address, key);
    each->address_key = counted ? key : 0;
}

/* Connections. */

static void remove_client(webtransport_server *self, client *each)
{
    certificate *presented = each->certificate;
    count_under(self, each, 0);
    self->clients--;
    self->pending -= each->is_pending;
    webtransport_endpoint_remove(&each->session);
    certificate_release(presented);
}

static bool check_capacity(const webtransport_server *self, uint64_t key, error *refusal)
{
    const connections_config *limits = &self->limits;
    if (!check_address(self, key, refusal))
        return false;
    if (limits->max_pending && self->pending >= limits->max_pending)
        return error_fail(refusal, "the server is busy with other handshakes");
    return self->clients < limits->max_clients + CONNECTION_SPARES + limits->max_pending ||
           error_fail(refusal, "the server is full");
}

static client *add_client(webtransport_server *self, const ngtcp2_path *path,
                          const validated_initial *initial, uint64_t key)
{
    client *added = (client *)webtransport_endpoint_add(&self->endpoint, sizeof *added);
    if (!added)
        return NULL;
    added->certificate = certificate_acquire(self->certificates);
    added->accepted_ns = self->endpoint.host.now_ns;
    added->is_pending = true;
    self->clients++;
    self->pending++;
    count_under(self, added, key);
    if (quic_accept(&added->session.quic, path, &initial->header, &initial->original_id,
                    certificate_credentials(added->certificate)) &&
        webtransport_begin(&added->session, self->limits.handshake_timeout_ms))
        return added;
    remove_client(self, added);
    return NULL;
}

static webtransport_session *on_stranger(webtransport_endpoint *endpoint, const ngtcp2_path *path,
                                         const uint8_t *packet, size_t size)
{
    webtransport_server *self = (webtransport_server *)endpoint;
    validated_initial initial;
    if (!retry_validate(&self->key, &endpoint->host, path, packet, size, &initial))
        return NULL;

    net_address address = socket_address_read(path->remote.addr);
    uint64_t key = address_key(self, &address);
    error refusal = { .text = "the server is out of memory" };
    client *added =
        check_capacity(self, key, &refusal) ? add_client(self, path, &initial, key) : NULL;
    if (added)
        return &added->session;
    retry_refuse(&endpoint->host, path, &initial.header, NGTCP2_CONNECTION_REFUSED, refusal.text);
    log_failure(self, &address, refusal.text);
    return NULL;
}

/* Firefox makes a second connection beside each that it uses, and never sends a request on it. */
static bool was_spare(const webtransport_session *session)
{
    return !session->quic.tls && session->two_way[QUIC_REQUEST_STREAM].state == STREAM_AT_HEADERS &&
           session->quic.host->now_ns >= session->deadline_ns;
}

static void on_ended(webtransport_session *session)
{
    if (!session->was_opened && !((client *)session)->was_refused && !was_spare(session))
        log_failure(server_of(session), &session->peer.address, session->quic.failure.text);
}

/* The request. */

/* Returns the HTTP status. */
static unsigned judge_request(const web_config *config, const http3_headers *request,
                              error *refusal)
{
    const char *path = request->values[HTTP3_PATH], *origin = request->values[HTTP3_ORIGIN];
    if (strcmp(request->values[HTTP3_METHOD], "CONNECT") != 0 ||
        strcmp(request->values[HTTP3_PROTOCOL], "webtransport") != 0) {
        error_set(refusal, "its request is not a WebTransport CONNECT");
        return 400;
    }
    if (strcspn(path, "?") != strlen(WIRE_WEB_PATH) ||
        strncmp(path, WIRE_WEB_PATH, strlen(WIRE_WEB_PATH)) != 0) {
        error_set(refusal, "it asked for '%.100s', and not " WIRE_WEB_PATH, path);
        return 404;
    }
    if (!origin_is_allowed(config, *origin ? origin : NULL)) {
        error_set(refusal, "the origin '%.100s' is not allowed", origin);
        return 403;
    }
    return 200;
}

static bool on_headers(webtransport_session *session, const http3_headers *request, error *problem)
{
    webtransport_server *self = server_of(session);
    error refusal;
    unsigned status = judge_request(self->config, request, &refusal);
    if (status == 200) {
        session->stage = WEBTRANSPORT_AGREED;
    } else {
        log_failure(self, &session->peer.address, refusal.text);
        ((client *)session)->was_refused = true;
        webtransport_close(session, TRANSPORT_DRAIN);
    }
    http3_headers response = { .values[HTTP3_DRAFT_CHOSEN] = "draft02" };
    snprintf(response.values[HTTP3_STATUS], HTTP3_MAX_FIELD, "%u", status);
    return http3_write_headers(&session->quic.queues[QUIC_REQUEST_STREAM], &response) ||
           error_fail(problem, "the server is out of memory");
}

/* Sweeping. */

/* Moving must not be a way round the limit for each address. */
static void follow_move(webtransport_server *self, client *each)
{
    webtransport_session *session = &each->session;
    session->peer.address = session->quic.remote;
    uint64_t key = address_key(self, &session->peer.address);
    error refusal;
    if (key == each->address_key)
        return;
    if (!check_address(self, key, &refusal)) {
        quic_close(&session->quic, HTTP3_NO_ERROR, refusal.text);
        webtransport_endpoint_wake(session);
    }
    count_under(self, each, key);
}

static void sweep(transport *base, uint64_t now_us)
{
    webtransport_server *self = (webtransport_server *)base;
    for (uint32_t i = 0; i < self->endpoint.slots.count; i++) {
        client *each = (client *)self->endpoint.slots.items[i].session;
        if (!each)
            continue;
        if (each->is_pending && each->session.was_opened) {
            each->is_pending = false;
            self->pending--;
        }
        if (each->session.stage != WEBTRANSPORT_ENDED)
            follow_move(self, each);
        else if (now_us * 1000 >= each->accepted_ns + MIN_LIFE_MS * NGTCP2_MILLISECONDS)
            remove_client(self, each);
    }
}

/* The transport. */

static void flush_unreliable(transport *base)
{
    udp_flush(&((webtransport_endpoint *)base)->socket);
}

static transport_status status(const transport *base)
{
    const webtransport_endpoint *endpoint = (const webtransport_endpoint *)base;
    uint64_t due_ns = endpoint->earliest_ns;
    return (transport_status){ .peers = endpoint->opened,
                               .unsent = due_ns == 0,
                               .due_us = due_ns == UINT64_MAX ? 0 : due_ns / 1000,
                               .reads = endpoint->socket.datagrams,
                               .socket_errors = endpoint->socket.errors,
                               .dropped = endpoint->host.dropped };
}

static void destroy(transport *base)
{
    webtransport_server *self = (webtransport_server *)base;
    for (uint32_t i = 0; i < self->endpoint.slots.count; i++)
        if (self->endpoint.slots.items[i].session)
            remove_client(self, (client *)self->endpoint.slots.items[i].session);
    webtransport_endpoint_free(&self->endpoint);
    map_free(&self->clients_by_address);
    free(self);
}

webtransport_server *webtransport_server_open(const net_address *local, const web_config *config,
                                              certificate_store *certificates, error *problem)
{
    static const transport_ops ops = { .send = webtransport_endpoint_send,
                                       .close = webtransport_endpoint_close,
                                       .flush = webtransport_endpoint_flush,
                                       .poll = webtransport_endpoint_poll,
                                       .destroy = destroy };
    static const webtransport_role role = { SERVER_TRANSPORT_MAX_MESSAGE,
                                            .on_headers = on_headers };
    webtransport_server *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    *self = (webtransport_server){
        .endpoint = { { &ops, .kind = TRANSPORT_WEBTRANSPORT },
                      &role,
                      .on_stranger = on_stranger,
                      .on_ended = on_ended },
        .config = config,
        .certificates = certificates,
        .limits = *config->limits,
    };
    webtransport_endpoint_init(&self->endpoint, self->limits.idle_timeout_ms, WINDOW_BYTES);
    if (gnutls_rnd(GNUTLS_RND_KEY, self->key.secret, sizeof self->key.secret) == 0 &&
        udp_listen(&self->endpoint.socket, local, NET_SOCKET_BUFFER_BYTES))
        return self;
    error_set(problem, "%s", strerror(errno));
    destroy(&self->endpoint.base);
    return NULL;
}

uint16_t webtransport_server_port(const webtransport_server *self)
{
    return self->endpoint.socket.local.port;
}

server_transport webtransport_server_as_transport(webtransport_server *self)
{
    static const server_transport_ops ops = { sweep, flush_unreliable, status };
    return (server_transport){ &self->endpoint.base, &ops, self->endpoint.socket.descriptor };
}
