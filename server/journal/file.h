/* One file of a journal. Records are copied into a shared mapping of its end. So they are the
 * kernel's at once, and outlive the process, with no system call. */
#ifndef SERVER_JOURNAL_FILE_H
#define SERVER_JOURNAL_FILE_H

#include "server/journal/record.h"

#include <tickwire/schema.h>

/* Within the state directory. */
typedef struct journal_path {
    char text[TW_MAX_NAME + 40];
} journal_path;

/* Says that the action failed with errno, and returns false. */
bool journal_fail_to(error *problem, const char *action, const journal_path *path);

/* It holds no descriptor, so any number can be open. */
typedef struct journal_file {
    uint8_t *window; /* NULL unless it is open */
    size_t window_at, capacity, size;
    journal_key key;
    size_t growth;
    uint64_t reserve; /* it does not grow into the disk's last so many bytes */
    int directory;
    journal_path path;
} journal_file;

/* A journal leaves this much of the disk for saves, and twice the size of its own session's. */
enum { JOURNAL_MIN_RESERVE = 16 << 20 };

/* Whether the disk has this many bytes free. */
bool journal_disk_has(int directory, uint64_t bytes);

bool journal_file_create(journal_file *self, int directory, journal_path path, uint64_t reserve,
                         error *problem);

/* After a failure `size` is as it was, and only closing the file may follow. */
bool journal_file_append(journal_file *self, journal_kind kind, const journal_bytes *parts,
                         size_t count, error *problem);
void journal_file_close(journal_file *self);

/* Takes away the zeros after `size`, which tells a reader that the session went on without the
 * journal. This works on a full disk. */
void journal_file_cut(int directory, const journal_path *path, size_t size);

/* Each makes a copy, for the caller to free. With a mapping, a disk error would be SIGBUS. */
bool journal_file_read(int directory, const journal_path *path, journal_bytes *bytes,
                       error *problem);
bool journal_file_read_range(int directory, const journal_path *path, size_t from, size_t to,
                             journal_bytes *bytes, error *problem);
void journal_bytes_free(journal_bytes *bytes);

#endif
