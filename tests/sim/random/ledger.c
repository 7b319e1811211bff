#include "tests/sim/random/ledger.h"

#include "protocol/codec/packet.h"
#include "tests/sim/random/dice.h"

#include <inttypes.h>

enum { BURST_SHARE = 16 };

static void read_header(ledger_line *line, const message *item)
{
    line->packets++;
    if (packet_is_fragment(item->data, item->size)) {
        line->has_records = true;
        return;
    }
    bit_reader reader = { .bytes = item->data, .size = item->size };
    snapshot_header header = { 0 };
    snapshot_get_header(&reader, &header);
    line->held_back |= header.held_back;
    line->has_records |= !bits_at_end(&reader);
}

void ledger_enter(ledger *self, uint64_t tick, const message *item)
{
    must(array_extend(&self->lines, tick + 1));
    ledger_line *line = &self->lines.items[tick];
    for (size_t i = 0; i < item->size; i++)
        line->digest = (line->digest ^ ((const uint8_t *)item->data)[i]) * 0x100000001b3U + 1;

    /* Later reliable letters are audits, which are outside the budget. */
    bool is_welcome = self->welcome_tick == 0;
    if (is_welcome)
        self->welcome_tick = tick;
    if (is_welcome || item->kind == MESSAGE_UNRELIABLE)
        line->bytes += (uint32_t)item->size;
    if (item->kind == MESSAGE_UNRELIABLE)
        read_header(line, item);
}

ledger_line ledger_at(const ledger *self, uint64_t tick)
{
    return tick < self->lines.count ? self->lines.items[tick] : (ledger_line){ 0 };
}

bool ledger_ran_into_debt(const ledger *self, uint64_t tick)
{
    double budget = self->options.bytes_per_second, burst = budget / BURST_SHARE;
    return ledger_at(self, tick).bytes > burst + (budget - burst) / self->options.tick_rate;
}

bool ledger_kept_budget(const ledger *self, error *problem)
{
    uint32_t rate = self->options.tick_rate;
    must(rate > 0);
    uint64_t total = 0;
    uint64_t debt_tick = 0;
    for (uint64_t tick = 0; tick < self->lines.count; tick++) {
        total += ledger_at(self, tick).bytes;
        total -= tick >= rate ? ledger_at(self, tick - rate).bytes : 0;
        if (ledger_ran_into_debt(self, tick))
            debt_tick = tick;
        uint32_t debt = debt_tick + rate > tick ? ledger_at(self, debt_tick).bytes : 0;
        if (total > self->options.bytes_per_second + debt)
            return error_fail(problem,
                              "the second up to tick %" PRIu64 " took %" PRIu64 " bytes of %u",
                              tick, total, self->options.bytes_per_second);
    }
    return true;
}

uint32_t ledger_quiet_ticks(const ledger *self, uint64_t tick)
{
    uint32_t count = 0;
    while (ledger_at(self, tick - count).packets == 1 && !ledger_at(self, tick - count).has_records)
        count++;
    return count;
}
