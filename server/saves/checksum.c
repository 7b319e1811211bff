#include "server/saves/checksum.h"

#include <sodium.h>

static void digest(const save_bytes *bytes, uint8_t sum[CHECKSUM_BYTES])
{
    /* This selects the fastest code for the processor. If it fails, the portable code is used. */
    int ignored = sodium_init();
    (void)ignored;
    crypto_generichash_blake2b(sum, CHECKSUM_BYTES, bytes->items, bytes->count - CHECKSUM_BYTES,
                               NULL, 0);
}

void save_finish(save_bytes *bytes)
{
    digest(bytes, bytes->items + bytes->count - CHECKSUM_BYTES);
}

bool checksum_matches(const save_bytes *bytes)
{
    if (bytes->count < CHECKSUM_BYTES)
        return false;
    uint8_t sum[CHECKSUM_BYTES];
    digest(bytes, sum);
    return memcmp(sum, bytes->items + bytes->count - CHECKSUM_BYTES, sizeof sum) == 0;
}
