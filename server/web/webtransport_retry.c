#include "server/web/webtransport_retry.h"

#include "protocol/webtransport/quic_callbacks.h"

#define TOKEN_LIFETIME_NS (10 * NGTCP2_SECONDS)

static void reply(const quic_host *host, const ngtcp2_path *path, const uint8_t *packet,
                  ngtcp2_ssize size)
{
    if (size > 0)
        host->send(host->context, path, packet, (size_t)size);
}

static void offer_version_1(const quic_host *host, const ngtcp2_path *path,
                            const ngtcp2_version_cid *ids)
{
    uint8_t packet[DATAGRAM_MAX_SENT];
    reply(host, path, packet,
          ngtcp2_pkt_write_version_negotiation(packet, sizeof packet, 0x40, ids->scid, ids->scidlen,
                                               ids->dcid, ids->dcidlen,
                                               &(uint32_t){ NGTCP2_PROTO_VER_V1 }, 1));
}

static void send_retry(const retry_key *key, const quic_host *host, const ngtcp2_path *path,
                       const ngtcp2_pkt_hd *initial)
{
    uint8_t token[NGTCP2_CRYPTO_MAX_RETRY_TOKENLEN], packet[DATAGRAM_MAX_SENT];
    ngtcp2_cid next_id;
    if (!quic_random_id(&next_id))
        return;
    ngtcp2_ssize token_size = ngtcp2_crypto_generate_retry_token(
        token, key->secret, sizeof key->secret, initial->version, path->remote.addr,
        path->remote.addrlen, &next_id, &initial->dcid, host->now_ns);
    if (token_size > 0)
        reply(host, path, packet,
              ngtcp2_crypto_write_retry(packet, sizeof packet, initial->version, &initial->scid,
                                        &next_id, &initial->dcid, token, (size_t)token_size));
}

void retry_refuse(const quic_host *host, const ngtcp2_path *path, const ngtcp2_pkt_hd *initial,
                  uint64_t code, const char *reason)
{
    uint8_t packet[DATAGRAM_MAX_SENT];
    reply(host, path, packet,
          ngtcp2_crypto_write_connection_close(packet, sizeof packet, initial->version,
                                               &initial->scid, &initial->dcid, code,
                                               (const uint8_t *)reason, strlen(reason)));
}

/* A client pads its first packet, so that no answer can be larger. */
static bool read_initial(const quic_host *host, const ngtcp2_path *path, const uint8_t *packet,
                         size_t size, ngtcp2_pkt_hd *header)
{
    ngtcp2_version_cid ids;
    if (size < NGTCP2_MAX_UDP_PAYLOAD_SIZE)
        return false;
    int status = ngtcp2_pkt_decode_version_cid(&ids, packet, size, QUIC_ID_BYTES);
    if ((status && status != NGTCP2_ERR_VERSION_NEGOTIATION) || !ids.version)
        return false;
    if (ids.version != NGTCP2_PROTO_VER_V1) {
        offer_version_1(host, path, &ids);
        return false;
    }
    return ngtcp2_accept(header, packet, size) == 0;
}

bool retry_validate(const retry_key *key, const quic_host *host, const ngtcp2_path *path,
                    const uint8_t *packet, size_t size, validated_initial *validated)
{
    ngtcp2_pkt_hd *header = &validated->header;
    if (!read_initial(host, path, packet, size, header))
        return false;

    /* A token of another kind is one that an earlier server at this address gave out. */
    ngtcp2_vec token = QUIC_TOKEN_OF(header);
    if (!token.len || token.base[0] != NGTCP2_CRYPTO_TOKEN_MAGIC_RETRY) {
        send_retry(key, host, path, header);
        return false;
    }
    if (header->dcid.datalen == QUIC_ID_BYTES &&
        ngtcp2_crypto_verify_retry_token(&validated->original_id, token.base, token.len,
                                         key->secret, sizeof key->secret, header->version,
                                         path->remote.addr, path->remote.addrlen, &header->dcid,
                                         TOKEN_LIFETIME_NS, host->now_ns) == 0)
        return true;
    retry_refuse(host, path, header, NGTCP2_INVALID_TOKEN, "");
    return false;
}
