#include "server/web/self_signed.h"

#include "common/base/array.h"

#include <gnutls/crypto.h>
#include <gnutls/x509.h>

static int describe(gnutls_x509_crt_t made, gnutls_x509_privkey_t key, int64_t valid_from_unix_s)
{
    /* Firefox refuses a second certificate with the same issuer and serial number. */
    uint8_t serial[16] = { 1 };
    int random_result = gnutls_rnd(GNUTLS_RND_NONCE, serial + 1, sizeof serial - 1);

    const int results[] = {
        random_result,
        gnutls_x509_crt_set_version(made, 3),
        gnutls_x509_crt_set_serial(made, serial, sizeof serial),
        gnutls_x509_crt_set_dn(made, "CN=tickwired", NULL),
        gnutls_x509_crt_set_key(made, key),
        gnutls_x509_crt_set_activation_time(made, valid_from_unix_s),
        gnutls_x509_crt_set_expiration_time(made, valid_from_unix_s + SELF_SIGNED_LIFETIME_S),
        /* Chromium refuses a certificate that has no extension. */
        gnutls_x509_crt_set_basic_constraints(made, 0, -1),
    };
    for (size_t i = 0; i < COUNT_OF(results); i++)
        if (results[i] < 0)
            return results[i];
    return 0;
}

int self_signed_add(gnutls_certificate_credentials_t credentials, int64_t valid_from_unix_s)
{
    const unsigned p256 = GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1);
    gnutls_x509_privkey_t key = NULL;
    gnutls_x509_crt_t made = NULL;
    int result = gnutls_x509_privkey_init(&key);
    if (result >= 0)
        result = gnutls_x509_privkey_generate(key, GNUTLS_PK_ECDSA, p256, 0);
    if (result >= 0)
        result = gnutls_x509_crt_init(&made);
    if (result >= 0)
        result = describe(made, key, valid_from_unix_s);
    if (result >= 0)
        result = gnutls_x509_crt_sign2(made, made, key, GNUTLS_DIG_SHA256, 0);
    if (result >= 0)
        result = gnutls_certificate_set_x509_key(credentials, &made, 1, key);
    gnutls_x509_crt_deinit(made);
    gnutls_x509_privkey_deinit(key);
    return result;
}
