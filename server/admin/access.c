#include "server/admin/access.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <netdb.h>
#include <sodium.h>
#include <string.h>
#include <strings.h>

static bool is_loopback(struct in_addr address)
{
    return ntohl(address.s_addr) >> 24 == 127;
}

bool access_resolve(const admin_config *config, struct sockaddr_in *address, error *problem)
{
    for (size_t i = 0; i < config->token_size; i++)
        if (!isgraph(config->token[i]))
            return error_fail(problem, "the admin token must be printable ASCII without spaces");

    const char *host = config->listen.host;
    struct addrinfo hints = { .ai_family = AF_INET, .ai_socktype = SOCK_STREAM }, *found;
    int failure = getaddrinfo(host, NULL, &hints, &found);
    if (failure)
        return error_fail(problem, "cannot find the admin address %.100s: %s", host,
                          gai_strerror(failure));
    memcpy(address, found->ai_addr, sizeof *address);
    freeaddrinfo(found);
    address->sin_port = htons(config->listen.port);
    return config->token || is_loopback(address->sin_addr) ||
           error_fail(problem,
                      "the admin address %.100s is not loopback, so it needs "
                      "--admin-token-file",
                      host);
}

bool access_has_token(const admin_config *config, const char *authorization)
{
    static const char scheme[] = "Bearer ";
    if (!authorization || strncasecmp(authorization, scheme, strlen(scheme)) != 0)
        return false;
    const char *token = authorization + strlen(scheme);
    return strlen(token) == config->token_size &&
           sodium_memcmp(token, config->token, config->token_size) == 0;
}

/* Any port is accepted, because a tunnel may use a different one. Other host names are refused to
 * prevent DNS rebinding: their owner could point them here after a page has loaded. */
static bool is_loopback_host(const char *host)
{
    host_port parsed;
    struct in_addr address;
    error ignored;
    if (strncmp(host, "[::1]", strlen("[::1]")) == 0)
        return true;
    return address_parse(host, 0, &parsed, &ignored) &&
           (strcasecmp(parsed.host, "localhost") == 0 ||
            (inet_pton(AF_INET, parsed.host, &address) == 1 && is_loopback(address)));
}

bool access_is_local(const char *host, const char *origin, error *refusal)
{
    static const char scheme[] = "http://";
    if (host && !is_loopback_host(host))
        return error_fail(refusal, "without a token, the Host must be localhost or 127.0.0.1");
    if (origin && (!host || strncmp(origin, scheme, strlen(scheme)) != 0 ||
                   strcasecmp(origin + strlen(scheme), host) != 0))
        return error_fail(refusal, "requests from the pages of another Origin are refused");
    return true;
}
