#include "client_lib/core/outgoing.h"

enum { PING_INTERVAL_US = 500000, MAX_UNACKED_SNAPSHOTS = 2 };

static bool add_message(tw_client *self, message_kind kind, const void *data, size_t size,
                        uint64_t now_us, message_batch *outbox)
{
    self->status.bytes_sent += size;
    return message_batch_add(
        outbox, &(message){ .kind = kind, .time_us = now_us, .data = data, .size = size });
}

static bool add_control(tw_client *self, uint64_t now_us, message_batch *outbox)
{
    return !self->writer.out_of_memory &&
           add_message(self, MESSAGE_RELIABLE, self->writer.bytes.items, self->writer.bytes.count,
                       now_us, outbox);
}

/* Stamps the inputs that are due, and returns whether there were any. */
static bool stamp_inputs(tw_client *self)
{
    uint64_t previous = self->inputs.tick;
    uint32_t stamped = input_buffer_stamp(&self->inputs, (uint64_t)self->clock.input_tick);
    if (stamped && self->inputs.tick - stamped == previous) /* no tick was skipped */
        clock_sample_send_delay(&self->clock, previous + 1);
    self->status.inputs_sent += stamped;
    return stamped > 0;
}

static bool add_client_packet(tw_client *self, uint64_t now_us, message_batch *outbox)
{
    const input *newest = input_history_at(&self->inputs.history, self->inputs.tick);
    client_packet packet = {
        .tick = self->mirror.tick,
        .pings = now_us >= self->sync.next_ping_us || self->clock.now < self->clock.fast_ping_until,
        .ping_ms = (uint16_t)(now_us / 1000),
        .round_trip_ms = (uint16_t)fmin(self->status.round_trip_ms + 0.5, UINT16_MAX),
        .has_input = newest != NULL,
    };
    ack_window_write(&self->sync.acks, &packet);
    if (packet.pings)
        self->sync.next_ping_us = now_us + PING_INTERVAL_US;

    uint8_t bytes[sizeof packet + INPUTS_BUFFER_BYTES + BITS_SLACK];
    bit_writer writer = { .bytes = bytes };
    client_packet_put(&writer, &packet);
    if (newest)
        input_history_put(&writer, &self->inputs.history, &self->mirror.components.input_layout,
                          newest->tick, self->mirror.tick);

    self->sync.acked_tick = self->mirror.tick;
    self->sync.ack_is_urgent = false;
    return add_message(self, MESSAGE_UNRELIABLE, bytes, bits_to_bytes(writer.count), now_us,
                       outbox);
}

bool client_write_outgoing(tw_client *self, uint64_t now_us, message_batch *outbox)
{
    if (!self->sync.ready_sent) {
        self->sync.ready_sent = true;
        self->sync.ready_sent_us = now_us;
        control_begin(&self->writer, "ready", self->welcome.transfers ? 2 : 1);
        control_put_number_entry(&self->writer, "tick", self->welcome.tick);
        if (self->welcome.transfers)
            control_put_number_entry(&self->writer, "transfers", self->welcome.transfers);
        if (!add_control(self, now_us, outbox))
            return false;
    }
    while (event_channel_write(&self->events, &self->writer, now_us))
        if (!add_control(self, now_us, outbox))
            return false;
    if (download_write_receipt(&self->download, &self->writer, self->mirror.tick, now_us) &&
        !add_control(self, now_us, outbox))
        return false;
    if (!client_has_snapshot(self))
        return true;

    bool stamped = stamp_inputs(self);
    /* An idle server reuses an input of zeros, so acknowledging its snapshots is enough. */
    bool is_resting = self->clock.server_idle && self->inputs.steered_tick < self->mirror.tick;
    bool sends_inputs = self->inputs.active && !is_resting;
    uint64_t max_unacked_ticks =
        sends_inputs ? (uint64_t)MAX_UNACKED_SNAPSHOTS * self->welcome.snapshot_interval : 0;
    bool is_due = (stamped && sends_inputs) || self->sync.ack_is_urgent ||
                  self->mirror.tick - self->sync.acked_tick > max_unacked_ticks;
    return !is_due || add_client_packet(self, now_us, outbox);
}
