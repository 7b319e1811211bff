/* What a host tells the clients that have no welcome yet, as time passes. */
#include "protocol/wire/handshake.h"
#include "server/hosting/host/host_table.h"
#include "server/hosting/host/waiting.h"

#include <criterion/criterion.h>

enum { NEW_PLAYER = 1, RESUMING_PLAYER };

static session_manager manager;
static session_host host = { .manager = &manager };
static error reasons[RESUMING_PLAYER + 1];

static void start(void)
{
    for (uint32_t id = NEW_PLAYER; id <= RESUMING_PLAYER; id++)
        cr_assert(join_write(
            &host.next_inbox, id, 0,
            &(join_request){ .resuming = id == RESUMING_PLAYER, .max_packet_size = 1000 }));
}

static void stop(void)
{
    message_batch_free(&host.next_inbox);
}

TestSuite(waiting, .init = start, .fini = stop);

/* Only a goodbye has a cause. */
static void read_notices_at(double seconds)
{
    message_batch outbox = { 0 };
    waiting_write_notices(&host, (uint64_t)(seconds * 1e6), &outbox);
    message item;
    for (size_t cursor = 0; message_batch_next(&outbox, &cursor, &item);) {
        if (item.kind == MESSAGE_CLOSE) {
            message_reason(&item, &reasons[item.connection]);
            continue;
        }
        control_message parsed;
        cr_assert(control_parse(&parsed, item.data, item.size, &(error){ 0 }) &&
                  control_is(&parsed, "waiting"));
        goodbye_read(&parsed, &reasons[item.connection]);
        control_free(&parsed);
    }
    message_batch_free(&outbox);
}

Test(waiting, the_first_notice_comes_after_a_second)
{
    read_notices_at(0.9);
    cr_assert_str_empty(reasons[NEW_PLAYER].text);
    read_notices_at(1);
    cr_assert_str_eq(reasons[NEW_PLAYER].text, "the session is busy");
}

Test(waiting, only_a_new_player_is_refused_after_two_minutes)
{
    host.report.paused = true;
    read_notices_at(119.9);
    cr_assert_str_eq(reasons[NEW_PLAYER].text, "the session is paused");
    read_notices_at(120);
    cr_assert_str_eq(reasons[NEW_PLAYER].text,
                     "the session is paused, and did not take the player in 120 s");
    cr_assert_eq(reasons[NEW_PLAYER].cause, TW_CAUSE_UNAVAILABLE);
    cr_assert_str_eq(reasons[RESUMING_PLAYER].text, "the session is paused");
}
