#include "common/cli/log.h"
#include "server/web/certificates.h"
#include "tests/support/await.h"
#include "tests/support/scratch.h"
#include "tests/web/certificate_files.h"

#include <gnutls/x509.h>
#include <sodium.h>

enum { DAY_S = 86400, START_S = 1800000000 };

static void start(void)
{
    log_set_level(LOG_ERROR);
    scratch_enter();
}

TestSuite(certificates, .init = start, .fini = scratch_remove);

typedef struct presented {
    char hash[65];
    int64_t from_s, until_s;
} presented;

static presented read_current(certificate_store *store)
{
    certificate *current = certificate_acquire(store);
    gnutls_datum_t der;
    gnutls_x509_crt_t parsed;
    cr_assert_eq(gnutls_certificate_get_crt_raw(certificate_credentials(current), 0, 0, &der), 0);
    cr_assert_eq(gnutls_x509_crt_init(&parsed), 0);
    cr_assert_eq(gnutls_x509_crt_import(parsed, &der, GNUTLS_X509_FMT_DER), 0);

    presented seen = { .from_s = gnutls_x509_crt_get_activation_time(parsed),
                       .until_s = gnutls_x509_crt_get_expiration_time(parsed) };
    uint8_t digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(digest, der.data, der.size);
    sodium_bin2hex(seen.hash, sizeof seen.hash, digest, sizeof digest);
    gnutls_x509_crt_deinit(parsed);
    certificate_release(current);
    return seen;
}

static presented expect_acceptable(certificate_store *store, int64_t now_s)
{
    certificates_refresh(store, now_s);
    presented seen = read_current(store);
    cr_assert(seen.from_s <= now_s - DAY_S / 2 && seen.until_s >= now_s + DAY_S / 2);
    cr_assert_lt(seen.until_s - seen.from_s, 14 * DAY_S);
    cr_assert_str_eq(certificates_hashes(store).hex[0], seen.hash);
    return seen;
}

Test(certificates, a_made_one_is_published_before_it_is_used)
{
    const web_config config = { 0 };
    certificate_store *store = certificates_open(&config, START_S, &(error){ 0 });
    uint32_t rotations = 0;
    for (int64_t now_s = START_S; now_s < START_S + 35 * DAY_S; now_s += DAY_S / 3) {
        certificate_hashes before = certificates_hashes(store);
        presented seen = expect_acceptable(store, now_s);
        if (strcmp(seen.hash, before.hex[0]) != 0) {
            cr_assert_str_eq(seen.hash, before.hex[1]);
            rotations++;
        }
    }
    cr_assert_eq(rotations, 3);
    certificates_close(store);
}

Test(certificates, a_made_one_follows_a_clock_that_jumps)
{
    const web_config config = { 0 };
    certificate_store *store = certificates_open(&config, START_S, &(error){ 0 });
    expect_acceptable(store, START_S + 100 * DAY_S);
    expect_acceptable(store, START_S + 97 * DAY_S);
    certificates_close(store);
}

Test(certificates, files_are_reloaded_only_once_they_match)
{
    const web_config config = { .cert_file = "cert.pem", .key_file = "key.pem" };
    certificate_files_write("cert.pem", "key.pem");
    certificate_store *store = certificates_open(&config, START_S, &(error){ 0 });
    cr_assert_eq(certificates_hashes(store).count, 0);
    presented first = read_current(store);

    certificate_files_write("new-cert.pem", "new-key.pem");
    cr_assert_eq(rename("new-cert.pem", "cert.pem"), 0);
    certificates_refresh(store, START_S);
    cr_assert_str_eq(read_current(store).hash, first.hash);

    cr_assert_eq(rename("new-key.pem", "key.pem"), 0);
    certificates_refresh(store, START_S);
    cr_assert_str_neq(read_current(store).hash, first.hash);
    certificates_close(store);
}

Test(certificates, bad_files_are_named)
{
    error problem;
    const web_config config = { .cert_file = "cert.pem", .key_file = "key.pem" };
    certificate_files_write("cert.pem", "other.pem");
    cr_assert_null(certificates_open(&config, START_S, &problem));
    assert_contains(problem.text, "cannot read key.pem: No such file");

    certificate_files_write("other.pem", "key.pem");
    cr_assert_null(certificates_open(&config, START_S, &problem));
    assert_contains(problem.text, "do not match");
}
