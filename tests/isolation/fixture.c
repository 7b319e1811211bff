#define _GNU_SOURCE
#include "tests/isolation/fixture.h"

#include <sys/wait.h>

void build_faulty(const char *order)
{
    static char bytes[4 << 20];
    FILE *file = fopen(GAMES "faulty.so", "rb");
    cr_assert_not_null(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    char *marker = memmem(bytes, size, "ORDER_MARKER", strlen("ORDER_MARKER"));
    cr_assert(marker && size < sizeof bytes);
    memcpy(marker, order, strlen(order) + 1);
    file = fopen("game.so", "wb");
    cr_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

void await_crash(void)
{
    AWAIT(waitpid(ledger_daemon.pid, NULL, WNOHANG), players_poll());
    ledger_daemon.pid = 0;
    players_leave();
}
