#include "tests/admin/stalled.h"

#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

int stalled_request(const char *address, const char *text)
{
    struct sockaddr_in port = {
        .sin_family = AF_INET,
        .sin_addr = { htonl(INADDR_LOOPBACK) },
        .sin_port = htons((uint16_t)strtoul(strchr(address, ':') + 1, NULL, 10)),
    };
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    cr_assert_eq(connect(connection, (struct sockaddr *)&port, sizeof port), 0);
    cr_assert_gt(write(connection, text, strlen(text)), 0);
    return connection;
}
