/* Counts each address's failed requests for a session by its name, so that trying all codes takes
 * too long. An address is a net_address_host_key, or zero for one that has no limit. */
#ifndef SERVER_DIRECTORY_GUESS_LIMIT_H
#define SERVER_DIRECTORY_GUESS_LIMIT_H

#include "common/base/error.h"
#include "common/base/map.h"

enum { GUESS_WINDOW_US = 60000000 };

/* It starts as zero. */
typedef struct guess_limit {
    hash_map failures; /* in this window */
    uint64_t window_end_us;
} guess_limit;

void guess_limit_note_failure(guess_limit *self, uint64_t address, uint64_t now_us);

/* Past the limit a right guess must be refused too, or the answer would still tell them apart. */
bool guess_limit_check(const guess_limit *self, uint64_t address, uint32_t max_failures,
                       uint64_t now_us, error *refusal);

void guess_limit_free(guess_limit *self);

#endif
