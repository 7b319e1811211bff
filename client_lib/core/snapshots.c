#include "client_lib/core/snapshots.h"

/* The last tick before this snapshot's on which the mirror is known to have been right. If none
 * was lost in between, the ticks that an idle server skipped changed nothing. */
static uint64_t last_ended_tick(const tw_client *self, const snapshot_header *header)
{
    const ack_window *acks = &self->sync.acks;
    if (!acks->tick_ended || acks->held_back)
        return self->sync.last_ended_tick;
    uint32_t interval = self->welcome.snapshot_interval;
    bool skipped = header->sequence == acks->next && header->tick - self->mirror.tick > interval;
    return skipped ? header->tick - interval : self->mirror.tick;
}

static bool begin_tick(tw_client *self, const snapshot_header *header, uint64_t now_us,
                       error *problem)
{
    sync_state *sync = &self->sync;
    if (sync->tick_audited && self->verifies &&
        !verifier_copy_mirror(&self->verifier, &self->mirror, ack_window_is_complete(&sync->acks),
                              problem))
        return false;
    if (!client_has_snapshot(self)) /* The first snapshot answers the "ready" message. */
        self->clock.round_trip = (double)(now_us - sync->ready_sent_us) / 1e6;
    sync->last_ended_tick = last_ended_tick(self, header);
    self->clock.server_idle = header->skip_order == PACKET_IDLE_ORDER &&
                              features_have(self->welcome.features, FEATURE_IDLE);
    sync->acks.tick_ended = sync->acks.held_back = false;
    sync->tick_audited = sync->tick_has_records = false;
    render_state_prefetch(&self->render);
    mirror_begin_tick(&self->mirror, header->tick);
    self->tick_arrived_us = now_us;
    return true;
}

static void receive_echo(tw_client *self, const snapshot_header *header, uint64_t now_us)
{
    uint16_t since_ping_ms = (uint16_t)(now_us / 1000 - header->ping_ms);
    uint64_t late = bits_low((uint64_t)header->late_inputs - self->late_inputs, PACKET_COUNT_BITS);
    self->late_inputs = header->late_inputs;
    self->status.late_inputs += late;
    /* Both times are whole milliseconds, and a round trip of zero would mean "not measured". */
    double sample_ms = since_ping_ms > header->held_ms ? since_ping_ms - header->held_ms : 0.5;
    clock_sample_round_trip(&self->clock, sample_ms / 1000, late > 0);
    self->status.round_trip_ms = 1000 * self->clock.round_trip;
}

/* False for a duplicate. A loss is reported at once, since the server resends only then. */
static bool count_snapshot(tw_client *self, const snapshot_header *header)
{
    int32_t ahead = (int32_t)(header->sequence - self->sync.acks.next);
    if (!ack_window_add(&self->sync.acks, header))
        return false;
    uint32_t skipped = ahead > 0 ? (uint32_t)ahead : 0;
    bool reordered = ahead < 0 && !header->empty; /* so it was counted as lost */
    self->status.snapshots_received += !header->empty;
    self->status.snapshots_lost += (uint64_t)skipped - (reordered && self->status.snapshots_lost);
    self->sync.ack_is_urgent |= skipped > 0;
    clock_sample_loss(&self->clock, !header->empty, skipped);
    return true;
}

/* A record that is not `current` is only a baseline for the next, and the program never sees it. */
static bool forward_record(tw_client *self, const record *applied, bool current)
{
    queued_update update = {
        .entity = applied->entity,
        .state = applied->state,
        .tick = self->mirror.tick,
        .blend_from = (double)self->sync.last_ended_tick,
        .removal_kind = applied->kind == RECORD_LEFT ? TW_LEFT_VIEW : TW_DESPAWNED,
    };
    self->sync.tick_has_records = true;
    stand_ins_match(&self->stand_ins, self->welcome.player, applied);
    return predictor_update(&self->predictor, &self->mirror, applied) &&
           (!(self->mode & TW_PREDICT) || glides_track(&self->glides, applied->entity)) &&
           (!current || render_state_update(&self->render, update));
}

/* Applies the whole record in place of `applied`, if this fragment completes it. */
static bool receive_fragment(tw_client *self, const snapshot_header *header, uint32_t handle,
                             bit_reader *reader, record *applied, bool *current, error *problem)
{
    const partial_record *whole;
    if (!partial_records_add(&self->large_records, handle, header, reader, &whole, problem))
        return false;
    if (whole->missing)
        return true;
    const fragment_header *last = &whole->header.fragment;
    snapshot_header then = { last->tick, last->sequence,
                             .unacked = last->sequence - whole->header.oldest };
    bit_reader joined = { .bytes = whole->bytes, .size = last->total_size };
    if (!mirror_apply(&self->mirror, &then, handle, &joined, applied, problem))
        return false;
    *current = whole->header.current || !applied->state;
    return applied->kind != RECORD_FRAGMENT || error_fail(problem, "a fragment holds a fragment");
}

static bool apply_records(tw_client *self, bit_reader *reader, const snapshot_header *header,
                          error *problem)
{
    for (uint32_t handle = 0; !bits_at_end(reader); handle++) {
        uint64_t skipped = bits_get_number(reader, header->skip_order);
        if (reader->failed || skipped >= PACKET_MAX_HANDLES - handle)
            return error_fail(problem, "a snapshot names an impossible handle");
        handle += (uint32_t)skipped;
        record applied;
        if (!mirror_apply(&self->mirror, header, handle, reader, &applied, problem))
            return false;
        bool current = true;
        if (applied.kind == RECORD_FRAGMENT &&
            !receive_fragment(self, header, handle, reader, &applied, &current, problem))
            return false;
        if (applied.kind != RECORD_FRAGMENT && self->large_records.all.count)
            partial_records_remove(&self->large_records, handle);
        if (applied.entity & RENDER_LOCAL_BIT)
            return error_fail(problem, "a record names an impossible entity");
        if (applied.entity && !forward_record(self, &applied, current))
            return error_fail(problem, "out of memory");
    }
    return true;
}

/* A snapshot from before the newest tick or the last welcome is dropped, and counts as lost. So a
 * loss that the client has reported is final. */
static bool is_outdated(const tw_client *self, uint64_t tick)
{
    return (int64_t)(tick - self->mirror.tick) < 0 || tick == self->welcome.tick;
}

static bool receive_snapshot(tw_client *self, const uint8_t *bytes, size_t size, uint64_t now_us,
                             error *problem)
{
    bit_reader reader = { .bytes = bytes, .size = size };
    snapshot_header header = { .tick = self->mirror.tick, .sequence = self->sync.acks.next };
    snapshot_get_header(&reader, &header);
    if (reader.failed)
        return error_fail(problem, "a snapshot's header is malformed");
    if (is_outdated(self, header.tick))
        return true;
    if (header.tick != self->mirror.tick && !begin_tick(self, &header, now_us, problem))
        return false;
    if (!count_snapshot(self, &header))
        return true;

    if (self->state == TW_RESUMING)
        self->state = TW_CONNECTED;
    self->sync.tick_audited |= header.audited;
    if (header.echoes)
        receive_echo(self, &header, now_us);
    return self->skips_records || apply_records(self, &reader, &header, problem);
}

bool client_receive_packet(tw_client *self, const message *packet, error *problem)
{
    payload_chunk chunk;
    if (features_have(self->welcome.features, FEATURE_PAYLOADS) &&
        payload_get_chunk(packet, &chunk))
        return download_receive_chunk(&self->download, &chunk, &self->render, problem);

    const uint8_t *bytes = packet->data;
    if (!packet_is_fragment(bytes, packet->size))
        return receive_snapshot(self, bytes, packet->size, packet->time_us, problem);

    bit_reader reader = { .bytes = bytes, .size = packet->size };
    fragment_header header = { .tick = self->mirror.tick, .sequence = self->sync.acks.next };
    fragment_get_header(&reader, &header);
    if (reader.failed)
        return error_fail(problem, "a fragment of a snapshot is malformed");
    if (is_outdated(self, header.tick))
        return true;

    const uint8_t *whole;
    return fragments_add(&self->fragments, &header, bytes + PACKET_FRAGMENT_HEADER,
                         self->mirror.tick, &whole, problem) &&
           (!whole || receive_snapshot(self, whole, header.total_size, packet->time_us, problem));
}
