#include "protocol/websocket/upgrade.h"

#include "common/base/text.h"

#include <gnutls/crypto.h>
#include <sodium.h>
#include <string.h>

#define ACCEPT_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
#define ACCEPT_HEADER "\r\nSec-WebSocket-Accept:"

enum { NONCE_BYTES = 16, KEY_LENGTH = 24, SHA1_BYTES = 20 };

bool upgrade_accept_key(const char *key, char accept[UPGRADE_ACCEPT_SIZE])
{
    if (strlen(key) != KEY_LENGTH)
        return false;
    char joined[KEY_LENGTH + sizeof ACCEPT_SUFFIX];
    uint8_t digest[SHA1_BYTES];
    snprintf(joined, sizeof joined, "%s" ACCEPT_SUFFIX, key);
    return gnutls_hash_fast(GNUTLS_DIG_SHA1, joined, sizeof joined - 1, digest) == 0 &&
           sodium_bin2base64(accept, UPGRADE_ACCEPT_SIZE, digest, sizeof digest,
                             sodium_base64_VARIANT_ORIGINAL);
}

bool upgrade_begin(upgrade_request *self, const host_port *server, const char *path,
                   byte_queue *output)
{
    uint8_t nonce[NONCE_BYTES];
    char key[KEY_LENGTH + 1], request[1024];
    randombytes_buf(nonce, sizeof nonce);
    sodium_bin2base64(key, sizeof key, nonce, sizeof nonce, sodium_base64_VARIANT_ORIGINAL);
    snprintf(request, sizeof request,
             "GET %.200s HTTP/1.1\r\nHost: %s:%u\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
             "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\n\r\n",
             path, server->host, server->port, key);
    *self = (upgrade_request){ 0 };
    return upgrade_accept_key(key, self->accept) &&
           byte_queue_add(output, request, strlen(request));
}

static bool check_response(const upgrade_request *self, error *problem)
{
    if (strncmp(self->response, "HTTP/1.1 101", strlen("HTTP/1.1 101")) != 0) {
        char status[80];
        text_copy_printable(status, sizeof status, self->response, strcspn(self->response, "\r"));
        return error_fail(problem, "the answer was '%s'", status);
    }
    const char *header = strcasestr(self->response, ACCEPT_HEADER);
    const char *value = header ? header + strlen(ACCEPT_HEADER) : "";
    return strncmp(value + strspn(value, " \t"), self->accept, strlen(self->accept)) == 0 ||
           error_fail(problem, "the answer lacks the right Sec-WebSocket-Accept");
}

static bool is_complete(const upgrade_request *self)
{
    return self->response_size >= 4 &&
           memcmp(self->response + self->response_size - 4, "\r\n\r\n", 4) == 0;
}

bool upgrade_read_response(upgrade_request *self, const uint8_t **data, size_t *size,
                           error *problem)
{
    for (; *size && !is_complete(self); ++*data, --*size) {
        if (self->response_size == UPGRADE_MAX_RESPONSE)
            return error_fail(problem, "the answer's headers are over %d bytes",
                              UPGRADE_MAX_RESPONSE);
        self->response[self->response_size++] = (char)**data;
    }
    if (!is_complete(self))
        return true;
    self->accepted = check_response(self, problem);
    return self->accepted;
}
