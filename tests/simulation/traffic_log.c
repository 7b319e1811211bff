#include "tests/simulation/traffic_log.h"

#include "protocol/codec/packet.h"
#include "tests/simulation/draw.h"

#include <inttypes.h>
#include <math.h>

enum { BURST_SHARE = 16 };

static void read_header(tick_traffic *traffic, const message *sent_message)
{
    traffic->packets++;
    if (packet_is_fragment(sent_message->data, sent_message->size)) {
        traffic->has_records = true;
        return;
    }
    bit_reader reader = { .bytes = sent_message->data, .size = sent_message->size };
    snapshot_header header = { 0 };
    snapshot_get_header(&reader, &header);
    traffic->held_back |= header.held_back;
    traffic->idle |= header.skip_order == PACKET_IDLE_ORDER;
    traffic->has_records |= !bits_at_end(&reader);
}

void traffic_add(traffic_log *self, uint64_t tick, const message *sent_message)
{
    must(array_extend(&self->by_tick, tick + 1));
    tick_traffic *traffic = &self->by_tick.items[tick];
    for (size_t i = 0; i < sent_message->size; i++)
        traffic->digest =
            (traffic->digest ^ ((const uint8_t *)sent_message->data)[i]) * 0x100000001b3U + 1;

    /* Later reliable messages are audits, which are outside the budget. */
    bool is_welcome = self->welcome_tick == 0;
    if (is_welcome)
        self->welcome_tick = tick;
    if (is_welcome || sent_message->kind == MESSAGE_UNRELIABLE)
        traffic->bytes += (uint32_t)sent_message->size;
    if (sent_message->kind == MESSAGE_UNRELIABLE)
        read_header(traffic, sent_message);
}

void traffic_note_rate(traffic_log *self, uint64_t tick, uint32_t bytes_per_second)
{
    if (tick < self->by_tick.count)
        self->by_tick.items[tick].rate = bytes_per_second;
}

tick_traffic traffic_at(const traffic_log *self, uint64_t tick)
{
    return tick < self->by_tick.count ? self->by_tick.items[tick] : (tick_traffic){ 0 };
}

static double bucket_size(const traffic_log *self, double budget)
{
    double burst = budget / BURST_SHARE;
    uint32_t interval = self->options.tick_rate / self->options.snapshot_rate;
    double refills = ceil((double)self->options.tick_rate / interval);
    return burst + (budget - burst) / refills;
}

bool traffic_overdrew(const traffic_log *self, uint64_t tick)
{
    return traffic_at(self, tick).bytes > bucket_size(self, self->options.bytes_per_second);
}

bool traffic_kept_budget(const traffic_log *self, error *problem)
{
    uint32_t rate = self->options.tick_rate;
    must(rate > 0);
    uint64_t total = 0;
    uint64_t debt_tick = 0;
    for (uint64_t tick = 0; tick < self->by_tick.count; tick++) {
        tick_traffic sent = traffic_at(self, tick);
        total += sent.bytes;
        total -= tick >= rate ? traffic_at(self, tick - rate).bytes : 0;
        if (sent.bytes > bucket_size(self, sent.rate ? sent.rate : self->options.bytes_per_second))
            debt_tick = tick;
        uint32_t debt = debt_tick + rate > tick ? traffic_at(self, debt_tick).bytes : 0;
        if (total > self->options.bytes_per_second + debt)
            return error_fail(problem,
                              "the second up to tick %" PRIu64 " took %" PRIu64 " bytes of %u",
                              tick, total, self->options.bytes_per_second);
    }
    return true;
}

uint32_t traffic_quiet_snapshots(const traffic_log *self, uint64_t tick)
{
    uint32_t count = 0;
    for (; tick > 0 && !traffic_at(self, tick).has_records; tick--)
        count += traffic_at(self, tick).packets;
    return count;
}
