#define _GNU_SOURCE
#include "tests/isolation/fixture.h"

void build_faulty(const char *order)
{
    static char bytes[4 << 20];
    size_t size = file_read(GAMES "faulty.so", bytes, sizeof bytes);
    char *marker = memmem(bytes, size, "ORDER_MARKER", strlen("ORDER_MARKER"));
    cr_assert_not_null(marker);
    memcpy(marker, order, strlen(order) + 1);
    FILE *file = fopen("game.so", "wb");
    cr_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}
