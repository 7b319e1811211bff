/* The two ways in which the daemon notices that a WebSocket's reader is behind. */
#include "protocol/websocket/tcp_stream.h"
#include "server/web/congestion.h"
#include "tests/support/loopback.h"

#include <criterion/criterion.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Returns the writing end, which does not block. */
static int connect_pair(int *reader)
{
    int listener = loopback_listen();
    *reader = loopback_connect(local_port(listener));
    int writer = accept(listener, NULL, NULL);
    cr_assert_eq(ioctl(writer, FIONBIO, &(int){ 1 }), 0);
    close(listener);
    return writer;
}

Test(slow_reader, the_kernel_holds_back_at_most_one_write)
{
    enum { SNAPSHOT_BYTES = 100 };
    int reader, unsent;
    tcp_stream *stream = tcp_stream_create(connect_pair(&reader), NULL);
    tcp_stream_limit_unsent(stream, 1);
    tcp_result result;
    do {
        cr_assert(byte_queue_add(&stream->output, (uint8_t[SNAPSHOT_BYTES]){ 0 }, SNAPSHOT_BYTES));
        result = tcp_stream_flush(stream, &(error){ 0 });
    } while (result == TCP_OK);

    cr_assert_eq(result, TCP_WOULD_BLOCK);
    cr_assert_eq(ioctl(stream->socket, SIOCOUTQNSD, &unsent), 0);
    cr_assert_leq(unsent, SNAPSHOT_BYTES, "it holds %d bytes", unsent);
    tcp_stream_destroy(stream);
    close(reader);
}

Test(slow_reader, a_long_round_trip_is_no_congestion_but_a_late_pong_is)
{
    enum { ROUND_TRIP_US = 900000 };
    congestion link = { 0 };
    uint64_t now_us = 1000000;
    cr_assert(congestion_start_ping(&link, now_us));
    congestion_note_pong(&link, link.pings, now_us += ROUND_TRIP_US);

    cr_assert(congestion_start_ping(&link, now_us));
    now_us += ROUND_TRIP_US + CONGESTION_MAX_DELAY_US;
    cr_assert_not(congestion_is_behind(&link, now_us));
    cr_assert(congestion_is_behind(&link, ++now_us));
    cr_assert_not(congestion_start_ping(&link, now_us));

    congestion_note_pong(&link, link.pings - 1, now_us);
    cr_assert(congestion_is_behind(&link, now_us));
    congestion_note_pong(&link, link.pings, now_us);
    cr_assert_not(congestion_is_behind(&link, now_us));
    cr_assert_eq(link.min_round_trip_us, ROUND_TRIP_US);
}
