/* The certificate that the web port presents: one from files, which is read again when they change,
 * or else one that it makes and rotates. A connection keeps the one that it began with. */
#ifndef SERVER_WEB_CERTIFICATES_H
#define SERVER_WEB_CERTIFICATES_H

#include "server/web/config.h"

#include <gnutls/gnutls.h>

enum { CERTIFICATE_ROTATION_S = 10 * 24 * 60 * 60, CERTIFICATE_MAX_HASHES = 2 };

typedef struct certificate certificate;
typedef struct certificate_store certificate_store;

typedef struct certificate_hashes {
    uint32_t count;                       /* zero for a certificate from files */
    char hex[CERTIFICATE_MAX_HASHES][65]; /* SHA-256 of the current one, then of the next */
} certificate_hashes;

/* The config must outlive the store. Times are seconds since 1970. */
certificate_store *certificates_open(const web_config *config, int64_t unix_s, error *problem);

/* Certificates that were acquired stay valid. NULL is allowed. */
void certificates_close(certificate_store *self);

/* Reloads or rotates if that is due, and logs the outcome. After a failure the old certificate
 * stays in use. It may wait for the disk. Call it about once a second, always on one thread. */
void certificates_refresh(certificate_store *self, int64_t unix_s);

/* The rest may be called from any thread. */

certificate_hashes certificates_hashes(certificate_store *self);

/* The current one. Release it after the TLS session that uses it is freed. NULL may be released. */
certificate *certificate_acquire(certificate_store *store);
void certificate_release(certificate *self);

gnutls_certificate_credentials_t certificate_credentials(const certificate *self);

#endif
