#include "server/daemon/advertise.h"

#include "common/cli/log.h"

#include <string.h>

static bool is_url(const char *text)
{
    return strstr(text, "://");
}

static bool parse(const char *text, host_port *parsed, error *problem)
{
    if (is_url(text) ? !address_parse_url(text, parsed, problem)
                     : !address_parse(text, ADDRESS_DEFAULT_PORT, parsed, problem))
        return false;
    return (parsed->port && !address_is_wildcard(parsed)) ||
           error_fail(problem, "no player can connect to that");
}

void advertise_check(const option_list *addresses, const program_spec *program)
{
    uint32_t counts[2] = { 0 };
    for (uint32_t i = 0; i < addresses->count; i++) {
        const char *text = addresses->items[i];
        error problem;
        if (!parse(text, &(host_port){ 0 }, &problem))
            options_refuse(program, "bad --advertise '%.100s': %s", text, problem.text);
        if (counts[is_url(text)]++)
            options_refuse(program, "--advertise takes one HOST:PORT and one URL");
    }
}

/* It stays empty if the port is open on every address, since none of them need be public. */
static void write_address(char text[REDIRECT_MAX_ADDRESS + 1], const char *scheme,
                          host_port address, uint16_t port)
{
    if (port && !address_is_wildcard(&address))
        snprintf(text, REDIRECT_MAX_ADDRESS + 1, "%s%s:%u", scheme, address.host, port);
}

void advertise_apply(const daemon_settings *settings, session_manager *sessions, uint16_t web_port,
                     const char *assigned)
{
    char udp[REDIRECT_MAX_ADDRESS + 1] = "", url[sizeof udp] = "";
    const web_config *port = &settings->web.port;
    write_address(udp, "", settings->sessions.listen, manager_describe(sessions).port.port);
    write_address(url, port->cert_file ? "https://" : "http://", port->listen, web_port);
    if (assigned)
        snprintf(udp, sizeof udp, "%s", assigned);
    for (uint32_t i = 0; i < settings->advertised.count; i++) {
        const char *text = settings->advertised.items[i];
        snprintf(is_url(text) ? url : udp, sizeof udp, "%s", text);
    }
    if (manager_fleet(sessions) && (!*udp || (web_port && !*url)))
        log_warning("the other daemons cannot send players here without --advertise %s",
                    *udp ? "URL" : "HOST:PORT");
    manager_advertise(sessions, udp, url);
}
