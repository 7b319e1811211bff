#include "server/web/certificates.h"

#include "common/cli/log.h"
#include "server/web/self_signed.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A made certificate is valid this long before and after its use, for clients with wrong clocks. */
enum { CLOCK_MARGIN_S = (SELF_SIGNED_LIFETIME_S - CERTIFICATE_ROTATION_S) / 2 };

struct certificate {
    gnutls_certificate_credentials_t credentials;
    atomic_uint references;
    char hash[65];
};

/* Changes whenever a file is written or replaced, or its permissions change. */
typedef struct file_version {
    uint64_t inode, size, changed_s, changed_ns;
} file_version;

struct certificate_store {
    const web_config *config;
    pthread_mutex_t lock; /* held to change the two pointers, and by other threads to read them */
    certificate *current;

    /* If they are made. The next is published early, so a page's hashes outlast a rotation. */
    certificate *next;
    int64_t current_since_s;

    file_version versions[2]; /* of the files, when they were last tried */
};

/* One certificate. */

void certificate_release(certificate *self)
{
    if (!self || atomic_fetch_sub(&self->references, 1) > 1)
        return;
    gnutls_certificate_free_credentials(self->credentials);
    free(self);
}

gnutls_certificate_credentials_t certificate_credentials(const certificate *self)
{
    return self->credentials;
}

static certificate *create_empty(error *problem)
{
    certificate *self = calloc(1, sizeof *self);
    if (!self || gnutls_certificate_allocate_credentials(&self->credentials) < 0) {
        error_set(problem, "out of memory");
        free(self);
        return NULL;
    }
    atomic_init(&self->references, 1);
    return self;
}

static int compute_hash(certificate *self)
{
    gnutls_datum_t der;
    uint8_t digest[32];
    int result = gnutls_certificate_get_crt_raw(self->credentials, 0, 0, &der);
    if (result >= 0)
        result = gnutls_fingerprint(GNUTLS_DIG_SHA256, &der, digest, &(size_t){ sizeof digest });
    return result < 0 ? result
                      : gnutls_hex_encode(&(gnutls_datum_t){ digest, sizeof digest }, self->hash,
                                          &(size_t){ sizeof self->hash });
}

static certificate *make(int64_t used_from_s, error *problem)
{
    certificate *self = create_empty(problem);
    if (!self)
        return NULL;
    int result = self_signed_add(self->credentials, used_from_s - CLOCK_MARGIN_S);
    if (result >= 0)
        result = compute_hash(self);
    if (result >= 0)
        return self;
    error_set(problem, "cannot make a certificate: %s", gnutls_strerror(result));
    certificate_release(self);
    return NULL;
}

/* GnuTLS would say neither which file it could not read, nor why. */
static bool check_readable(const char *path, error *problem)
{
    return access(path, R_OK) == 0 ||
           error_fail(problem, "cannot read %.150s: %s", path, strerror(errno));
}

static certificate *load(const web_config *config, error *problem)
{
    if (!check_readable(config->cert_file, problem) || !check_readable(config->key_file, problem))
        return NULL;
    certificate *self = create_empty(problem);
    if (!self)
        return NULL;
    int result = gnutls_certificate_set_x509_key_file(self->credentials, config->cert_file,
                                                      config->key_file, GNUTLS_X509_FMT_PEM);
    if (result >= 0)
        return self;
    error_set(problem, "%.70s and %.70s are not a certificate and its key in PEM: %s",
              config->cert_file, config->key_file, gnutls_strerror(result));
    certificate_release(self);
    return NULL;
}

/* The store. */

static certificate *retain(certificate *self)
{
    atomic_fetch_add(&self->references, 1);
    return self;
}

static void replace(certificate_store *self, certificate *current, certificate *next)
{
    pthread_mutex_lock(&self->lock);
    certificate_release(self->current);
    certificate_release(self->next);
    self->current = current;
    self->next = next;
    pthread_mutex_unlock(&self->lock);
}

static bool is_in_period(int64_t unix_s, int64_t since_s)
{
    return unix_s >= since_s - CLOCK_MARGIN_S / 2 && unix_s < since_s + CERTIFICATE_ROTATION_S;
}

/* After the clock has jumped, the next one is of no use either. */
static bool rotate(certificate_store *self, int64_t unix_s, error *problem)
{
    int64_t next_since_s = self->current_since_s + CERTIFICATE_ROTATION_S;
    bool uses_next = self->next && is_in_period(unix_s, next_since_s);
    int64_t since_s = uses_next ? next_since_s : unix_s;
    certificate *current = uses_next ? retain(self->next) : make(since_s, problem);
    certificate *next = current ? make(since_s + CERTIFICATE_ROTATION_S, problem) : NULL;
    if (!next) {
        certificate_release(current);
        return false;
    }
    self->current_since_s = since_s;
    replace(self, current, next);
    return true;
}

static file_version version_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (file_version){ 0 };
    return (file_version){ status.st_ino, (uint64_t)status.st_size, (uint64_t)status.st_ctim.tv_sec,
                           (uint64_t)status.st_ctim.tv_nsec };
}

/* Returns whether they differ from the last. */
static bool note_versions(certificate_store *self)
{
    file_version now[] = { version_of(self->config->cert_file),
                           version_of(self->config->key_file) };
    bool changed = memcmp(now, self->versions, sizeof now) != 0;
    memcpy(self->versions, now, sizeof now);
    return changed;
}

static bool renew(certificate_store *self, int64_t unix_s, error *problem)
{
    if (!self->config->cert_file)
        return rotate(self, unix_s, problem);
    certificate *loaded = load(self->config, problem);
    if (loaded)
        replace(self, loaded, NULL);
    return loaded;
}

void certificates_refresh(certificate_store *self, int64_t unix_s)
{
    bool from_files = self->config->cert_file;
    if (from_files ? !note_versions(self) : is_in_period(unix_s, self->current_since_s))
        return;
    error problem;
    if (renew(self, unix_s, &problem))
        log_info("%s the web port's certificate", from_files ? "reloaded" : "rotated");
    else
        log_warning("the web port keeps its old certificate: %s", problem.text);
}

certificate_store *certificates_open(const web_config *config, int64_t unix_s, error *problem)
{
    certificate_store *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    *self = (certificate_store){ .config = config, .lock = PTHREAD_MUTEX_INITIALIZER };
    if (config->cert_file)
        note_versions(self);
    if (renew(self, unix_s, problem))
        return self;
    certificates_close(self);
    return NULL;
}

void certificates_close(certificate_store *self)
{
    if (!self)
        return;
    replace(self, NULL, NULL);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

certificate *certificate_acquire(certificate_store *store)
{
    pthread_mutex_lock(&store->lock);
    certificate *current = retain(store->current);
    pthread_mutex_unlock(&store->lock);
    return current;
}

certificate_hashes certificates_hashes(certificate_store *self)
{
    certificate_hashes hashes = { 0 };
    pthread_mutex_lock(&self->lock);
    if (self->next) {
        hashes.count = CERTIFICATE_MAX_HASHES;
        memcpy(hashes.hex[0], self->current->hash, sizeof hashes.hex[0]);
        memcpy(hashes.hex[1], self->next->hash, sizeof hashes.hex[1]);
    }
    pthread_mutex_unlock(&self->lock);
    return hashes;
}
