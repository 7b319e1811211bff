#include "server/journal/file.h"

#include "server/journal/contents.h"
#include "server/journal/write_guard.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* A window starts and ends at a multiple of the first, which any size of page divides. */
enum { MIN_GROWTH = 64 << 10, MAX_GROWTH = 4 << 20 };

bool journal_fail_to(error *problem, const char *action, const journal_path *path)
{
    return error_fail(problem, "cannot %s %s: %s", action, path->text, strerror(errno));
}

bool journal_disk_has(int directory, uint64_t bytes)
{
    struct statvfs disk;
    return fstatvfs(directory, &disk) != 0 || !disk.f_blocks ||
           (uint64_t)disk.f_bavail * disk.f_frsize >= bytes;
}

/* The blocks are allocated first, so that on most file systems a full disk shows here. */
static void *map_window(const journal_file *self, int descriptor, size_t from, size_t to)
{
    errno = journal_disk_has(self->directory, self->reserve + to - self->capacity)
                ? posix_fallocate(descriptor, (off_t)self->capacity, (off_t)(to - self->capacity))
                : ENOSPC;
    if (errno)
        return MAP_FAILED;
    void *window =
        mmap(NULL, to - from, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)from);
    /* Reading ahead would make large pages, and each flush would then write a whole one. */
    if (window != MAP_FAILED)
        madvise(window, to - from, MADV_RANDOM);
    return window;
}

static bool grow(journal_file *self, size_t needed, int flags, error *problem)
{
    size_t from = self->size / MIN_GROWTH * MIN_GROWTH;
    size_t to = (self->size + needed + self->growth) / MIN_GROWTH * MIN_GROWTH;
    int descriptor = openat(self->directory, self->path.text, O_RDWR | O_CLOEXEC | flags, 0600);
    if (descriptor < 0)
        return journal_fail_to(problem, "open", &self->path);
    void *window = map_window(self, descriptor, from, to);
    bool is_mapped = window != MAP_FAILED || journal_fail_to(problem, "write", &self->path);
    close(descriptor);
    if (!is_mapped)
        return false;
    journal_file_close(self);
    self->window = window;
    self->window_at = from;
    self->capacity = to;
    self->growth = self->growth < MAX_GROWTH ? 2 * self->growth : MAX_GROWTH;
    return true;
}

static void begin_writing(const journal_file *self)
{
    write_guard_begin(self->window, self->capacity - self->window_at);
}

static bool end_writing(journal_file *self, size_t size, error *problem)
{
    if (write_guard_end()) {
        self->size += size;
        return true;
    }
    journal_file_close(self);
    return error_fail(problem,
                      "cannot write %s: the disk is full or failing, or the file was cut short",
                      self->path.text);
}

bool journal_file_create(journal_file *self, int directory, journal_path path, uint64_t reserve,
                         error *problem)
{
    *self = (journal_file){
        .growth = MIN_GROWTH, .reserve = reserve, .directory = directory, .path = path
    };
    if (!grow(self, JOURNAL_PREAMBLE_BYTES, O_CREAT | O_EXCL, problem))
        return false;
    randombytes_buf(&self->key, sizeof self->key);
    begin_writing(self);
    journal_write_preamble(self->window, &self->key);
    return end_writing(self, JOURNAL_PREAMBLE_BYTES, problem);
}

bool journal_file_append(journal_file *self, journal_kind kind, const journal_bytes *parts,
                         size_t count, error *problem)
{
    size_t size = journal_record_size(parts, count), needed = size + JOURNAL_SPARE_BYTES;
    if (size > JOURNAL_MAX_PAYLOAD)
        return error_fail(problem, "a record of %zu bytes is too large", size);
    if (needed > self->capacity - self->size && !grow(self, needed, 0, problem))
        return false;
    begin_writing(self);
    journal_write_record(self->window + (self->size - self->window_at), &self->key, kind, parts,
                         count);
    return end_writing(self, size, problem);
}

void journal_file_close(journal_file *self)
{
    if (self->window)
        munmap(self->window, self->capacity - self->window_at);
    self->window = NULL;
}

void journal_file_cut(int directory, const journal_path *path, size_t size)
{
    int descriptor = openat(directory, path->text, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    if (lseek(descriptor, 0, SEEK_END) > (off_t)size)
        (void)!ftruncate(descriptor, (off_t)size);
    close(descriptor);
}

/* Stops early at the file's end. A failure leaves errno. */
static bool read_range(int descriptor, size_t from, size_t to, journal_bytes *bytes)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    to = to < (size_t)status.st_size ? to : (size_t)status.st_size;
    uint8_t *data = malloc(to > from ? to - from : 1);
    bytes->data = data;
    ssize_t got = data ? 1 : -1;
    while (got > 0 && from + bytes->size < to) {
        got = pread(descriptor, data + bytes->size, to - from - bytes->size,
                    (off_t)(from + bytes->size));
        bytes->size += got > 0 ? (size_t)got : 0;
    }
    return got >= 0;
}

bool journal_file_read_range(int directory, const journal_path *path, size_t from, size_t to,
                             journal_bytes *bytes, error *problem)
{
    *bytes = (journal_bytes){ 0 };
    int descriptor = openat(directory, path->text, O_RDONLY | O_CLOEXEC);
    bool is_read = (descriptor >= 0 && read_range(descriptor, from, to, bytes)) ||
                   journal_fail_to(problem, "read", path);
    if (descriptor >= 0)
        close(descriptor);
    if (!is_read)
        journal_bytes_free(bytes);
    return is_read;
}

bool journal_file_read(int directory, const journal_path *path, journal_bytes *bytes,
                       error *problem)
{
    return journal_file_read_range(directory, path, 0, SIZE_MAX, bytes, problem);
}

void journal_bytes_free(journal_bytes *bytes)
{
    free((void *)bytes->data);
    *bytes = (journal_bytes){ 0 };
}
