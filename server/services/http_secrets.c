#include "server/services/http_secrets.h"

#include "common/cli/ini.h"
#include "server/services/http_syntax.h"

#include <sodium.h>
#include <string.h>

/* No message quotes the line, which may be a secret. */
static bool add_entry(void *context, const ini_entry *entry, error *problem)
{
    http_secrets *self = context;
    if (!*entry->section)
        return error_fail(problem, "a header must follow a [URL]");
    if (!http_is_token(entry->key) || !http_is_header_value(entry->value))
        return error_fail(problem, "expected a header, as in Authorization = Bearer abc");
    if (!array_push(self, (http_secret){ 0 }))
        return error_fail(problem, "out of memory");

    http_secret *added = &self->items[self->count - 1];
    added->prefix = http_url_canonical(entry->section, problem);
    added->name = strdup(entry->key);
    added->value = strdup(entry->value);
    return added->prefix && ((added->name && added->value) || error_fail(problem, "out of memory"));
}

bool http_secrets_read(http_secrets *self, const char *path, error *problem)
{
    int line;
    if (ini_read(path, add_entry, self, &line, problem))
        return true;
    return line ? error_fail(problem, "%.100s:%d: %s", path, line, problem->text)
                : error_fail(problem, "cannot read %.100s: %s", path, problem->text);
}

void http_secrets_free(http_secrets *self)
{
    for (uint32_t i = 0; i < self->count; i++) {
        http_secret *each = &self->items[i];
        if (each->value)
            sodium_memzero(each->value, strlen(each->value));
        free(each->prefix);
        free(each->name);
        free(each->value);
    }
    array_free(self);
}

/* Whole segments must match, so that /shop does not cover /shopping. */
bool http_secret_applies(const http_secret *self, const char *url)
{
    size_t length = strlen(self->prefix);
    return strncmp(url, self->prefix, length) == 0 &&
           (self->prefix[length - 1] == '/' || url[length] == '/' || !url[length]);
}
