#include "server/net/ticket_file.h"

#include "common/base/little_endian.h"
#include "common/base/random.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* With no dot, these cannot be the names of a session's files. */
#define CURRENT "used-tickets"
#define PARTIAL "used-tickets-partial"

/* A record is the key, the expiry and the checksum, in little-endian order. */
enum { EXPIRES_AT = 8, CHECKSUM_AT = 12, RECORD_BYTES = 16 };

static uint32_t checksum(const uint8_t *record)
{
    return (uint32_t)random_hash(0, record, CHECKSUM_AT);
}

static bool fail_to(error *problem, const char *action, const char *name)
{
    return error_fail(problem, "cannot %s %s in the state directory: %s", action, name,
                      strerror(errno));
}

static FILE *open_file(int directory, const char *name, int flags)
{
    int descriptor = openat(directory, name, flags | O_CLOEXEC, 0600);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, flags == O_RDONLY ? "rb" : "wb");
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

bool ticket_file_read(int directory, used_tickets *set, int64_t unix_s, uint32_t *damaged,
                      error *problem)
{
    *damaged = 0;
    FILE *file = open_file(directory, CURRENT, O_RDONLY);
    if (!file)
        return errno == ENOENT || fail_to(problem, "read", CURRENT);
    bool replayed = true;
    uint8_t record[RECORD_BYTES] = { 0 };
    while (replayed && !feof(file) && !ferror(file)) {
        size_t size = fread(record, 1, sizeof record, file);
        used_ticket change = { le_load_64(record), le_load_32(record + EXPIRES_AT) };
        if (size == sizeof record && change.key &&
            le_load_32(record + CHECKSUM_AT) == checksum(record))
            replayed = used_tickets_replay(set, change, unix_s);
        else if (size)
            ++*damaged;
    }
    bool done = (replayed && !ferror(file)) || fail_to(problem, "read", CURRENT);
    fclose(file);
    return done;
}

static bool write_records(int directory, const char *name, int flags, const used_ticket_list *list,
                          error *problem)
{
    FILE *file = open_file(directory, name, O_WRONLY | flags);
    if (!file)
        return fail_to(problem, "write", name);
    for (uint32_t i = 0; i < list->count && !ferror(file); i++) {
        uint8_t record[RECORD_BYTES];
        le_store_64(record, list->items[i].key);
        le_store_32(record + EXPIRES_AT, list->items[i].expires);
        le_store_32(record + CHECKSUM_AT, checksum(record));
        fwrite(record, sizeof record, 1, file);
    }
    bool done = (!ferror(file) && fflush(file) == 0 && fdatasync(fileno(file)) == 0) ||
                fail_to(problem, "write", name);
    fclose(file);
    return done;
}

bool ticket_file_replace(int directory, const used_ticket_list *all, error *problem)
{
    bool done = write_records(directory, PARTIAL, O_CREAT | O_TRUNC, all, problem) &&
                ((renameat(directory, PARTIAL, directory, CURRENT) == 0 && fsync(directory) == 0) ||
                 fail_to(problem, "replace", CURRENT));
    if (!done)
        unlinkat(directory, PARTIAL, 0);
    return done;
}

bool ticket_file_append(int directory, const used_ticket_list *changes, error *problem)
{
    return write_records(directory, CURRENT, O_APPEND, changes, problem);
}
