/* The real programs on IPv6, and on a host with several addresses. All of 127/8 is loopback. */
#include "common/base/address.h"
#include "tests/support/await.h"
#include "tests/support/process.h"

static process daemon_process, tool;

static uint16_t port_after(const char *text)
{
    AWAIT(strstr(process_log(&daemon_process), "listening on"), (void)0);
    const char *log = process_log(&daemon_process);
    assert_contains(log, text);
    return (uint16_t)strtoul(strstr(log, text) + strlen(text), NULL, 10);
}

static const char *at(const char *host, uint16_t port)
{
    static char text[64];
    snprintf(text, sizeof text, "%s:%u", host, port);
    return text;
}

static void expect_to_play(const char *host, uint16_t port)
{
    START(&tool, "tickwire-bot", at(host, port), "--clients", "1", "--duration", "0.1", "--timeout",
          "30");
    process_expect_success(&tool);
}

Test(addresses, one_port_takes_both_families_and_answers_from_the_address_that_was_dialled)
{
    START(&daemon_process, "tickwired", "--listen", "[::]:0", "--admin", "[::1]:0");
    uint16_t port = port_after("listening on [::]:");
    expect_to_play("[::1]", port);
    assert_contains(process_log(&daemon_process), " [::1]:");
    expect_to_play("127.0.0.2", port);
    assert_contains(process_log(&daemon_process), " 127.0.0.1:");

    START(&tool, "tickwire-ctl", "--admin", at("[::1]", port_after("at http://[::1]:")), "status");
    assert_contains(process_expect_success(&tool), "arena");
    process_stop(&daemon_process);
}

Test(addresses, so_does_an_ipv4_port)
{
    START(&daemon_process, "tickwired", "--listen", "0.0.0.0:0", "--admin", "off");
    expect_to_play("127.0.0.2", port_after("listening on 0.0.0.0:"));
    process_stop(&daemon_process);
}

#ifdef TICKWIRE_WEB
Test(addresses, the_web_port_takes_both_families)
{
    START(&daemon_process, "tickwired", "--listen", "[::1]:0", "--admin", "off", "--web", "[::]:0");
    uint16_t port = port_after("in a browser at http://localhost:");
    const char *const hosts[] = { "ws://[::1]", "https://[::1]", "ws://127.0.0.1",
                                  "https://127.0.0.2" };
    for (size_t i = 0; i < sizeof hosts / sizeof *hosts; i++)
        expect_to_play(hosts[i], port);
    process_stop(&daemon_process);
}
#endif

Test(addresses, an_ipv6_address_needs_its_brackets)
{
    host_port parsed;
    error problem;
    cr_assert(address_parse("[2001:db8::1]", 7, &parsed, &problem) && parsed.port == 7);
    cr_assert_str_eq(address_bare_host(&parsed).text, "2001:db8::1");
    const char *const wrong[] = { "::1", "2001:db8::1", "[::1", "[]:7", "[host]:7", "[::1]7" };
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        cr_assert_not(address_parse(wrong[i], 7, &parsed, &problem), "%s", wrong[i]);
        assert_contains(problem.text, "in brackets");
    }
}

Test(addresses, a_link_local_address_is_refused_with_or_without_its_zone)
{
    const char *const arguments[] = { "--listen=[fe80::1%lo]:0", "--listen=[fe80::1]:0",
                                      "--admin=[febf::1]:0" };
    for (size_t i = 0; i < sizeof arguments / sizeof *arguments; i++) {
        START(&daemon_process, "tickwired", "--listen=127.0.0.1:0", "--admin=off", arguments[i]);
        cr_assert_neq(process_wait(&daemon_process), 0, "%s", arguments[i]);
        assert_contains(process_log(&daemon_process), "link-local, which is not supported");
    }
}
