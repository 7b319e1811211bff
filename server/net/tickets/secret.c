#include "server/net/tickets/secret.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

enum { FILE_CAPACITY = 2 * TICKET_MAX_SECRET };

static bool read_file(const char *path, uint8_t bytes[FILE_CAPACITY], size_t *size, error *problem)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return error_fail(problem, "%s", strerror(errno));
    *size = fread(bytes, 1, FILE_CAPACITY, file);
    bool read = !ferror(file) || error_fail(problem, "%s", strerror(errno));
    fclose(file);
    return read;
}

static bool begins_with(const uint8_t *bytes, size_t size, const char *mark)
{
    return size >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

static bool take_secret(ticket_secret *self, const uint8_t *bytes, size_t size, error *problem)
{
    /* As Windows PowerShell saves text. Two bytes of the mark alone might begin a binary secret. */
    if (begins_with(bytes, size, "\xff\xfe") && size >= 4 && bytes[3] == 0)
        return error_fail(problem, "it is UTF-16; save it as UTF-8");
    if (begins_with(bytes, size, "\xef\xbb\xbf"))
        bytes += 3, size -= 3;
    while (size && (bytes[size - 1] == '\n' || bytes[size - 1] == '\r'))
        size--;

    if (size < TICKET_MIN_SECRET)
        return error_fail(problem, "it has %zu bytes, and needs at least %d", size,
                          TICKET_MIN_SECRET);
    if (size > TICKET_MAX_SECRET)
        return error_fail(problem, "it has more than %d bytes", TICKET_MAX_SECRET);
    self->size = size;
    memcpy(self->bytes, bytes, size);
    return true;
}

bool ticket_secret_read(ticket_secret *self, const char *path, error *problem)
{
    uint8_t bytes[FILE_CAPACITY];
    size_t size;
    bool read = read_file(path, bytes, &size, problem) && take_secret(self, bytes, size, problem);
    sodium_memzero(bytes, sizeof bytes);
    return read || error_fail(problem, "cannot use the secret in %.150s: %s", path, problem->text);
}
