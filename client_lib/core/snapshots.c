/* Takes in snapshots. */
#include "client_lib/core/state.h"

static bool begin_tick(tw_client *self, uint64_t tick, uint64_t now_us, error *problem)
{
    spell *current = &self->current;
    if (current->tick_audited && self->verifies &&
        !verifier_freeze(&self->checks, &self->held, receipts_complete(&current->arrivals),
                         problem))
        return false;
    if (!client_hears_ticks(self))
        clock_guess_round_trip(&self->time, (double)(now_us - current->ready_us) / 1e6);
    if (current->arrivals.ended && !current->arrivals.held_back)
        current->whole_tick = self->held.tick;
    current->tick_audited = current->tick_has_records = false;
    stage_expect(&self->shown);
    mirror_begin_tick(&self->held, tick);
    self->tick_arrived_us = now_us;
    receipts_begin_tick(&current->arrivals);
    return true;
}

static void take_echo(tw_client *self, const snapshot_header *header, uint64_t now_us)
{
    uint16_t away_ms = (uint16_t)(now_us / 1000 - header->ping_ms);
    uint64_t late = bits_low((uint64_t)header->late_inputs - self->late_inputs, PACKET_COUNT_BITS);
    self->late_inputs = header->late_inputs;
    self->status.late_inputs += late;
    /* Both are whole milliseconds, and zero stands for not measured. */
    double sample_ms = away_ms > header->held_ms ? away_ms - header->held_ms : 0.5;
    clock_take_echo(&self->time, sample_ms / 1000, late > 0);
    self->status.round_trip_ms = 1000 * self->time.round_trip;
}

/* False for a duplicate. A loss is reported at once, since its resend waits for that. */
static bool count_snapshot(tw_client *self, const snapshot_header *header)
{
    uint32_t skipped;
    bool filled;
    if (!receipts_note(&self->current.arrivals, header, &skipped, &filled))
        return false;
    self->status.snapshots_received += !header->bare;
    self->status.snapshots_lost += (uint64_t)skipped - (filled && self->status.snapshots_lost);
    self->current.report_urgent |= skipped > 0;
    clock_count_snapshots(&self->time, !header->bare, skipped);
    return true;
}

static bool pass_on(tw_client *self, const record *read)
{
    cue news = { .entity = read->entity,
                 .state = read->state,
                 .tick = self->held.tick,
                 .from = (double)self->current.whole_tick,
                 .exit = read->kind == RECORD_LEFT ? TW_LEFT_VIEW : TW_DESPAWNED };
    self->current.tick_has_records = true;
    return predictor_hear(&self->ahead, &self->held, read->entity, read->state) &&
           stage_cue(&self->shown, news);
}

static bool apply_records(tw_client *self, bit_reader *reader, unsigned skip_order, error *problem)
{
    for (uint32_t handle = 0; !bits_at_end(reader); handle++) {
        uint64_t skipped = bits_get_number(reader, skip_order);
        if (reader->failed || skipped >= PACKET_MAX_HANDLES - handle)
            return error_fail(problem, "a snapshot names an impossible handle");
        handle += (uint32_t)skipped;
        record read;
        if (!mirror_apply(&self->held, handle, reader, &read, problem))
            return false;
        if (read.entity && !pass_on(self, &read))
            return error_fail(problem, "out of memory");
    }
    return true;
}

/* Gaps are final: a snapshot from before the newest tick is dropped, and so counts as lost.
 * So is one from before the welcome. */
static bool is_past(const tw_client *self, uint64_t tick)
{
    return (int64_t)(tick - self->held.tick) < 0 || tick == self->answer.tick;
}

static bool take_snapshot(tw_client *self, const uint8_t *bytes, size_t size, uint64_t now_us,
                          error *problem)
{
    bit_reader reader = { .bytes = bytes, .size = size };
    snapshot_header header = { .tick = self->held.tick, .sequence = self->current.arrivals.next };
    snapshot_get_header(&reader, &header);
    if (reader.failed)
        return error_fail(problem, "a snapshot's header is malformed");
    if (is_past(self, header.tick))
        return true;
    if (header.tick != self->held.tick && !begin_tick(self, header.tick, now_us, problem))
        return false;
    if (!count_snapshot(self, &header))
        return true;

    if (self->state == TW_RESUMING)
        self->state = TW_CONNECTED;
    self->current.tick_audited |= header.audited;
    if (header.echoes)
        take_echo(self, &header, now_us);
    return apply_records(self, &reader, header.skip_order, problem);
}

bool client_take_packet(tw_client *self, const message *item, error *problem)
{
    const uint8_t *bytes = item->data;
    if (!packet_is_fragment(bytes, item->size))
        return take_snapshot(self, bytes, item->size, item->time_us, problem);

    bit_reader reader = { .bytes = bytes, .size = item->size };
    fragment_header header = { .tick = self->held.tick, .sequence = self->current.arrivals.next };
    fragment_get_header(&reader, &header);
    if (reader.failed)
        return error_fail(problem, "a piece of a snapshot is malformed");
    if (is_past(self, header.tick))
        return true;

    const uint8_t *whole;
    if (!pieces_add(&self->partial, &header, bytes + PACKET_FRAGMENT_HEADER, self->held.tick,
                    &whole, problem))
        return false;
    return !whole || take_snapshot(self, whole, header.total_size, item->time_us, problem);
}
