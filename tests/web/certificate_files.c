#include "tests/web/certificate_files.h"

#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <gnutls/crypto.h>
#include <gnutls/x509.h>
#include <stdint.h>
#include <time.h>

#define MUST(call) cr_assert_geq(call, 0)

static void describe(gnutls_x509_crt_t made, gnutls_x509_privkey_t key)
{
    uint8_t serial[8] = { 1 };
    MUST(gnutls_rnd(GNUTLS_RND_NONCE, serial + 1, sizeof serial - 1));
    MUST(gnutls_x509_crt_set_version(made, 3));
    MUST(gnutls_x509_crt_set_serial(made, serial, sizeof serial));
    MUST(gnutls_x509_crt_set_dn(made, "CN=localhost", NULL));
    MUST(gnutls_x509_crt_set_subject_alt_name(made, GNUTLS_SAN_DNSNAME, "localhost", 9,
                                              GNUTLS_FSAN_APPEND));
    MUST(gnutls_x509_crt_set_subject_alt_name(
        made, GNUTLS_SAN_IPADDRESS, (const uint8_t[]){ 127, 0, 0, 1 }, 4, GNUTLS_FSAN_APPEND));
    MUST(gnutls_x509_crt_set_key(made, key));
    MUST(gnutls_x509_crt_set_activation_time(made, time(NULL) - 3600));
    MUST(gnutls_x509_crt_set_expiration_time(made, time(NULL) + 86400));
    MUST(gnutls_x509_crt_set_basic_constraints(made, 1, -1));
}

void certificate_files_write(const char *cert_path, const char *key_path)
{
    gnutls_x509_privkey_t key;
    gnutls_x509_crt_t made;
    MUST(gnutls_x509_privkey_init(&key));
    MUST(gnutls_x509_privkey_generate(key, GNUTLS_PK_ECDSA, 256, 0));
    MUST(gnutls_x509_crt_init(&made));
    describe(made, key);
    MUST(gnutls_x509_crt_sign2(made, made, key, GNUTLS_DIG_SHA256, 0));

    char pem[4096];
    MUST(gnutls_x509_privkey_export(key, GNUTLS_X509_FMT_PEM, pem, &(size_t){ sizeof pem }));
    file_write(key_path, pem);
    MUST(gnutls_x509_crt_export(made, GNUTLS_X509_FMT_PEM, pem, &(size_t){ sizeof pem }));
    file_write(cert_path, pem);
    gnutls_x509_crt_deinit(made);
    gnutls_x509_privkey_deinit(key);
}
