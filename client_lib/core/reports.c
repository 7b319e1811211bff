/* Writes reports: one for each tick's input, or, from a client that gives none, for each tick
 * heard. */
#include "client_lib/core/state.h"

#include <math.h>

enum { PING_INTERVAL_US = 500000, MAX_UNREPORTED_TICKS = 2 };

static bool is_due(const tw_client *self, bool has_new_input)
{
    uint64_t unreported = self->held.tick - self->current.reported_tick;
    return has_new_input || self->current.report_urgent ||
           unreported > (self->controls.active ? MAX_UNREPORTED_TICKS : 0);
}

bool client_post_report(tw_client *self, uint64_t now_us, message_batch *outbox)
{
    hands *controls = &self->controls;
    uint64_t next_tick = controls->tick + 1;
    uint32_t stamped = hands_stamp(controls, (uint64_t)self->time.input);
    if (stamped && controls->tick + 1 - stamped == next_tick)
        clock_note_sent(&self->time, next_tick);
    self->status.inputs_sent += stamped;
    if (!is_due(self, stamped > 0))
        return true;

    const input *newest = input_history_at(&controls->recent, controls->tick);
    client_packet answer = {
        .tick = self->held.tick,
        .pings = now_us >= self->current.next_ping_us || self->time.now < self->time.hurry_until,
        .ping_ms = (uint16_t)(now_us / 1000),
        .round_trip_ms = (uint16_t)fmin(self->status.round_trip_ms + 0.5, UINT16_MAX),
        .has_input = newest != NULL,
    };
    receipts_report(&self->current.arrivals, &answer);
    if (answer.pings)
        self->current.next_ping_us = now_us + PING_INTERVAL_US;

    uint8_t bytes[sizeof answer + INPUTS_BUFFER_BYTES + BITS_SLACK];
    bit_writer writer = { .bytes = bytes };
    client_packet_put(&writer, &answer);
    if (newest)
        input_history_put(&writer, &controls->recent, &self->held.components.input_layout,
                          newest->tick, self->held.tick);

    message item = { .kind = MESSAGE_UNRELIABLE,
                     .time_us = now_us,
                     .data = bytes,
                     .size = bits_to_bytes(writer.count) };
    self->status.bytes_sent += item.size;
    self->current.reported_tick = self->held.tick;
    self->current.report_urgent = false;
    return message_batch_add(outbox, &item);
}

uint64_t client_next_send_us(const tw_client *self)
{
    double due = clock_input_due(&self->time, self->controls.tick + 1);
    bool sends = self->state == TW_CONNECTED && self->controls.active && isfinite(due);
    return sends ? (uint64_t)(fmax(due, 0) * 1e6) : UINT64_MAX;
}
