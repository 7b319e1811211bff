#include "server/web/origins.h"

#include <string.h>
#include <strings.h>

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

bool origin_check(const char *text, error *problem)
{
    size_t scheme_length = strspn(text, LETTERS_AND_DIGITS "+-.");
    if (scheme_length && strncmp(text + scheme_length, "://", 3) == 0) {
        const char *host = text + scheme_length + 3;
        const char *rest = host + strspn(host, LETTERS_AND_DIGITS "-._:[]");
        if (rest > host && (!*rest || strcmp(rest, "/") == 0))
            return true;
    }
    return error_fail(problem, "expected a scheme and a host, as in https://example.com, with no "
                               "path or wildcard");
}

static size_t drop_suffix(const char *text, size_t length, const char *suffix)
{
    size_t size = strlen(suffix);
    return length > size && memcmp(text + length - size, suffix, size) == 0 ? length - size
                                                                            : length;
}

/* People write a last slash and the scheme's usual port, which a browser leaves out. */
static bool matches(const char *allowed, const char *origin)
{
    size_t length = drop_suffix(allowed, strlen(allowed), "/");
    if (strncasecmp(allowed, "https:", 6) == 0)
        length = drop_suffix(allowed, length, ":443");
    else if (strncasecmp(allowed, "http:", 5) == 0)
        length = drop_suffix(allowed, length, ":80");
    return strlen(origin) == length && strncasecmp(allowed, origin, length) == 0;
}

bool origin_is_allowed(const web_config *config, const char *origin)
{
    if (!origin || !config->origins[0])
        return true;
    for (const char *const *allowed = config->origins; *allowed; allowed++)
        if (matches(*allowed, origin))
            return true;
    return false;
}
