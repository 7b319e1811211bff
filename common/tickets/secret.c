/* Reads a ticket secret from a file. */
#include "common/tickets/ticket.h"

#include "common/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

enum { FILE_CAPACITY = 2 * TICKET_MAX_SECRET };

static bool begins_with(const uint8_t *bytes, size_t size, const char *prefix)
{
    return size >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

/* As ASCII is in UTF-16, and random bytes never are. */
static bool is_every_other_byte_zero(const uint8_t *bytes, size_t size)
{
    for (size_t i = 2; i < size; i++)
        if (!bytes[i] == !bytes[i - 1])
            return false;
    return size >= TICKET_MIN_SECRET;
}

/* Windows PowerShell saves UTF-16. A byte order mark alone could also begin a binary secret. */
static bool is_utf16(const uint8_t *bytes, size_t size)
{
    return is_every_other_byte_zero(bytes, size) ||
           (size >= 4 && ((begins_with(bytes, size, "\xff\xfe") && bytes[3] == 0) ||
                          (begins_with(bytes, size, "\xfe\xff") && bytes[2] == 0)));
}

static bool is_text(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (iscntrl(bytes[i]) && !isspace(bytes[i]))
            return false;
    return text_valid_length((const char *)bytes, size) == size;
}

/* Removes a UTF-8 byte order mark, and white space at both ends. */
static void trim(const uint8_t **text, size_t *size)
{
    if (begins_with(*text, *size, "\xef\xbb\xbf"))
        *text += 3, *size -= 3;
    while (*size && isspace(**text))
        ++*text, --*size;
    while (*size && isspace((*text)[*size - 1]))
        --*size;
}

static bool parse_secret(ticket_secret *self, const uint8_t *bytes, size_t size, error *problem)
{
    if (is_utf16(bytes, size))
        return error_fail(problem, "it is UTF-16; save it as UTF-8");
    if (size < FILE_CAPACITY && is_text(bytes, size)) {
        trim(&bytes, &size);
        if (memchr(bytes, '\n', size) || memchr(bytes, '\r', size))
            return error_fail(problem, "it has more than one line");
    }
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
    FILE *file = fopen(path, "rb");
    if (file)
        setbuf(file, NULL); /* or its buffer would be freed with the secret in it */
    size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    bool read = file && !ferror(file) ? parse_secret(self, bytes, size, problem)
                                      : error_fail(problem, "%s", strerror(errno));
    if (file)
        fclose(file);
    sodium_memzero(bytes, sizeof bytes);
    return read || error_fail(problem, "cannot use the secret in %.150s: %s", path, problem->text);
}
