#include "tests/support/stalled.h"

#include "tests/support/loopback.h"

#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

int stalled_request(const char *address, const char *text)
{
    int connection = loopback_connect((uint16_t)strtoul(strchr(address, ':') + 1, NULL, 10));
    cr_assert_gt(write(connection, text, strlen(text)), 0);
    return connection;
}
