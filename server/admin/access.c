#include "server/admin/access.h"

#include <ctype.h>
#include <sodium.h>
#include <string.h>
#include <strings.h>

static bool check_token(const uint8_t *token, size_t size, const char *whose, error *problem)
{
    for (size_t i = 0; token && i < size; i++)
        if (!isgraph(token[i]))
            return error_fail(problem, "the %s token must be printable ASCII without spaces",
                              whose);
    return true;
}

/* Without an admin token the whole port is open, so a backend's token would limit nothing. */
static bool check_tokens(const admin_config *config, error *problem)
{
    if (config->backend_token && !config->token)
        return error_fail(problem, "--backend-token-file needs --admin-token-file");
    if (config->backend_token && config->backend_token_size == config->token_size &&
        memcmp(config->backend_token, config->token, config->token_size) == 0)
        return error_fail(problem, "the backend token must differ from the admin token");
    return check_token(config->token, config->token_size, "admin", problem) &&
           check_token(config->backend_token, config->backend_token_size, "backend", problem);
}

bool access_resolve(const admin_config *config, net_address *address, error *problem)
{
    if (!check_tokens(config, problem))
        return false;

    const char *host = config->listen.host;
    if (!socket_resolve(&config->listen, address, problem))
        return error_fail(problem, "cannot find the admin address %.100s: %s", host, problem->text);
    return config->token || net_address_is_loopback(address) ||
           error_fail(problem,
                      "the admin address %.100s is not loopback, so it needs "
                      "--admin-token-file",
                      host);
}

static bool presents(const char *authorization, const uint8_t *token, size_t size)
{
    static const char scheme[] = "Bearer ";
    if (!token || !authorization || strncasecmp(authorization, scheme, strlen(scheme)) != 0)
        return false;
    const char *given = authorization + strlen(scheme);
    return strlen(given) == size && sodium_memcmp(given, token, size) == 0;
}

bool access_has_token(const admin_config *config, const char *authorization)
{
    return presents(authorization, config->token, config->token_size);
}

bool access_has_backend_token(const admin_config *config, const char *authorization)
{
    return presents(authorization, config->backend_token, config->backend_token_size);
}

/* Any port is accepted, because a tunnel may use a different one. Other host names are refused to
 * prevent DNS rebinding: their owner could point them here after a page has loaded. */
static bool is_loopback_host(const char *host)
{
    host_port parsed;
    net_address address;
    error ignored;
    return address_parse(host, 0, &parsed, &ignored) &&
           (strcasecmp(parsed.host, "localhost") == 0 ||
            (socket_host_is_literal(&parsed) && socket_resolve(&parsed, &address, &ignored) &&
             net_address_is_loopback(&address)));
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
