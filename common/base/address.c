#include "common/base/address.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define HOST_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-_"

/* Zero if the text does not start with a host. */
static size_t host_length_of(const char *text)
{
    if (*text != '[')
        return strspn(text, HOST_CHARACTERS);
    size_t inside = strspn(text + 1, DIGITS "abcdefABCDEF:.");
    return memchr(text + 1, ':', inside) && text[1 + inside] == ']' ? inside + 2 : 0;
}

bool address_parse(const char *text, uint16_t default_port, host_port *parsed, error *problem)
{
    size_t host_length = host_length_of(text);
    const char *rest = text + host_length;
    if (*text == '[' && strchr(text, '%'))
        return error_fail(problem,
                          "an IPv6 address with a zone is link-local, " ADDRESS_NO_LINK_LOCAL);
    if (!host_length || host_length >= sizeof parsed->host ||
        (*rest && (*rest != ':' || strchr(rest + 1, ':'))))
        return error_fail(problem, "expected HOST:PORT, with a host name or an IPv4 address, or an "
                                   "IPv6 address in brackets");

    if (!text[strspn(text, DIGITS)])
        return error_fail(problem, "expected HOST:PORT, not a port alone");

    unsigned long port = default_port;
    if (*rest) {
        const char *digits = rest + 1;
        port = strtoul(digits, NULL, 10);
        if (!*digits || digits[strspn(digits, DIGITS)] || port > UINT16_MAX)
            return error_fail(problem, "expected HOST:PORT, with a port of at most 65535");
    }
    *parsed = (host_port){ .port = (uint16_t)port };
    memcpy(parsed->host, text, host_length);
    return true;
}

bool address_parse_url(const char *text, host_port *parsed, error *problem)
{
    bool is_secure = strncmp(text, "https://", strlen("https://")) == 0;
    if (!is_secure && strncmp(text, "http://", strlen("http://")) != 0)
        return error_fail(problem, "expected a URL that starts with http:// or https://");
    const char *start = strstr(text, "//") + 2;
    size_t length = strcspn(start, "/");
    if (start[length] && start[length + 1])
        return error_fail(problem, "expected a URL with no path");
    char authority[sizeof parsed->host + sizeof ":65535"];
    snprintf(authority, sizeof authority, "%.*s", (int)length, start);
    return address_parse(authority, is_secure ? 443 : 80, parsed, problem);
}

bool address_is_wildcard(const host_port *address)
{
    return strcmp(address->host, "0.0.0.0") == 0 || strcmp(address->host, "[::]") == 0;
}

bare_host address_bare_host(const host_port *address)
{
    bare_host bare = { 0 };
    const char *start = address->host + (address->host[0] == '[');
    memcpy(bare.text, start, strcspn(start, "]"));
    return bare;
}
