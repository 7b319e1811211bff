#include "server/journal/tail.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { MIN_READ = 64 << 10 };

/* Replaces all from `offset` on. Returns how much it read, or -1. */
static ssize_t read_from(journal_tail *self, size_t offset, size_t size)
{
    ssize_t got = -1;
    errno = ENOMEM;
    if (offset + size <= UINT32_MAX && array_reserve(&self->bytes, offset + size))
        got = pread(self->descriptor, self->bytes.items + offset, size, (off_t)offset);
    self->bytes.count = (uint32_t)(offset + (got > 0 ? (size_t)got : 0));
    self->reader.bytes = self->bytes.items;
    self->reader.size = self->bytes.count;
    return got;
}

bool journal_tail_open(journal_tail *self, const char *path, error *problem)
{
    /* A pipe would wait for its writer. */
    *self = (journal_tail){ .descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
    if (self->descriptor < 0 || read_from(self, 0, MIN_READ) < 0)
        return error_fail(problem, "%s", strerror(errno));
    return journal_reader_open(&self->reader, self->bytes.items, self->bytes.count, problem);
}

void journal_tail_close(journal_tail *self)
{
    if (self->descriptor >= 0)
        close(self->descriptor);
    array_free(&self->bytes);
}

/* A record that is larger than what was read looks torn, so the read doubles until it is not. */
journal_status journal_tail_next(journal_tail *self, journal_record *record)
{
    journal_status status = journal_read(&self->reader, record);
    for (size_t size = MIN_READ; status != JOURNAL_RECORD; size *= 2) {
        ssize_t got = read_from(self, self->reader.offset, size);
        status = got < 0 ? JOURNAL_DAMAGED : journal_read(&self->reader, record);
        if (status != JOURNAL_TORN || (size_t)got < size)
            break;
    }
    return status;
}
