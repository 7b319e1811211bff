/* Starts and frees a connection: its QUIC parameters, and its TLS session. */
#include "protocol/webtransport/quic_callbacks.h"

enum {
    /* The first resend of a handshake waits three times this. ngtcp2's own guess makes that 1 s. */
    INITIAL_ROUND_TRIP_MS = 100,

    /* What we promise: the hold, after ngtcp2's own wait of an eighth of the round trip. */
    MAX_ACK_DELAY_MS = QUIC_ACK_HOLD_MS + 25,

    ONE_WAY_WINDOW_BYTES = 4096,
};

/* QUIC needs TLS 1.3 without its disguise as 1.2. AES-128 is the cheapest cipher on servers. */
static const char TLS_PRIORITIES[] =
    "NORMAL:-VERS-ALL:+VERS-TLS1.3:-CIPHER-ALL:+AES-128-GCM:+CHACHA20-POLY1305:+AES-256-GCM:"
    "-GROUP-ALL:+GROUP-X25519:+GROUP-SECP256R1:+GROUP-SECP384R1:%DISABLE_TLS13_COMPAT_MODE";

static ngtcp2_settings settings_for(const quic_host *host)
{
    ngtcp2_settings settings;
    ngtcp2_settings_default(&settings);
    settings.initial_ts = host->now_ns;
    settings.initial_rtt = INITIAL_ROUND_TRIP_MS * NGTCP2_MILLISECONDS;
    settings.handshake_timeout = UINT64_MAX; /* the deadline covers the request too */
    settings.max_tx_udp_payload_size = DATAGRAM_MAX_SENT;
    settings.no_pmtud = 1;

    /* Cubic and Reno take all loss for congestion, and starve a game on a lossy link. */
    settings.cc_algo = QUIC_BBR_2;
    return settings;
}

static ngtcp2_transport_params parameters_for(const quic_host *host)
{
    ngtcp2_transport_params parameters;
    ngtcp2_transport_params_default(&parameters);
    parameters.initial_max_streams_uni = QUIC_ONE_WAY_STREAMS;
    parameters.initial_max_stream_data_uni = ONE_WAY_WINDOW_BYTES;
    parameters.initial_max_stream_data_bidi_local = host->window_bytes;
    parameters.initial_max_stream_data_bidi_remote = host->window_bytes;
    parameters.initial_max_data = host->window_bytes;
    parameters.max_idle_timeout = host->idle_timeout_ms * NGTCP2_MILLISECONDS * 2;
    parameters.max_ack_delay = MAX_ACK_DELAY_MS * NGTCP2_MILLISECONDS;
    parameters.max_udp_payload_size = DATAGRAM_MAX_RECEIVED;
    parameters.max_datagram_frame_size = DATAGRAM_MAX_RECEIVED;
    parameters.active_connection_id_limit = 4; /* each move to a new address takes one */
    return parameters;
}

static ngtcp2_conn *conn_of_tls(ngtcp2_crypto_conn_ref *link)
{
    return ((quic_connection *)link->user_data)->conn;
}

static bool start_tls(quic_connection *self, gnutls_certificate_credentials_t credentials)
{
    unsigned role = self->is_server ? GNUTLS_SERVER : GNUTLS_CLIENT;
    if (gnutls_init(&self->tls, role | GNUTLS_NO_TICKETS | GNUTLS_NO_END_OF_EARLY_DATA) != 0) {
        self->tls = NULL;
        return false;
    }
    self->tls_link = (ngtcp2_crypto_conn_ref){ conn_of_tls, self };
    gnutls_session_set_ptr(self->tls, &self->tls_link);
    ngtcp2_conn_set_tls_native_handle(self->conn, self->tls);

    gnutls_datum_t protocol = { (unsigned char *)"h3", 2 };
    return gnutls_priority_set_direct(self->tls, TLS_PRIORITIES, NULL) == 0 &&
           (self->is_server ? ngtcp2_crypto_gnutls_configure_server_session(self->tls)
                            : ngtcp2_crypto_gnutls_configure_client_session(self->tls)) == 0 &&
           gnutls_credentials_set(self->tls, GNUTLS_CRD_CERTIFICATE, credentials) == 0 &&
           gnutls_alpn_set_protocols(self->tls, &protocol, 1, GNUTLS_ALPN_MANDATORY) == 0;
}

bool quic_accept(quic_connection *self, const ngtcp2_path *path, const ngtcp2_pkt_hd *initial,
                 const ngtcp2_cid *original_id, gnutls_certificate_credentials_t credentials)
{
    self->is_server = true;
    self->remote = socket_address_read(path->remote.addr);
    self->allocator = quic_allocator(self);

    ngtcp2_settings settings = settings_for(self->host);
    ngtcp2_transport_params parameters = parameters_for(self->host);
    parameters.initial_max_streams_bidi = QUIC_CLIENT_TWO_WAY_STREAMS;
    parameters.original_dcid = *original_id;
    parameters.retry_scid = initial->dcid;
    parameters.retry_scid_present = 1;
    quic_note_retry(&settings, &parameters, initial);

    /* We chose this id for the Retry, so it serves the connection too. */
    ngtcp2_conn *created;
    if (!quic_add_id(self, &initial->dcid) ||
        ngtcp2_conn_server_new(&created, &initial->scid, &initial->dcid, path, initial->version,
                               &quic_callbacks, &settings, &parameters, &self->allocator, self))
        return false;
    self->conn = created;
    return start_tls(self, credentials);
}

bool quic_connect(quic_connection *self, const ngtcp2_path *path,
                  gnutls_certificate_credentials_t credentials)
{
    self->remote = socket_address_read(path->remote.addr);
    self->allocator = quic_allocator(self);

    ngtcp2_settings settings = settings_for(self->host);
    ngtcp2_transport_params parameters = parameters_for(self->host);
    ngtcp2_cid ours, theirs;
    ngtcp2_conn *created;
    if (!quic_random_id(&ours) || !quic_random_id(&theirs) || !quic_add_id(self, &ours) ||
        ngtcp2_conn_client_new(&created, &theirs, &ours, path, NGTCP2_PROTO_VER_V1, &quic_callbacks,
                               &settings, &parameters, &self->allocator, self))
        return false;
    self->conn = created;
    return start_tls(self, credentials);
}

void quic_free(quic_connection *self)
{
    ngtcp2_conn_del(self->conn);
    if (self->tls)
        gnutls_deinit(self->tls);
    for (quic_stream each = 0; each < QUIC_STREAMS; each++)
        send_queue_free(&self->queues[each]);
    for (uint32_t i = 0; i < self->ids.count; i++)
        map_remove(&self->host->slots, self->ids.items[i]);
    array_free(&self->ids);
}
