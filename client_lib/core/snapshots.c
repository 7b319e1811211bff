/* Takes in snapshots, and answers them with reports. */
#include "client_lib/core/state.h"

#include "protocol/codec/block.h"

enum { PING_INTERVAL_US = 500000 };

static bool begin_tick(tw_client *self, uint64_t tick, error *problem)
{
    if (self->tick_audited && self->verifies &&
        !verifier_freeze(&self->checks, &self->held, receipts_complete(&self->arrivals), problem))
        return false;
    self->tick_audited = false;
    self->held.tick = tick;
    receipts_begin_tick(&self->arrivals);
    self->report_due = true;
    return true;
}

static void measure_round_trip(tw_client *self, const snapshot_header *header, uint64_t now_us)
{
    uint16_t away_ms = (uint16_t)(now_us / 1000 - header->ping_ms);
    /* Both are whole milliseconds, and zero stands for not measured. */
    double sample = away_ms > header->held_ms ? away_ms - header->held_ms : 0.5;
    double *smoothed = &self->status.round_trip_ms;
    *smoothed += (sample - *smoothed) / (*smoothed > 0 ? 4 : 1);
}

static bool apply_records(tw_client *self, bit_reader *reader, unsigned skip_order, error *problem)
{
    for (uint32_t handle = 0; !bits_at_end(reader); handle++) {
        uint64_t skipped = bits_get_number(reader, skip_order);
        if (reader->failed || skipped >= PACKET_MAX_HANDLES - handle)
            return error_fail(problem, "a snapshot names an impossible handle");
        handle += (uint32_t)skipped;
        if (!mirror_apply(&self->held, handle, reader, problem))
            return false;
    }
    return true;
}

/* Gaps are final: a snapshot from before the newest tick is dropped, and so counts as lost. */
static bool is_past(const tw_client *self, uint64_t tick)
{
    return (int64_t)(tick - self->held.tick) < 0;
}

static bool take_snapshot(tw_client *self, const uint8_t *bytes, size_t size, uint64_t now_us,
                          error *problem)
{
    bit_reader reader = { .bytes = bytes, .size = size };
    snapshot_header header = { .tick = self->held.tick, .sequence = self->arrivals.next };
    snapshot_get_header(&reader, &header);
    if (reader.failed)
        return error_fail(problem, "a snapshot's header is malformed");
    if (is_past(self, header.tick))
        return true;
    if (header.tick != self->held.tick && !begin_tick(self, header.tick, problem))
        return false;
    if (!receipts_note(&self->arrivals, &header))
        return true;

    self->tick_audited |= header.audited;
    if (header.echoes)
        measure_round_trip(self, &header, now_us);
    return apply_records(self, &reader, header.skip_order, problem);
}

bool client_take_packet(tw_client *self, const letter *item, error *problem)
{
    const uint8_t *bytes = item->data;
    if (!packet_is_piece(bytes, item->size))
        return take_snapshot(self, bytes, item->size, item->time_us, problem);

    bit_reader reader = { .bytes = bytes, .size = item->size };
    piece_header header = { .tick = self->held.tick, .sequence = self->arrivals.next };
    piece_get_header(&reader, &header);
    if (reader.failed)
        return error_fail(problem, "a piece of a snapshot is malformed");
    if (is_past(self, header.tick))
        return true;

    const uint8_t *whole;
    if (!pieces_add(&self->partial, &header, bytes + PACKET_PIECE_HEADER, self->held.tick, &whole,
                    problem))
        return false;
    return !whole || take_snapshot(self, whole, header.total_size, item->time_us, problem);
}

bool client_post_report(tw_client *self, uint64_t now_us, mailbag *outbox)
{
    report answer = {
        .tick = self->held.tick,
        .pings = now_us >= self->next_ping_us,
        .ping_ms = (uint16_t)(now_us / 1000),
        .has_input = self->has_input,
    };
    receipts_report(&self->arrivals, &answer);
    if (answer.pings)
        self->next_ping_us = now_us + PING_INTERVAL_US;

    uint8_t bytes[sizeof answer + CATALOG_MAX_INPUT_BYTES * BLOCK_MAX_BYTES_PER_WORD + BITS_SLACK];
    bit_writer writer = { .bytes = bytes };
    report_put(&writer, &answer);
    if (self->has_input)
        block_encode(&writer, &self->held.components.input_layout, self->input, (baseline){ 0 });

    letter item = { .kind = LETTER_UNRELIABLE,
                    .time_us = now_us,
                    .data = bytes,
                    .size = bits_to_bytes(writer.count) };
    self->status.bytes_sent += item.size;
    self->report_due = false;
    return mailbag_post(outbox, &item);
}
