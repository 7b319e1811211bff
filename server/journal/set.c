#include "server/journal/set.h"

#include "common/base/random.h"
#include "common/cli/clock.h"
#include "common/cli/log.h"
#include "server/journal/write_guard.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

/* With no dot, this cannot be the name of a session's file. */
static const journal_path KEY_FILE = { "journal-key" };

enum { COMPLAINT_INTERVAL_US = 60000000 };

/* The key. */

static bool read_or_make_key(int file, uint8_t key[crypto_kdf_KEYBYTES])
{
    ssize_t size = read(file, key, crypto_kdf_KEYBYTES);
    if (size < 0 || size == crypto_kdf_KEYBYTES)
        return size > 0;
    /* One that is cut short was never used. */
    crypto_kdf_keygen(key);
    errno = ENOSPC;
    return pwrite(file, key, crypto_kdf_KEYBYTES, 0) == crypto_kdf_KEYBYTES && fsync(file) == 0;
}

static bool load_keys(journal_set *self, error *problem)
{
    uint8_t key[crypto_kdf_KEYBYTES];
    int file = openat(self->descriptor, KEY_FILE.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    bool is_loaded = (file >= 0 && read_or_make_key(file, key)) ||
                     journal_fail_to(problem, "keep the state directory's", &KEY_FILE);
    if (file >= 0)
        close(file);
    if (is_loaded) {
        crypto_kdf_derive_from_key(self->secrets.bytes, sizeof self->secrets, 1, "tickwire", key);
        crypto_kdf_derive_from_key(self->resume_key.bytes, sizeof self->resume_key, 2, "tickwire",
                                   key);
    }
    sodium_memzero(key, sizeof key);
    return is_loaded;
}

/* If the system does not say, every run counts as the first since it started. */
static uint64_t identify_boot(void)
{
    char id[64];
    int file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (file < 0 || read(file, id, 36) != 36)
        randombytes_buf(id, 36);
    if (file >= 0)
        close(file);
    return random_hash(0, id, 36);
}

/* Flushing. */

typedef struct flusher_state {
    uint64_t flushed_bytes, quiet_until_us;
} flusher_state;

static void complain(flusher_state *state, int cause, uint64_t took_us)
{
    if (clock_now_us() < state->quiet_until_us)
        return;
    state->quiet_until_us = clock_now_us() + COMPLAINT_INTERVAL_US;
    if (cause)
        log_error("cannot flush the journals: %s", strerror(cause));
    else
        log_warning("a flush of the journals took %.1f s, so a power cut may lose over a second",
                    (double)took_us / 1e6);
}

/* One call for all sessions: to flush each file would cost a commit and a wait for each. */
static void flush(journal_set *self, flusher_state *state, const superseded_list *superseded)
{
    uint64_t bytes = self->totals.bytes, start_us = clock_now_us();
    if (bytes == state->flushed_bytes && !superseded->count)
        return;
    int cause = syncfs(self->descriptor) == 0 ? 0 : errno;
    uint64_t took_us = clock_now_us() - start_us;
    state->flushed_bytes = bytes;
    self->totals.flushes++;
    self->totals.flush_us += took_us;
    self->totals.failures += cause != 0;
    if (cause || took_us > JOURNAL_FLUSH_INTERVAL_MS * UINT64_C(1000))
        complain(state, cause, took_us);
    for (uint32_t i = 0; !cause && i < superseded->count; i++)
        journal_folder_remove_older(&superseded->items[i].folder, superseded->items[i].limit);
}

static void run_flusher(void *context)
{
    journal_set *self = context;
    flusher_state state = { 0 };
    uint64_t due_ns = 0;
    for (bool is_last = false; !is_last;) {
        uv_mutex_lock(&self->lock);
        uint64_t now_ns = clock_now_ns();
        if (!self->is_closed && now_ns < due_ns)
            uv_cond_timedwait(&self->closed, &self->lock, due_ns - now_ns);
        is_last = self->is_closed;
        superseded_list superseded = self->superseded;
        self->superseded = (superseded_list){ 0 };
        uv_mutex_unlock(&self->lock);

        due_ns = clock_now_ns() + JOURNAL_FLUSH_INTERVAL_MS * UINT64_C(1000000);
        flush(self, &state, &superseded);
        array_free(&superseded);
    }
}

/* Without memory for this, the files go with those that the next one supersedes. */
void journal_set_supersede(journal_set *self, const journal_folder *folder, uint64_t serial)
{
    uv_mutex_lock(&self->lock);
    (void)array_push(&self->superseded, (superseded_files){ *folder, serial });
    uv_mutex_unlock(&self->lock);
}

uint64_t journal_set_next_serial(journal_set *self, const journal_folder *folder)
{
    uint64_t newest = journal_folder_newest(folder, UINT64_MAX);
    uv_mutex_lock(&self->lock);
    uint64_t serial = 1 + (newest > self->last_serial ? newest : self->last_serial);
    self->last_serial = serial;
    uv_mutex_unlock(&self->lock);
    return serial;
}

/* Opening. */

static void release(journal_set *self)
{
    if (self->descriptor >= 0)
        close(self->descriptor);
    uv_cond_destroy(&self->closed);
    uv_mutex_destroy(&self->lock);
    sodium_memzero(self, sizeof *self);
    free(self);
}

static bool acquire(journal_set *self, const char *path, error *problem)
{
    self->descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (self->descriptor < 0)
        return journal_fail_to(problem, "open", &(journal_path){ "the state directory" });
    if (sodium_init() < 0)
        return error_fail(problem, "cannot start libsodium");
    self->boot = identify_boot();
    write_guard_install();
    return load_keys(self, problem) && (uv_thread_create(&self->flusher, run_flusher, self) == 0 ||
                                        error_fail(problem, "cannot start the journal's thread"));
}

journal_set *journal_set_open(const char *path, error *problem)
{
    journal_set *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    /* Neither fails on Linux. */
    uv_mutex_init(&self->lock);
    uv_cond_init(&self->closed);
    if (acquire(self, path, problem))
        return self;
    release(self);
    return NULL;
}

void journal_set_close(journal_set *self)
{
    if (!self)
        return;
    uv_mutex_lock(&self->lock);
    self->is_closed = true;
    uv_cond_signal(&self->closed);
    uv_mutex_unlock(&self->lock);
    uv_thread_join(&self->flusher);
    release(self);
}
