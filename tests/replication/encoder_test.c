/* The encoder's state after a failure that is hard to cause from outside. */
#include "server/replication/sending/encoder.h"

#include <criterion/criterion.h>

/* Such requests remain when memory runs out between two pages of a tick's last client. */
Test(encoder, requests_that_were_never_encoded_end_with_their_tick)
{
    static schema types;
    static slot_state vacant;
    replicated_entities entities = { .types = &types, .slots = { &vacant, 1, 1 } };
    encoder records = { 0 };
    cr_assert(encoder_reserve(&records, 1));
    encoder_request(&records, &(entry){ .state = ENTRY_VISIBLE }, 0, false);
    encoder_end_tick(&records, NULL);

    cr_assert(encoder_reserve(&records, 1));
    uint32_t index = encoder_request(&records, &(entry){ .state = ENTRY_LEAVING }, 0, false);
    cr_assert(encoder_flush(&records, &entities));
    cr_assert_eq(records.encodings.items[index].bit_count, 3);
    encoder_free(&records);
}
