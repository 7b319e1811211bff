#include "protocol/wire/link.h"

#include <criterion/criterion.h>
#include <string.h>

enum { MESSAGES = 10000, INTERVAL_US = 1000 };

/* The result of sending numbered messages at a steady rate. */
typedef struct outcome {
    uint32_t received, reordered;
    uint64_t min_delay_us, max_delay_us, total_delay_us;
} outcome;

static outcome send_many(message_kind kind, link_conditions conditions, uint64_t seed)
{
    simulated_link *link = link_create(&conditions, seed);
    for (uint32_t number = 0; number < MESSAGES; number++)
        cr_assert(link_send(link, &(message){ kind, 7, number * INTERVAL_US, &number, 4 }));

    outcome result = { .min_delay_us = UINT64_MAX };
    uint32_t number, previous = 0;
    uint64_t previous_us = 0;
    for (message received; link_receive(link, UINT64_MAX, &received); result.received++) {
        cr_assert(received.kind == kind && received.connection == 7 && received.size == 4);
        cr_assert_geq(received.time_us, previous_us);
        memcpy(&number, received.data, 4);
        uint64_t delay_us = received.time_us - number * INTERVAL_US;
        result.min_delay_us = delay_us < result.min_delay_us ? delay_us : result.min_delay_us;
        result.max_delay_us = delay_us > result.max_delay_us ? delay_us : result.max_delay_us;
        result.total_delay_us += delay_us;
        result.reordered += number < previous;
        previous = number;
        previous_us = received.time_us;
    }
    link_destroy(link);
    return result;
}

Test(link, dropping_the_unreliable_keeps_the_rest_in_order)
{
    simulated_link *link = link_create(&(link_conditions){ 500, .jitter_us = 500 }, 1);
    for (uint32_t number = 0; number < 100; number++)
        cr_assert(link_send(link, &(message){ number % 2 ? MESSAGE_UNRELIABLE : MESSAGE_RELIABLE,
                                              number, .time_us = number }));
    link_drop_unreliable(link);
    uint32_t next = 0;
    for (message received; link_receive(link, UINT64_MAX, &received); next += 2)
        cr_assert_eq(received.connection, next);
    cr_assert_eq(next, 100);
    link_destroy(link);
}

Test(link, a_message_arrives_after_the_delay_and_no_sooner)
{
    simulated_link *link = link_create(&(link_conditions){ .delay_us = 500 }, 1);
    cr_assert_eq(link_next_due_us(link), UINT64_MAX);
    char text[] = "ping";
    cr_assert(link_send(link, &(message){ MESSAGE_UNRELIABLE, 1, 100, text, sizeof text }));
    text[1] = 'o';

    message received;
    cr_assert_eq(link_next_due_us(link), 600);
    cr_assert_not(link_receive(link, 599, &received));
    cr_assert(link_receive(link, 600, &received));
    cr_assert_eq(received.time_us, 600);
    cr_assert_str_eq(received.data, "ping");
    cr_assert_not(link_receive(link, UINT64_MAX, &received));
    link_destroy(link);
}

Test(link, new_conditions_leave_messages_in_flight_alone)
{
    simulated_link *link = link_create(&(link_conditions){ .delay_us = 500 }, 1);
    cr_assert(link_send(link, &(message){ .kind = MESSAGE_OPEN }));
    link_set_conditions(link, &(link_conditions){ .loss = 1 });
    cr_assert(link_send(link, &(message){ .kind = MESSAGE_UNRELIABLE }));
    cr_assert(link_send(link, &(message){ .kind = MESSAGE_CLOSE }));

    message received;
    cr_assert(link_receive(link, 500, &received) && received.kind == MESSAGE_OPEN);
    cr_assert_gt(link_next_due_us(link), 500);
    cr_assert_lt(link_next_due_us(link), UINT64_MAX);
    link_destroy(link);
}

Test(link, unreliable_messages_are_lost_and_duplicated_at_the_given_rates)
{
    outcome lossy = send_many(MESSAGE_UNRELIABLE, (link_conditions){ .loss = 0.2 }, 1);
    cr_assert(lossy.received > 7850 && lossy.received < 8150);
    outcome duplicating = send_many(MESSAGE_UNRELIABLE, (link_conditions){ .duplication = 0.1 }, 1);
    cr_assert(duplicating.received > 10880 && duplicating.received < 11120);
    cr_assert_eq(lossy.reordered + duplicating.reordered, 0);
}

Test(link, jitter_reorders_unreliable_messages_within_its_bounds)
{
    outcome result =
        send_many(MESSAGE_UNRELIABLE, (link_conditions){ 20000, 5000, 0, 0, false }, 1);
    cr_assert_eq(result.received, MESSAGES);
    cr_assert_gt(result.reordered, 0);
    cr_assert(result.min_delay_us >= 15000 && result.min_delay_us < 15100);
    cr_assert(result.max_delay_us <= 25000 && result.max_delay_us > 24900);
}

Test(link, jitter_beyond_the_delay_never_delivers_before_sending)
{
    outcome result = send_many(MESSAGE_UNRELIABLE, (link_conditions){ 100, 5000, 0, 0, false }, 1);
    cr_assert_eq(result.min_delay_us, 0);
    cr_assert_leq(result.max_delay_us, 5100);
}

Test(link, reliable_messages_arrive_once_and_in_order_but_late)
{
    outcome result =
        send_many(MESSAGE_RELIABLE, (link_conditions){ 20000, 5000, 0.3, 0.5, false }, 1);
    cr_assert_eq(result.received, MESSAGES);
    cr_assert_eq(result.reordered, 0);
    cr_assert_gt(result.max_delay_us, 3 * 20000);
}

Test(link, the_seed_decides_everything)
{
    link_conditions bad = { 20000, 5000, 0.3, 0.1, false };
    uint64_t total_us = send_many(MESSAGE_UNRELIABLE, bad, 1).total_delay_us;
    cr_assert_eq(send_many(MESSAGE_UNRELIABLE, bad, 1).total_delay_us, total_us);
    cr_assert_neq(send_many(MESSAGE_UNRELIABLE, bad, 2).total_delay_us, total_us);
}
