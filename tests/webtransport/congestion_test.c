/* What QUIC's congestion control and acks do to a game's traffic, on a virtual clock. */
#include "tests/webtransport/quic_pair.h"

#include <criterion/criterion.h>

enum { TICK_MS = 33, INPUT_BYTES = 40 };

static const link_conditions clean = { .delay_us = 75000 };
static const link_conditions lossy = { 75000, 5000, 0.05, .bunched = true };

static quic_pair pair;
static uint64_t snapshots_sent;

static void finish(void)
{
    pair_close(&pair);
}

TestSuite(congestion, .fini = finish);

static void send_datagram(quic_end *from, size_t size)
{
    static uint8_t zeros[QUIC_MAX_DATAGRAM];
    quic_write_datagram(&from->quic, &(ngtcp2_vec){ zeros, size }, 1);
}

static void play(uint32_t ticks, uint32_t snapshots_per_tick, size_t snapshot_bytes)
{
    while (ticks--) {
        for (uint32_t i = 0; i < snapshots_per_tick; i++, snapshots_sent++)
            send_datagram(&pair.server, snapshot_bytes);
        pair_run(&pair, TICK_MS / 3);
        send_datagram(&pair.client, INPUT_BYTES);
        pair_run(&pair, TICK_MS - TICK_MS / 3);
    }
}

static double delivered_share(void)
{
    pair_run(&pair, 200);
    return (double)pair.client.datagrams_received / (double)snapshots_sent;
}

Test(congestion, random_loss_costs_a_usual_game_only_what_the_link_loses)
{
    pair_open(&pair, &lossy, 1);
    play(1000, 1, 400);
    cr_expect_gt(delivered_share(), 0.93);
    cr_expect_lt(pair.client.longest_silence_ns, 200 * NGTCP2_MILLISECONDS);
}

/* Cubic delivers under a third of this. */
Test(congestion, random_loss_does_not_starve_a_game_of_140_kb_a_second)
{
    pair_open(&pair, &lossy, 1);
    play(1000, 4, QUIC_MAX_DATAGRAM);
    cr_expect_gt(delivered_share(), 0.85);
    cr_expect_lt(pair.client.longest_silence_ns, 300 * NGTCP2_MILLISECONDS);
}

Test(congestion, acks_share_the_packets_of_snapshots_and_inputs)
{
    pair_open(&pair, &(link_conditions){ .delay_us = 1000 }, 1);
    play(30, 1, 200);
    uint64_t before = pair.server.packets_sent + pair.client.packets_sent;
    play(300, 1, 200);
    cr_expect_eq(pair.server.packets_sent + pair.client.packets_sent - before, 2 * 300);
    cr_expect_eq(delivered_share(), 1);
}

Test(congestion, datagrams_beyond_the_window_are_dropped_and_never_sent_later)
{
    pair_open(&pair, &clean, 1);
    play(1, 1000, QUIC_MAX_DATAGRAM);
    double at_once = delivered_share();
    cr_expect(at_once > 0 && at_once < 0.05, "%g", at_once);
    cr_expect_eq(pair.server.host.dropped + pair.client.datagrams_received, 1000);
    pair_run(&pair, 3000);
    cr_expect_eq(delivered_share(), at_once);
}

Test(congestion, snapshots_flow_again_after_an_outage_has_filled_the_window)
{
    pair_open(&pair, &clean, 1);
    play(100, 1, 1000);
    pair_set_conditions(&pair, &(link_conditions){ .loss = 1 });
    play(30, 4, 1000);
    pair_set_conditions(&pair, &clean);
    play(60, 1, 1000);
    uint64_t before = pair.client.datagrams_received;
    play(30, 1, 1000);
    cr_expect_geq(pair.client.datagrams_received - before, 28);
}

Test(congestion, a_long_message_crosses_a_lossy_link_and_stops_few_snapshots)
{
    enum { MESSAGE_BYTES = 1 << 20 };
    pair_open(&pair, &lossy, 1);
    memset(quic_append(&pair.server.quic, QUIC_MESSAGE_STREAM, MESSAGE_BYTES), 0, MESSAGE_BYTES);
    for (int tick = 0; tick < 900 && !quic_is_drained(&pair.server.quic); tick++)
        play(1, 1, 200);
    cr_expect_eq(pair.client.stream_bytes_received, MESSAGE_BYTES);
    cr_expect_eq(pair.server.quic.queues[QUIC_MESSAGE_STREAM].memory, 0);
    cr_expect_gt(delivered_share(), 0.8);
}

Test(congestion, a_connection_that_needs_too_much_memory_ends)
{
    pair_open(&pair, &clean, 1);
    quic_connection *server = &pair.server.quic;
    size_t pretended = QUIC_MAX_MEMORY - server->memory;
    server->memory += pretended;
    for (int i = 0; i < 1000 && !server->ended; i++)
        send_datagram(&pair.server, 1);
    server->memory -= pretended;
    cr_expect_str_eq(server->failure.text, "QUIC failed: ERR_NOMEM");
}
