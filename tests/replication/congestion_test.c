/* Congestion control, through a bottleneck: a first-in, first-out queue that drops what does not
 * fit, in front of a link of a fixed rate. */
#include "server/replication/sending/congestion.h"
#include "tests/replication/replication_game.h"

#include <math.h>
#include <stdio.h>

TestSuite(congestion, .fini = game_close);

enum {
    WIRE_OVERHEAD = 56, /* of IP, UDP, ENet and the cipher */
    BLOBS = 28,         /* which at 30 Hz want 85 kB/s */
    KBIT = 125,         /* bytes */
};

typedef struct Blob {
    char text[100];
} Blob;

static const tw_field blob_fields[] = { { TW_FIELD(Blob, text) } };
static const tw_component Blob_component = { TW_COMPONENT(Blob, blob_fields), .sync = TW_SYNC_ALL };

static void change_blobs(tw_chunk *chunk)
{
    Blob *blobs = tw_write(chunk, Blob);
    for (uint32_t i = 0; i < chunk->count; i++)
        snprintf(blobs[i].text, sizeof blobs[i].text, "%099u",
                 (unsigned)tw_world_tick(chunk->world));
}

typedef struct path {
    double rate, queue_bytes; /* a rate of zero means no bottleneck */
    link_conditions link;     /* in each direction */
} path;

typedef struct measured {
    double packets, dropped, delivered_bytes, seconds;
    double round_trip_sum_ms, slow_packets, least_budget;
} measured;

static path route;
static double busy_until;
static measured seen;
static test_client *ada;

static bool pass_bottleneck(test_client *self, const message *packet)
{
    double now = (double)packet->time_us / 1e6, size = (double)packet->size + WIRE_OVERHEAD;
    busy_until = fmax(busy_until, now);
    seen.packets++;
    if (packet->kind == MESSAGE_UNRELIABLE && (busy_until - now) * route.rate > route.queue_bytes) {
        seen.dropped++;
        return false;
    }
    busy_until += route.rate > 0 ? size / route.rate : 0;
    link_conditions down = route.link;
    down.delay_us += (uint32_t)((busy_until - now) * 1e6);
    rig_set_link(self->client, RIG_DOWN, &down);
    rig_set_link(self->client, RIG_UP, &route.link);

    double round_trip_ms = (down.delay_us + route.link.delay_us) / 1e3;
    seen.delivered_bytes += size;
    seen.round_trip_sum_ms += round_trip_ms;
    seen.slow_packets += round_trip_ms >= 300;
    return true;
}

static void open_path(path given, tw_session_options options)
{
    game_close();
    game_open_with(TW_COMPONENTS(&Blob_component), (rig_options){ .session = options });
    cr_assert(tw_spawn_many(world, TW_PARTS(TW_WITH_TAG(Blob)), BLOBS, NULL));
    cr_assert(tw_system_add(world, change_blobs, .terms = TW_TERMS(TW_WRITE(Blob))));
    route = given;
    busy_until = 0;
    ada = game_connect((rig_client_options){ .link = route.link });
    ada->filter = pass_bottleneck;
    rig_await_welcome(ada->client);
}

static void measure(uint32_t seconds)
{
    seen = (measured){ .seconds = seconds, .least_budget = INFINITY };
    for (long ticks = lround(seconds / tw_world_dt(world)); ticks > 0; ticks--) {
        rig_step(game_rig);
        ada->changes.count = 0;
        const tw_connection *connection = tw_player_connection(world, ada->player);
        cr_assert(connection);
        seen.least_budget = fmin(seen.least_budget, connection->bytes_per_second);
    }
}

static void expect_settled(uint32_t seconds)
{
    measure(seconds);
    double passed = seen.packets - seen.dropped, used = seen.delivered_bytes / seconds / route.rate;
    char text[200];
    snprintf(text, sizeof text,
             "%.0f kbit/s, queue %.0f, delay %u+-%u ms, loss %g: round trip %.0f ms, %.1f%% over "
             "300, %.1f%% dropped, %.0f%% used",
             route.rate / KBIT, route.queue_bytes, route.link.delay_us / 1000,
             route.link.jitter_us / 1000, route.link.loss, seen.round_trip_sum_ms / passed,
             100 * seen.slow_packets / passed, 100 * seen.dropped / seen.packets, 100 * used);
    cr_log_info("%s", text);
    cr_expect(seen.slow_packets < 0.05 * passed && seen.dropped < 0.05 * seen.packets && used > 0.7,
              "%s", text);
}

Test(congestion, delay_and_loss_settle_on_a_narrow_link_with_any_queue)
{
    const path paths[] = {
        { 256 * KBIT, 1500, { .delay_us = 25000 } },
        { 256 * KBIT, 3000, { .delay_us = 5000 } },
        { 256 * KBIT, 6000, { .delay_us = 50000 } },
        { 256 * KBIT, 16000, { .delay_us = 25000, .jitter_us = 15000 } },
        { 256 * KBIT, 64000, { .delay_us = 25000, .loss = 0.05 } },
        { 256 * KBIT, 1e9, { .delay_us = 50000 } },
        { 96 * KBIT, 1e9, { .delay_us = 25000 } },
        { 512 * KBIT, 4000, { .delay_us = 25000, .loss = 0.01 } },
        { 512 * KBIT, 1e9, { .delay_us = 40000, .jitter_us = 10000 } },
    };
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        open_path(paths[i], (tw_session_options){ 0 });
        measure(15);
        expect_settled(30);
    }
}

Test(congestion, it_settles_with_fewer_snapshots_than_ticks)
{
    open_path((path){ 256 * KBIT, 1e9, { .delay_us = 25000 } },
              (tw_session_options){ .tick_rate = 40, .snapshot_rate = 20 });
    measure(10);
    expect_settled(20);
}

Test(congestion, it_follows_a_link_that_narrows_and_widens)
{
    open_path((path){ 512 * KBIT, 1e9, { .delay_us = 25000 } }, (tw_session_options){ 0 });
    measure(8);
    route.rate = 160 * KBIT;
    measure(8);
    expect_settled(12);
    route.rate = 0;
    measure(18);
    measure(1);
    cr_assert_gt(seen.delivered_bytes, 85000);
}

Test(congestion, a_longer_route_is_not_taken_for_a_queue)
{
    open_path((path){ .link.delay_us = 15000 }, (tw_session_options){ 0 });
    measure(3);
    route.link.delay_us = 150000;
    measure(4);
    measure(10);
    cr_assert_eq(seen.least_budget, 256000);
}

Test(congestion, a_narrow_link_settles_again_after_its_route_changes)
{
    open_path((path){ 256 * KBIT, 1e9, { .delay_us = 10000 } }, (tw_session_options){ 0 });
    const uint32_t delays_us[] = { 60000, 10000 };
    for (size_t i = 0; i < COUNT_OF(delays_us); i++) {
        measure(8);
        route.link.delay_us = delays_us[i];
        measure(8);
        expect_settled(15);
    }
}

Test(congestion, jitter_and_random_loss_leave_the_budget_alone)
{
    const link_conditions links[] = {
        { .delay_us = 75000, .jitter_us = 20000, .bunched = true },
        { .delay_us = 75000, .jitter_us = 10000, .loss = 0.08 },
        { .delay_us = 25000, .loss = 0.3 },
    };
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        open_path((path){ .link = links[i] }, (tw_session_options){ 0 });
        /* Heavy loss must be tried once, to learn that sending less does not cure it. */
        measure(links[i].loss > 0.15 ? 5 : 1);
        measure(20);
        cr_expect_eq(seen.least_budget, 256000, "link %zu: %g", i, seen.least_budget);
    }
}

Test(congestion, a_link_is_measured_again_after_any_idle_time)
{
    for (uint32_t minutes = 5; minutes < 150; minutes += 5) {
        congestion link = { .base_round_trip_us = 1000 };
        uint32_t now_us = minutes * 60000000;
        for (int tick = 0; tick < 30; tick++, now_us += 33333) {
            congestion_update(&link, now_us, 1e6);
            congestion_count(&link, now_us - 1000, now_us, 100, true);
        }
        cr_assert_geq(link.period_count, 3, "after %u minutes", minutes);
    }
}
