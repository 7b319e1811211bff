#include "server/saves/directory.h"

#include "common/base/map.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* No suffix is the end of another, so no session's file can be mistaken for another's. */
#define CURRENT ".save"
#define PREVIOUS ".previous"
#define PARTIAL ".partial"
#define DORMANT ".dormant"
#define CRASHED ".crashed"
#define LOCK "lock"

struct save_directory {
    int directory, lock;

    /* The sessions that have a save, by a keyed hash that clients cannot make collide. */
    pthread_mutex_t names_lock;
    hash_map names;
    uint8_t name_key[crypto_shorthash_KEYBYTES];
};

typedef struct file_name {
    char text[TW_MAX_NAME + 40];
} file_name;

/* Safe in a signal handler. */
static file_name file_of(const char *name, const char *suffix)
{
    file_name file;
    size_t length = strnlen(name, TW_MAX_NAME);
    memcpy(file.text, name, length);
    memcpy(file.text + length, suffix, strlen(suffix) + 1);
    return file;
}

static bool fail_to(error *problem, const char *action, const char *file)
{
    return error_fail(problem, "cannot %s %.150s: %s", action, file, strerror(errno));
}

static bool exists(const save_directory *self, file_name file)
{
    return faccessat(self->directory, file.text, F_OK, 0) == 0;
}

bool save_directory_has(const save_directory *self, const char *name)
{
    return exists(self, file_of(name, CURRENT)) || exists(self, file_of(name, PREVIOUS));
}

static uint64_t hash_name(const save_directory *self, const char *name)
{
    uint8_t hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, (const uint8_t *)name, strlen(name), self->name_key);
    return le_load_64(hash) | 1;
}

/* After a change to a session's files. If memory runs out, its next save tries again. */
static void update_names(save_directory *self, const char *name)
{
    bool has_save = save_directory_has(self, name);
    pthread_mutex_lock(&self->names_lock);
    if (has_save)
        map_put(&self->names, hash_name(self, name), 0);
    else
        map_remove(&self->names, hash_name(self, name));
    pthread_mutex_unlock(&self->names_lock);
}

bool save_directory_knows(save_directory *self, const char *name)
{
    pthread_mutex_lock(&self->names_lock);
    bool is_known = map_get(&self->names, hash_name(self, name)) != MAP_ABSENT;
    pthread_mutex_unlock(&self->names_lock);
    return is_known;
}

static bool delete_file(const save_directory *self, file_name file, error *problem)
{
    return unlinkat(self->directory, file.text, 0) == 0 || errno == ENOENT ||
           fail_to(problem, "delete", file.text);
}

static bool rename_file(const save_directory *self, file_name from, file_name to, error *problem)
{
    return renameat(self->directory, from.text, self->directory, to.text) == 0 ||
           fail_to(problem, "rename", from.text);
}

static bool flush_directory(const save_directory *self, error *problem)
{
    return fsync(self->directory) == 0 || fail_to(problem, "flush", "the state directory");
}

bool save_directory_name_is_valid(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("-_.", *at))
            return false;
    return isalnum((unsigned char)*name) && strlen(name) <= TW_MAX_NAME;
}

static bool check_name(const char *name, error *problem)
{
    return save_directory_name_is_valid(name) ||
           error_fail(problem, "'%.64s' is no session's name", name);
}

/* Listing. */

/* Whether the file is the newest save of a session, whose name is then left in `name`. */
static bool is_newest_save(const save_directory *self, const char *file, char name[TW_MAX_NAME + 1])
{
    const char *suffix = strrchr(file, '.');
    if (!suffix || suffix - file > TW_MAX_NAME)
        return false;
    snprintf(name, TW_MAX_NAME + 1, "%.*s", (int)(suffix - file), file);
    return save_directory_name_is_valid(name) &&
           (strcmp(suffix, CURRENT) == 0 ||
            (strcmp(suffix, PREVIOUS) == 0 && !exists(self, file_of(name, CURRENT))));
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const save_entry *)left)->name, ((const save_entry *)right)->name);
}

bool save_directory_list(const save_directory *self, save_entries *entries, error *problem)
{
    int descriptor = openat(self->directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!listing)
        return fail_to(problem, "list", "the state directory");
    bool listed = true;
    save_entry entry;
    for (const struct dirent *file; listed && (file = readdir(listing));) {
        if (!is_newest_save(self, file->d_name, entry.name))
            continue;
        struct stat status = { 0 };
        fstatat(self->directory, file->d_name, &status, 0);
        entry.dormant = exists(self, file_of(entry.name, DORMANT));
        entry.bytes = (uint64_t)status.st_size;
        entry.saved_at = status.st_mtime;
        listed = array_push(entries, entry) || error_fail(problem, "out of memory");
    }
    closedir(listing);
    if (entries->count)
        qsort(entries->items, entries->count, sizeof entry, compare_names);
    return listed;
}

uint32_t save_directory_count(save_directory *self)
{
    pthread_mutex_lock(&self->names_lock);
    uint32_t count = self->names.count;
    pthread_mutex_unlock(&self->names_lock);
    return count;
}

/* Opening. */

bool save_directory_check(const char *path, error *problem)
{
    if (lstat(path, &(struct stat){ 0 }) != 0 && errno == ENOENT) {
        char copy[PATH_MAX];
        snprintf(copy, sizeof copy, "%s", path);
        return access(dirname(copy), W_OK | X_OK) == 0 ||
               fail_to(problem, "make the state directory", path);
    }
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return fail_to(problem, "use the state directory", path);
    int lock = openat(directory, LOCK, O_RDWR | O_CLOEXEC);
    bool writable =
        ((lock >= 0 || errno == ENOENT) && faccessat(directory, ".", W_OK | X_OK, 0) == 0) ||
        fail_to(problem, "write in the state directory", path);
    if (lock >= 0)
        close(lock);
    close(directory);
    return writable;
}

static bool open_and_lock(save_directory *self, const char *path, error *problem)
{
    if (!save_directory_check(path, problem))
        return false;
    if (mkdir(path, 0700) != 0 && errno != EEXIST)
        return fail_to(problem, "make the state directory", path);
    self->directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (self->directory < 0)
        return fail_to(problem, "open the state directory", path);
    self->lock = openat(self->directory, LOCK, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (self->lock < 0)
        return fail_to(problem, "write in the state directory", path);
    if (flock(self->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK)
        return error_fail(problem, "another daemon is using the state directory %.150s", path);
    return fail_to(problem, "lock the state directory", path);
}

save_directory *save_directory_open(const char *path, error *problem)
{
    save_directory *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    *self = (save_directory){ -1, -1, .names_lock = PTHREAD_MUTEX_INITIALIZER };
    randombytes_buf(self->name_key, sizeof self->name_key);
    save_entries names = { 0 };
    bool opened = open_and_lock(self, path, problem) && save_directory_list(self, &names, problem);
    for (uint32_t i = 0; opened && i < names.count; i++)
        opened = map_put(&self->names, hash_name(self, names.items[i].name), 0) ||
                 error_fail(problem, "out of memory");
    array_free(&names);
    if (opened)
        return self;
    save_directory_close(self);
    return NULL;
}

save_directory *save_directory_open_read_only(const char *path, error *problem)
{
    save_directory *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    self->lock = -1;
    self->directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (self->directory >= 0)
        return self;
    fail_to(problem, "open the state directory", path);
    free(self);
    return NULL;
}

void save_directory_close(save_directory *self)
{
    if (self && self->lock >= 0)
        close(self->lock);
    if (self && self->directory >= 0)
        close(self->directory);
    if (self)
        map_free(&self->names);
    free(self);
}

/* Writing. */

static bool write_durably(const save_directory *self, file_name file, const save_bytes *bytes,
                          error *problem)
{
    int descriptor =
        openat(self->directory, file.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return fail_to(problem, "create", file.text);
    size_t written = 0;
    for (ssize_t size = 0; written < bytes->count && (size >= 0 || errno == EINTR);) {
        size = write(descriptor, bytes->items + written, bytes->count - written);
        written += size > 0 ? (size_t)size : 0;
    }
    bool done =
        (written == bytes->count && fsync(descriptor) == 0) || fail_to(problem, "write", file.text);
    close(descriptor);
    return done;
}

bool save_directory_write(save_directory *self, const char *name, const save_bytes *bytes,
                          bool dormant, error *problem)
{
    if (!check_name(name, problem))
        return false;
    file_name partial = file_of(name, PARTIAL), current = file_of(name, CURRENT);
    file_name mark = file_of(name, DORMANT);

    /* A crash between the renames leaves the last finished save as the previous one. */
    bool done =
        write_durably(self, partial, bytes, problem) &&
        (!exists(self, current) || rename_file(self, current, file_of(name, PREVIOUS), problem)) &&
        rename_file(self, partial, current, problem) &&
        (dormant ? write_durably(self, mark, &(save_bytes){ 0 }, problem)
                 : delete_file(self, mark, problem)) &&
        flush_directory(self, problem);
    if (!done)
        unlinkat(self->directory, partial.text, 0);
    update_names(self, name);
    return done;
}

bool save_directory_erase(save_directory *self, const char *name, error *problem)
{
    if (!check_name(name, problem))
        return false;
    /* The newest is deleted last, so that a crash cannot bring back an older world. */
    static const char *const suffixes[] = { PARTIAL, PREVIOUS, CURRENT, DORMANT, CRASHED };
    bool done = true;
    for (size_t i = 0; done && i < COUNT_OF(suffixes); i++)
        done = delete_file(self, file_of(name, suffixes[i]), problem);
    update_names(self, name);
    return done && flush_directory(self, problem);
}

/* Reading. */

static bool read_whole(int descriptor, save_bytes *bytes)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    errno = status.st_size > SAVE_MAX_BYTES ? EFBIG : ENOMEM;
    if (status.st_size > SAVE_MAX_BYTES || !array_reserve(bytes, (size_t)status.st_size + 1))
        return false;
    for (;;) {
        ssize_t size =
            read(descriptor, bytes->items + bytes->count, bytes->capacity - bytes->count);
        if (size == 0 || (size < 0 && errno != EINTR))
            return size == 0;
        bytes->count += size > 0 ? (uint32_t)size : 0;
    }
}

static file_name unused_name(const save_directory *self, const char *name, const char *reason)
{
    for (unsigned serial = 1;; serial++) {
        char suffix[32];
        snprintf(suffix, sizeof suffix, ".%s-%u", reason, serial);
        if (!exists(self, file_of(name, suffix)))
            return file_of(name, suffix);
    }
}

/* If the file was read but is of no use, the result is FAILED, and `status` says why. */
static save_directory_result open_file(const save_directory *self, file_name file, save *found,
                                       save_status *status, error *problem)
{
    *status = SAVE_VALID;
    int descriptor = openat(self->directory, file.text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 && errno == ENOENT)
        return SAVE_DIRECTORY_NOTHING;
    save_bytes bytes = { 0 };
    bool is_read =
        (descriptor >= 0 && read_whole(descriptor, &bytes)) || fail_to(problem, "read", file.text);
    if (descriptor >= 0)
        close(descriptor);
    if (is_read)
        *status = save_open(found, &bytes, problem);
    else
        array_free(&bytes);
    return is_read && *status == SAVE_VALID ? SAVE_DIRECTORY_FOUND : SAVE_DIRECTORY_FAILED;
}

static bool is_unusable(save_status status)
{
    return status == SAVE_DAMAGED || status == SAVE_NEWER;
}

save_directory_result save_directory_read(const save_directory *self, const char *name, save *found,
                                          error *problem)
{
    save_status status;
    save_directory_result newest = open_file(self, file_of(name, CURRENT), found, &status, problem);
    if (newest != SAVE_DIRECTORY_NOTHING && !is_unusable(status))
        return newest;
    save_directory_result previous =
        open_file(self, file_of(name, PREVIOUS), found, &status, problem);
    return previous == SAVE_DIRECTORY_NOTHING ? newest : previous;
}

static save_directory_result load_file(const save_directory *self, const char *name,
                                       const char *suffix, save *found, save_listener listener,
                                       error *problem)
{
    file_name file = file_of(name, suffix);
    save_status status;
    save_directory_result result = open_file(self, file, found, &status, problem);
    if (!is_unusable(status))
        return result;

    file_name aside = unused_name(self, name, status == SAVE_NEWER ? "newer" : "damaged");
    if (!rename_file(self, file, aside, problem))
        return SAVE_DIRECTORY_FAILED;
    save_warn(listener, "%s is set aside as %s: %s", file.text, aside.text, problem->text);
    return SAVE_DIRECTORY_NOTHING;
}

save_directory_result save_directory_load(save_directory *self, const char *name, save *found,
                                          save_listener listener, error *problem)
{
    if (!check_name(name, problem))
        return SAVE_DIRECTORY_FAILED;
    save_directory_result result = load_file(self, name, CURRENT, found, listener, problem);
    if (result == SAVE_DIRECTORY_NOTHING)
        result = load_file(self, name, PREVIOUS, found, listener, problem);
    unlinkat(self->directory, file_of(name, DORMANT).text, 0);
    update_names(self, name);
    return result;
}

/* Crash records: the code's hash, and then the count. */

enum { CRASH_RECORD_BYTES = 9 };

bool save_directory_read_crash(const save_directory *self, const char *name, crash_record *record)
{
    int descriptor = openat(self->directory, file_of(name, CRASHED).text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    /* One that is cut short, as by a full disk, still says that there was a crash. */
    uint8_t bytes[CRASH_RECORD_BYTES] = { 0 };
    (void)!read(descriptor, bytes, sizeof bytes);
    close(descriptor);
    *record = (crash_record){ le_load_64(bytes), bytes[8] };
    return true;
}

void save_directory_write_crash(const save_directory *self, const char *name, crash_record record)
{
    uint8_t bytes[CRASH_RECORD_BYTES] = { [8] = record.count };
    le_store_64(bytes, record.code_hash);
    int descriptor =
        openat(self->directory, file_of(name, CRASHED).text, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return;
    (void)!write(descriptor, bytes, sizeof bytes);
    close(descriptor);
}

void save_directory_clear_crash(const save_directory *self, const char *name)
{
    unlinkat(self->directory, file_of(name, CRASHED).text, 0);
}
