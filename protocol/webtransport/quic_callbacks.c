#include "protocol/webtransport/quic_callbacks.h"

#include "common/base/little_endian.h"

#include <gnutls/crypto.h>
#include <malloc.h>

static int status_of(bool succeeded)
{
    return succeeded ? 0 : NGTCP2_ERR_CALLBACK_FAILURE;
}

/* Memory. */

static void *on_realloc(void *block, size_t size, void *context)
{
    quic_connection *self = context;
    size_t others = self->memory - malloc_usable_size(block);
    if (size > QUIC_MAX_MEMORY || others + size > QUIC_MAX_MEMORY)
        return NULL;
    void *moved = realloc(block, size ? size : 1);
    if (moved)
        self->memory = others + malloc_usable_size(moved);
    return moved;
}

static void *on_malloc(size_t size, void *context)
{
    return on_realloc(NULL, size, context);
}

static void *on_calloc(size_t count, size_t size, void *context)
{
    void *block = size && count > SIZE_MAX / size ? NULL : on_malloc(count * size, context);
    return block ? memset(block, 0, count * size) : NULL;
}

static void on_free(void *block, void *context)
{
    ((quic_connection *)context)->memory -= malloc_usable_size(block);
    free(block);
}

ngtcp2_mem quic_allocator(quic_connection *self)
{
    return (ngtcp2_mem){ self, on_malloc, on_free, on_calloc, on_realloc };
}

/* Connection ids and paths. */

static void on_random(uint8_t *bytes, size_t size, const ngtcp2_rand_ctx *context)
{
    (void)context;
    gnutls_rnd(GNUTLS_RND_NONCE, bytes, size);
}

bool quic_random_id(ngtcp2_cid *id)
{
    id->datalen = QUIC_ID_BYTES;
    return gnutls_rnd(GNUTLS_RND_RANDOM, id->data, id->datalen) == 0;
}

bool quic_add_id(quic_connection *self, const ngtcp2_cid *id)
{
    uint64_t key = le_load_64(id->data);
    return key && map_get(&self->host->slots, key) == MAP_ABSENT && array_push(&self->ids, key) &&
           map_put(&self->host->slots, key, self->slot);
}

/* We send no stateless resets, so their token need not be remembered. */
static int on_new_id(ngtcp2_conn *conn, ngtcp2_cid *id, uint8_t *reset_token, size_t size,
                     void *context)
{
    (void)conn, (void)size;
    return status_of(quic_random_id(id) && quic_add_id(context, id) &&
                     !gnutls_rnd(GNUTLS_RND_RANDOM, reset_token, NGTCP2_STATELESS_RESET_TOKENLEN));
}

static int on_retired_id(ngtcp2_conn *conn, const ngtcp2_cid *id, void *context)
{
    (void)conn;
    quic_connection *self = context;
    uint64_t key = le_load_64(id->data);
    map_remove(&self->host->slots, key);
    for (uint32_t i = 0; i < self->ids.count; i++)
        if (self->ids.items[i] == key)
            self->ids.items[i] = self->ids.items[--self->ids.count];
    return 0;
}

/* After a move ngtcp2 also checks the old path, which may well answer. */
static int on_path_validated(ngtcp2_conn *conn, uint32_t flags, QUIC_VALIDATED_PATH(path),
                             ngtcp2_path_validation_result result, void *context)
{
    (void)flags;
    if (result == NGTCP2_PATH_VALIDATION_RESULT_SUCCESS &&
        ngtcp2_path_eq(path, ngtcp2_conn_get_path(conn)))
        ((quic_connection *)context)->remote = socket_address_read(path->remote.addr);
    return 0;
}

/* Data. */

/* After the handshake TLS has only session tickets to say, which we do not use. */
static int on_tls_data(ngtcp2_conn *conn, ngtcp2_encryption_level level, uint64_t offset,
                       const uint8_t *data, size_t size, void *context)
{
    if (ngtcp2_conn_get_handshake_completed(conn))
        return 0;
    return ngtcp2_crypto_recv_crypto_data_cb(conn, level, offset, data, size, context);
}

static bool collect(quic_connection *self, message_kind kind, int64_t stream, const uint8_t *data,
                    size_t size)
{
    return message_batch_add(&self->host->arrived,
                             &(message){ kind, (uint32_t)stream, .data = data, .size = size });
}

static int on_stream_data(ngtcp2_conn *conn, uint32_t flags, int64_t stream, uint64_t offset,
                          const uint8_t *data, size_t size, void *context, void *stream_context)
{
    (void)offset, (void)stream_context;
    ngtcp2_conn_extend_max_offset(conn, size);
    return status_of(ngtcp2_conn_extend_max_stream_offset(conn, stream, size) == 0 &&
                     (!size || collect(context, MESSAGE_RELIABLE, stream, data, size)) &&
                     (!(flags & NGTCP2_STREAM_DATA_FLAG_FIN) ||
                      collect(context, MESSAGE_CLOSE, stream, NULL, 0)));
}

static int on_stream_reset(ngtcp2_conn *conn, int64_t stream, uint64_t size, uint64_t code,
                           void *context, void *stream_context)
{
    (void)conn, (void)size, (void)code, (void)stream_context;
    return status_of(collect(context, MESSAGE_CLOSE, stream, NULL, 0));
}

static int on_datagram(ngtcp2_conn *conn, uint32_t flags, const uint8_t *data, size_t size,
                       void *context)
{
    (void)conn, (void)flags;
    return status_of(collect(context, MESSAGE_UNRELIABLE, 0, data, size));
}

static int on_stream_acked(ngtcp2_conn *conn, int64_t stream, uint64_t offset, uint64_t size,
                           void *context, void *stream_context)
{
    (void)conn, (void)offset, (void)stream_context;
    quic_connection *self = context;
    for (quic_stream each = 0; each < QUIC_STREAMS; each++)
        if (quic_stream_id(self, each) == stream)
            send_queue_mark_acked(&self->queues[each], size);
    self->acks++;
    return 0;
}

static int on_datagram_acked(ngtcp2_conn *conn, uint64_t datagram, void *context)
{
    (void)conn, (void)datagram;
    ((quic_connection *)context)->acks++;
    return 0;
}

const ngtcp2_callbacks quic_callbacks = {
    .client_initial = ngtcp2_crypto_client_initial_cb,
    .recv_client_initial = ngtcp2_crypto_recv_client_initial_cb,
    .recv_retry = ngtcp2_crypto_recv_retry_cb,
    .encrypt = ngtcp2_crypto_encrypt_cb,
    .decrypt = ngtcp2_crypto_decrypt_cb,
    .hp_mask = ngtcp2_crypto_hp_mask_cb,
    .update_key = ngtcp2_crypto_update_key_cb,
    .delete_crypto_aead_ctx = ngtcp2_crypto_delete_crypto_aead_ctx_cb,
    .delete_crypto_cipher_ctx = ngtcp2_crypto_delete_crypto_cipher_ctx_cb,
    .get_path_challenge_data = ngtcp2_crypto_get_path_challenge_data_cb,
    .version_negotiation = ngtcp2_crypto_version_negotiation_cb,

    .rand = on_random,
    .get_new_connection_id = on_new_id,
    .remove_connection_id = on_retired_id,
    .path_validation = on_path_validated,
    .recv_crypto_data = on_tls_data,
    .recv_stream_data = on_stream_data,
    .stream_reset = on_stream_reset,
    .recv_datagram = on_datagram,
    .acked_stream_data_offset = on_stream_acked,
    .ack_datagram = on_datagram_acked,
};
