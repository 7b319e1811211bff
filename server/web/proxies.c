#include "server/web/proxies.h"

#include <arpa/inet.h>

enum { ADDRESS_BITS = 128, V4_BITS = 32 };

typedef struct ip_network {
    net_address address;
    unsigned long bits;
} ip_network;

static bool parse_ip(const char *text, size_t length, net_address *address)
{
    char copy[INET6_ADDRSTRLEN];
    if (length >= sizeof copy)
        return false;
    snprintf(copy, sizeof copy, "%.*s", (int)length, text);
    *address = NET_ADDRESS_V4(0, 0, 0, 0);
    return inet_pton(AF_INET, copy, address->ip + NET_ADDRESS_V4_OFFSET) == 1 ||
           inet_pton(AF_INET6, copy, address->ip) == 1;
}

static bool parse_network(const char *text, ip_network *network)
{
    size_t length = strcspn(text, "/");
    network->bits = ADDRESS_BITS;
    if (!parse_ip(text, length, &network->address))
        return false;
    if (!text[length])
        return true;
    const char *digits = text + length + 1;
    unsigned long most = strchr(text, ':') ? ADDRESS_BITS : V4_BITS;
    unsigned long bits = strtoul(digits, NULL, 10);
    network->bits = ADDRESS_BITS - most + bits;
    return *digits && !digits[strspn(digits, "0123456789")] && bits <= most;
}

bool proxy_check(const char *text, error *problem)
{
    return parse_network(text, &(ip_network){ 0 }) ||
           error_fail(problem, "expected an IP address, or a network such as 10.0.0.0/8");
}

static bool contains(const ip_network *network, const net_address *address)
{
    size_t whole = network->bits / 8, rest = network->bits % 8;
    return memcmp(network->address.ip, address->ip, whole) == 0 &&
           (!rest || (network->address.ip[whole] ^ address->ip[whole]) >> (8 - rest) == 0);
}

bool proxy_is_trusted(const web_config *config, const net_address *address)
{
    ip_network network;
    for (const char *const *proxy = config->proxies; *proxy; proxy++)
        if (parse_network(*proxy, &network) && contains(&network, address))
            return true;
    return false;
}

/* Some proxies add the port, as 1.2.3.4:5 or [::1]:5. */
static bool parse_entry(const char *entry, size_t length, net_address *address)
{
    if (parse_ip(entry, length, address))
        return true;
    bool bracketed = *entry == '[';
    const char *end = memchr(entry, bracketed ? ']' : ':', length);
    return end && parse_ip(entry + bracketed, (size_t)(end - entry) - bracketed, address);
}

void proxy_read_forwarded(const web_config *config, const char *header, forwarded_client *client)
{
    static const char separators[] = ", \t";
    for (const char *entry = header; *(entry += strspn(entry, separators));) {
        size_t length = strcspn(entry, separators);
        forwarded_client next = { 0 };
        next.is_unknown = !parse_entry(entry, length, &next.address);
        next.is_outside = next.is_unknown || !proxy_is_trusted(config, &next.address);
        if (next.is_outside || !client->is_outside)
            *client = next;
        entry += length;
    }
}
