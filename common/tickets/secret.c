#include "common/tickets/secret.h"

#include "common/base/text.h"

#include <ctype.h>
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

/* As Windows PowerShell saves text. Two bytes of the mark alone might begin a binary secret. */
static bool is_utf16(const uint8_t *bytes, size_t size)
{
    return size >= 4 && ((begins_with(bytes, size, "\xff\xfe") && bytes[3] == 0) ||
                         (begins_with(bytes, size, "\xfe\xff") && bytes[2] == 0));
}

static bool is_text(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (iscntrl(bytes[i]) && !isspace(bytes[i]))
            return false;
    return text_valid_length((const char *)bytes, size) == size;
}

/* Narrows the text to what its writer could see. */
static void trim(const uint8_t **text, size_t *size)
{
    if (begins_with(*text, *size, "\xef\xbb\xbf"))
        *text += 3, *size -= 3;
    while (*size && isspace(**text))
        ++*text, --*size;
    while (*size && isspace((*text)[*size - 1]))
        --*size;
}

static bool take_secret(ticket_secret *self, const uint8_t *bytes, size_t size, error *problem)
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
    size_t size;
    bool read = read_file(path, bytes, &size, problem) && take_secret(self, bytes, size, problem);
    sodium_memzero(bytes, sizeof bytes);
    return read || error_fail(problem, "cannot use the secret in %.150s: %s", path, problem->text);
}
