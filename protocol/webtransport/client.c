#include "protocol/webtransport/client.h"

#include "protocol/secure/cipher.h"
#include "protocol/wire/wire.h"

#include <errno.h>
#include <gnutls/crypto.h>

enum { WINDOW_BYTES = 512 * 1024 };

static webtransport_client *client_of(const webtransport_session *session)
{
    return (webtransport_client *)webtransport_endpoint_of(session);
}

/* The target. */

static void write_request(http3_headers *request, const host_port *name)
{
    *request = (http3_headers){ { [HTTP3_METHOD] = "CONNECT",
                                  [HTTP3_PROTOCOL] = "webtransport",
                                  [HTTP3_SCHEME] = "https",
                                  [HTTP3_PATH] = WIRE_WEB_PATH,
                                  [HTTP3_DRAFT_OFFERED] = "1" } };
    snprintf(request->values[HTTP3_AUTHORITY], HTTP3_MAX_FIELD, "%s:%u", name->host, name->port);
}

bool webtransport_target_init(webtransport_target *self, const host_port *name, error *problem)
{
    *self = (webtransport_target){ .name = *name };
    write_request(&self->request, name);
    if (!socket_resolve(name, &self->address, problem))
        return false;
    return gnutls_certificate_allocate_credentials(&self->trust) == 0 ||
           error_fail(problem, "out of memory");
}

void webtransport_target_free(webtransport_target *self)
{
    if (self->trust)
        gnutls_certificate_free_credentials(self->trust);
}

/* The server's certificate. */

bool webtransport_hashes_include(const webtransport_hashes *self, const uint8_t *hash)
{
    for (uint32_t i = 0; i < self->count; i++)
        if (memcmp(hash, self->items[i], WEBTRANSPORT_HASH_BYTES) == 0)
            return true;
    return false;
}

static bool check_hash(gnutls_session_t tls, const webtransport_target *target, error *problem)
{
    unsigned count = 0;
    const gnutls_datum_t *chain = gnutls_certificate_get_peers(tls, &count);
    uint8_t hash[WEBTRANSPORT_HASH_BYTES];
    if (count && gnutls_hash_fast(GNUTLS_DIG_SHA256, chain->data, chain->size, hash) == 0 &&
        (webtransport_hashes_include(&target->hashes, hash) ||
         (target->is_published && target->is_published(target, hash))))
        return true;
    return error_fail(problem, "the certificate has none of the hashes that the server published");
}

static bool check_authority(gnutls_session_t tls, const char *host, error *problem)
{
    unsigned status;
    gnutls_datum_t text;
    if (gnutls_certificate_verify_peers3(tls, host, &status) != 0)
        return error_fail(problem, "the certificate cannot be read");
    if (!status)
        return true;
    if (gnutls_certificate_verification_status_print(status, GNUTLS_CRT_X509, &text, 0) != 0)
        return error_fail(problem, "the certificate is not trusted");
    error_set(problem, "%s", (const char *)text.data);
    gnutls_free(text.data);
    return false;
}

static int verify_server(gnutls_session_t tls)
{
    const ngtcp2_crypto_conn_ref *link = gnutls_session_get_ptr(tls);
    webtransport_client *self = client_of(
        (webtransport_session *)((char *)link->user_data - offsetof(webtransport_session, quic)));
    const webtransport_target *target = self->target;
    bool trusted =
        target->hashes.count
            ? check_hash(tls, target, &self->failure)
            : check_authority(tls, address_bare_host(&target->name).text, &self->failure);
    return trusted ? 0 : GNUTLS_E_CERTIFICATE_ERROR;
}

/* The request. */

static bool on_settings(webtransport_session *session, bool offers_webtransport, error *problem)
{
    send_queue *request = &session->quic.queues[QUIC_REQUEST_STREAM];
    int64_t id;
    if (!offers_webtransport)
        return error_fail(problem, "the server speaks HTTP/3, but not WebTransport");
    return (ngtcp2_conn_open_bidi_stream(session->quic.conn, &id, NULL) == 0 &&
            id == quic_stream_id(&session->quic, QUIC_REQUEST_STREAM) &&
            http3_write_headers(request, &client_of(session)->target->request)) ||
           error_fail(problem, "cannot send the request");
}

static bool on_headers(webtransport_session *session, const http3_headers *response, error *problem)
{
    const char *status = response->values[HTTP3_STATUS];
    return *status == '2' ? webtransport_open(session, problem)
                          : error_fail(problem, "the server answered with the status %.3s", status);
}

static void on_ended(webtransport_session *session)
{
    webtransport_client *self = client_of(session);
    if (!session->was_opened && session->is_held && !*self->failure.text)
        self->failure = session->quic.failure;
}

/* The transport. */

static bool start_session(webtransport_client *self, webtransport_session *session)
{
    const webtransport_target *target = self->target;
    int family = socket_family(&target->address);
    socket_address local = socket_address_of(&self->endpoint.socket.local, family);
    socket_address remote = socket_address_of(&target->address, family);
    socklen_t size = socket_address_size(&remote.any);
    ngtcp2_path path = { .local = { &local.any, size }, .remote = { &remote.any, size } };
    if (!quic_connect(&session->quic, &path, target->trust))
        return false;
    gnutls_session_set_verify_function(session->quic.tls, verify_server);

    /* TLS may not name a server by its address. The caller has the deadline for opening. */
    const char *host = target->name.host;
    return (socket_host_is_literal(&target->name) ||
            gnutls_server_name_set(session->quic.tls, GNUTLS_NAME_DNS, host, strlen(host)) == 0) &&
           webtransport_begin(session, UINT32_MAX);
}

static transport_peer *connect_to_server(transport *base)
{
    webtransport_client *self = (webtransport_client *)base;
    webtransport_session *session = webtransport_endpoint_add(&self->endpoint, sizeof *session);
    if (!session)
        return NULL;
    if (!start_session(self, session)) {
        webtransport_endpoint_remove(session);
        return NULL;
    }
    self->failure = (error){ 0 };
    session->is_held = true;
    return &session->peer;
}

static bool poll_socket(transport *base)
{
    webtransport_endpoint *endpoint = (webtransport_endpoint *)base;
    bool unfinished = webtransport_endpoint_poll(base);
    for (uint32_t i = 0; i < endpoint->slots.count; i++) {
        webtransport_session *session = endpoint->slots.items[i].session;
        if (session && session->stage == WEBTRANSPORT_ENDED)
            webtransport_endpoint_remove(session);
    }
    return unfinished;
}

static void destroy(transport *base)
{
    webtransport_endpoint_free((webtransport_endpoint *)base);
    free(base);
}

webtransport_client *webtransport_client_open(const webtransport_target *target,
                                              uint32_t timeout_ms, error *problem)
{
    static const transport_ops ops = { connect_to_server,
                                       webtransport_endpoint_send,
                                       webtransport_endpoint_close,
                                       webtransport_endpoint_flush,
                                       poll_socket,
                                       destroy };
    static const webtransport_role role = { WIRE_MAX_FROM_SERVER + CIPHER_TAG_BYTES, on_headers,
                                            on_settings };
    webtransport_client *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    self->target = target;
    self->endpoint = (webtransport_endpoint){ { &ops, .kind = TRANSPORT_WEBTRANSPORT },
                                              &role,
                                              .on_ended = on_ended };
    webtransport_endpoint_init(&self->endpoint, timeout_ms, WINDOW_BYTES);
    if (udp_connect(&self->endpoint.socket, &target->address))
        return self;
    error_set(problem, "cannot open a socket: %s", strerror(errno));
    destroy(&self->endpoint.base);
    return NULL;
}

bool webtransport_client_retarget(webtransport_client *self, const webtransport_target *target,
                                  error *problem)
{
    socket_address remote = socket_address_of(&target->address, socket_family(&target->address));
    if (!socket_connect(self->endpoint.socket.descriptor, &remote.any))
        return error_fail(problem, "cannot reach %.100s: %s", target->name.host, strerror(errno));
    self->target = target;
    return true;
}
