#include "server/directory/guess_limit.h"

#include "common/base/map_counts.h"

#include <tickwire/cause.h>

void guess_limit_note_failure(guess_limit *self, uint64_t address, uint64_t now_us)
{
    if (now_us >= self->window_end_us) {
        map_free(&self->failures);
        self->window_end_us = now_us + GUESS_WINDOW_US;
    }
    if (address)
        map_count_up(&self->failures, address);
}

bool guess_limit_check(const guess_limit *self, uint64_t address, uint32_t max_failures,
                       uint64_t now_us, error *refusal)
{
    return !address || now_us >= self->window_end_us ||
           map_count_of(&self->failures, address) < max_failures ||
           error_fail_as(refusal, TW_CAUSE_UNAVAILABLE,
                         "this address has tried too many wrong codes or names of sessions (the "
                         "limit is %u); try again in a minute",
                         max_failures);
}

void guess_limit_free(guess_limit *self)
{
    map_free(&self->failures);
}
