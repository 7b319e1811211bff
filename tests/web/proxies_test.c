#include "server/web/proxies.h"

#include <arpa/inet.h>
#include <criterion/criterion.h>

static const web_config config = {
    .proxies = (const char *[]){ "127.0.0.1", "172.16.0.0/12", "fd00::/8", NULL },
};

static net_address address_of(const char *text)
{
    net_address address = NET_ADDRESS_V4(0, 0, 0, 0);
    cr_assert(inet_pton(AF_INET, text, address.ip + NET_ADDRESS_V4_OFFSET) ||
              inet_pton(AF_INET6, text, address.ip));
    return address;
}

static bool is_trusted(const char *text)
{
    net_address address = address_of(text);
    return proxy_is_trusted(&config, &address);
}

Test(proxies, a_network_ends_at_its_bits)
{
    cr_assert(is_trusted("127.0.0.1") && !is_trusted("127.0.0.2"));
    cr_assert(is_trusted("172.16.0.0") && is_trusted("172.31.255.255"));
    cr_assert(!is_trusted("172.15.255.255") && !is_trusted("172.32.0.0"));
    cr_assert(is_trusted("fdff::1") && !is_trusted("fc00::1"));
}

Test(proxies, only_addresses_and_networks_can_be_listed)
{
    const char *bad[] = {
        "", "nginx", "10.0.0", "10.0.0.0/", "10.0.0.0/33", "10.0.0.0/-1", "::/129"
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        cr_assert_not(proxy_check(bad[i], &(error){ 0 }), "%s", bad[i]);
    cr_assert(proxy_check("0.0.0.0/0", &(error){ 0 }) && proxy_check("::1/128", &(error){ 0 }));
}

Test(proxies, the_client_is_the_last_entry_that_is_no_proxy)
{
    const struct {
        const char *first, *second, *client;
    } cases[] = {
        { "", "", "127.0.0.1" },
        { "192.0.2.1", "", "192.0.2.1" },
        { "127.0.0.1, 192.0.2.1", "", "192.0.2.1" },
        { "192.0.2.9,192.0.2.1, 172.16.0.5", "", "192.0.2.1" },
        { "192.0.2.9", "192.0.2.1", "192.0.2.1" },
        { "made up, 192.0.2.1:4711", "172.16.0.5", "192.0.2.1" },
        { "[2001:db8::1]:443", "", "2001:db8::1" },
        { "2001:db8::1", "", "2001:db8::1" },
        { "172.16.0.5", "", "172.16.0.5" },
        { "192.0.2.9, unknown", "", NULL },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        forwarded_client client = { .address = address_of("127.0.0.1") };
        proxy_read_forwarded(&config, cases[i].first, &client);
        proxy_read_forwarded(&config, cases[i].second, &client);
        cr_assert_eq(client.is_unknown, !cases[i].client, "%s", cases[i].first);
        cr_assert(!cases[i].client ||
                      !memcmp(client.address.ip, address_of(cases[i].client).ip, 16),
                  "%s", cases[i].first);
    }
}

Test(proxies, one_ipv6_subscriber_counts_as_one_address)
{
    net_address one = address_of("2001:db8::1"), same = address_of("2001:db8::ffff:2");
    net_address other = address_of("2001:db8:0:1::1"), loopback = address_of("::1");
    cr_assert(net_address_same_host(&one, &same) && !net_address_same_host(&one, &other));
    cr_assert_not(net_address_same_host(&loopback, &NET_ADDRESS_V4(192, 0, 2, 1)));
    cr_assert_not(
        net_address_same_host(&NET_ADDRESS_V4(192, 0, 2, 2), &NET_ADDRESS_V4(192, 0, 2, 1)));
}
