/* ngtcp2, with all that differs between Debian 12's version 0.12 and version 1. The rest of the
 * code uses the names of version 1. */
#ifndef PROTOCOL_WEBTRANSPORT_NGTCP2_VERSIONS_H
#define PROTOCOL_WEBTRANSPORT_NGTCP2_VERSIONS_H

#include <ngtcp2/ngtcp2.h>
#include <ngtcp2/ngtcp2_crypto.h>
#include <ngtcp2/ngtcp2_crypto_gnutls.h>

#if NGTCP2_VERSION_NUM >= 0x010000

#define quic_reset_stream(conn, id) ngtcp2_conn_shutdown_stream_write(conn, 0, id, 0)

#define QUIC_BBR_2 NGTCP2_CC_ALGO_BBR
#define QUIC_TOKEN_OF(header) ((ngtcp2_vec){ (uint8_t *)(header)->token, (header)->tokenlen })
#define QUIC_VALIDATED_PATH(path) \
    const ngtcp2_path *path, __attribute__((unused)) const ngtcp2_path *old

static inline void quic_note_retry(ngtcp2_settings *settings, ngtcp2_transport_params *parameters,
                                   const ngtcp2_pkt_hd *initial)
{
    settings->token = initial->token;
    settings->tokenlen = initial->tokenlen;
    settings->token_type = NGTCP2_TOKEN_TYPE_RETRY;
    parameters->original_dcid_present = 1;
}

static inline ngtcp2_ccerr quic_received_close(ngtcp2_conn *conn)
{
    return *ngtcp2_conn_get_ccerr(conn);
}

#else

typedef ngtcp2_connection_close_error ngtcp2_ccerr;
typedef ngtcp2_crypto_level ngtcp2_encryption_level;

#define NGTCP2_CCERR_TYPE_TRANSPORT NGTCP2_CONNECTION_CLOSE_ERROR_CODE_TYPE_TRANSPORT
#define ngtcp2_ccerr_set_liberr ngtcp2_connection_close_error_set_transport_error_liberr
#define ngtcp2_ccerr_set_tls_alert ngtcp2_connection_close_error_set_transport_error_tls_alert
#define ngtcp2_ccerr_set_application_error ngtcp2_connection_close_error_set_application_error
#define quic_reset_stream(conn, id) ngtcp2_conn_shutdown_stream_write(conn, id, 0)

#define QUIC_BBR_2 NGTCP2_CC_ALGO_BBR2
#define QUIC_TOKEN_OF(header) ((header)->token)
#define QUIC_VALIDATED_PATH(path) const ngtcp2_path *path

static inline void quic_note_retry(ngtcp2_settings *settings, ngtcp2_transport_params *parameters,
                                   const ngtcp2_pkt_hd *initial)
{
    (void)parameters;
    settings->token = initial->token;
}

static inline ngtcp2_ccerr quic_received_close(ngtcp2_conn *conn)
{
    ngtcp2_ccerr received;
    ngtcp2_conn_get_connection_close_error(conn, &received);
    return received;
}

#endif
#endif
