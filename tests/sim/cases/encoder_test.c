/* What the encoder does after a failure that is hard to bring about from outside. */
#include "server/replication/encoder.h"

#include <criterion/criterion.h>

/* They are left when memory runs out between two pages of a tick's last client. */
Test(encoder, requests_that_were_never_fulfilled_end_with_their_tick)
{
    static schema types;
    static slot vacant;
    roster entities = { .types = &types, .slots = { &vacant, 1, 1 } };
    encoder records = { 0 };
    cr_assert(encoder_reserve(&records, 1));
    encoder_request(&records, &(entry){ .state = ENTRY_SHOWN }, 0);
    encoder_end_tick(&records, NULL);

    cr_assert(encoder_reserve(&records, 1));
    uint32_t place = encoder_request(&records, &(entry){ .state = ENTRY_LEAVING }, 0);
    cr_assert(encoder_fulfil(&records, &entities));
    cr_assert_eq(records.encodings.items[place].bit_count, 3);
    encoder_free(&records);
}
