/* Makes a certificate that a browser accepts for WebTransport when a page gives its hash. */
#ifndef SERVER_WEB_SELF_SIGNED_H
#define SERVER_WEB_SELF_SIGNED_H

#include <gnutls/gnutls.h>
#include <stdint.h>

/* Browsers refuse one that is valid for more than two weeks. */
enum { SELF_SIGNED_LIFETIME_S = 13 * 24 * 60 * 60 };

/* Adds a new key and its certificate to the credentials. Negative on failure, as GnuTLS's codes. */
int self_signed_add(gnutls_certificate_credentials_t credentials, int64_t valid_from_unix_s);

#endif
