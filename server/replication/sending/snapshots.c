/* Writes one client's snapshots for one tick. */
#include "server/replication/sending/snapshot_writer.h"

#include "protocol/wire/wire.h"

static bool send_fragments(snapshot_writer *self, const uint8_t *bytes, uint32_t size)
{
    uint32_t space = self->client->max_packet_size - PACKET_FRAGMENT_HEADER;
    fragment_header header = { self->header.tick, self->header.sequence, size,
                               (size + space - 1) / space, 0 };
    for (; header.index < header.count; header.index++) {
        uint8_t packet[WIRE_MAX_PACKET];
        fragment_put_header(&(bit_writer){ .bytes = packet }, &header);
        memcpy(packet + PACKET_FRAGMENT_HEADER, bytes + fragment_offset(&header, header.index),
               fragment_size(&header));
        if (!snapshot_writer_send(self, packet, PACKET_FRAGMENT_HEADER + fragment_size(&header)))
            return false;
    }
    return true;
}

/* Counts the remaining records that fit the next snapshot: at least one, if any remain. */
static uint32_t count_that_fit(const snapshot_writer *self, size_t *size)
{
    const selection *selected = &self->worker->selection;
    size_t bits = 8 * PACKET_MAX_HEADER;
    size_t handle_bits = bits_number_length(self->client->view.count, self->header.skip_order);
    size_t bound = bits + selected->record_bits + selected->chosen.count * handle_bits;
    if (bound <= 8 * (size_t)self->client->max_packet_size) {
        *size = bits_to_bytes(bound);
        return selected->chosen.count - self->done;
    }

    uint32_t end = self->done;
    for (uint32_t next_handle = 0; end < selected->chosen.count; end++) {
        chosen_record next = selected->chosen.items[end];
        size_t more = bits_number_length(next.handle - next_handle, self->header.skip_order) +
                      selected->records.encodings.items[next.encoding].bit_count;
        if (end > self->done && bits + more > 8 * (size_t)self->client->max_packet_size)
            break;
        bits += more;
        next_handle = next.handle + 1;
    }
    *size = bits_to_bytes(bits);
    return end - self->done;
}

static inline void put_record(bit_writer *out, const encoder *records, const encoding *encoded,
                              uint32_t skipped, unsigned order)
{
    unsigned length = bits_number_length(skipped, order);
    uint64_t code = bits_low(bits_number_code(skipped, order), length);
    if (length + encoded->bit_count <= BITS_AT_ONCE) {
        bits_put(out, code | encoded->bits << length, length + encoded->bit_count);
        return;
    }
    bits_put(out, code, length);
    if (encoded->bit_count <= ENCODING_INLINE_BITS)
        bits_put(out, encoded->bits, encoded->bit_count);
    else
        bits_append(out, records->bytes.items + encoded->bits, encoded->bit_count);
}

static void put_records(snapshot_writer *self, bit_writer *writer, uint32_t count)
{
    if (!count)
        return;
    /* Local copies, so that the compiler knows that the written bytes do not alias them. */
    bit_writer out = *writer;
    view client_view = self->client->view;
    const encoder records = self->worker->selection.records;
    const snapshot_header header = self->header;
    const chosen_record *chosen = self->worker->selection.chosen.items + self->done;
    sent_record *sent = self->client->window.records.items + self->client->window.records.count;
    for (uint32_t i = 0, next_handle = 0; i < count; i++) {
        uint32_t handle = chosen[i].handle;
        encoding *encoded = &records.encodings.items[chosen[i].encoding];
        put_record(&out, &records, encoded, handle - next_handle, header.skip_order);
        next_handle = handle + 1;

        encoded->copies++;
        if (encoded->is_full_state && self->client->adaptive)
            view_note_full_state(view_entry(&client_view, handle), encoded->version_tick);
        view_mark_sent(&client_view, handle);
        sent[i] = (sent_record){ handle, encoded->version_tick };
    }
    self->done += count;
    self->client->window.records.count += count;
    *writer = out;
}

static bool send_snapshot(snapshot_writer *self)
{
    sent_window *window = &self->client->window;
    const selection *selected = &self->worker->selection;
    snapshot_header *header = &self->header;
    header->sequence = window->next;
    header->unacked = sent_window_count(window);

    size_t size = PACKET_MAX_HEADER;
    uint32_t count = header->unacked < PACKET_WINDOW ? count_that_fit(self, &size) : 0;
    if (size > self->client->max_packet_size && self->client->adaptive)
        return large_records_start(self);
    if (!array_reserve(&self->worker->snapshot, size + BITS_SLACK) ||
        !sent_window_reserve(window, count))
        return false;

    /* A tick's last snapshot is never fragmented, so the client learns of the tick even if
     * fragments are often lost. Empty snapshots are numbered to measure loss, but only while the
     * window is less than half full. */
    bool all_sent = self->done + count == selected->chosen.count;
    header->last = count == 0 || (all_sent && size <= self->client->max_packet_size);
    header->held_back = header->last && (selected->held_back || self->held_back || !all_sent);
    header->empty = count == 0 && header->unacked >= PACKET_WINDOW / 2;

    bit_writer writer = { .bytes = self->worker->snapshot.items };
    snapshot_put_header(&writer, header);
    put_records(self, &writer, count);
    header->echoes = false;

    uint32_t written = (uint32_t)bits_to_bytes(writer.count);
    if (!header->empty)
        sent_window_add(window, (sent_snapshot){ (uint32_t)header->tick, (uint32_t)self->now_us,
                                                 written, (uint16_t)count, 0 });
    return written <= self->client->max_packet_size
               ? snapshot_writer_send(self, writer.bytes, written)
               : send_fragments(self, writer.bytes, written);
}

bool snapshots_send(subscriber *client, const replicated_entities *entities, worker_state *worker,
                    uint64_t now_us)
{
    uint64_t held_ms =
        now_us > client->ping_arrived_us ? (now_us - client->ping_arrived_us) / 1000 : 0;
    snapshot_header header = {
        .tick = entities->versions.tick,
        .audited = client->audit_tick == entities->versions.tick,
        .echoes = client->echo_pending && held_ms < 1 << PACKET_COUNT_BITS,
        .ping_ms = client->ping_ms,
        .held_ms = (uint16_t)held_ms,
        .late_inputs = client->late_inputs,
    };
    client->echo_pending = false;

    snapshot_writer self = { client, entities, worker, header, now_us, .done = 0 };
    size_t reserved = 0;
    if ((client->window.large_records.count && !large_records_continue(&self, &reserved)) ||
        !selection_make(&worker->selection, entities, client, reserved))
        return false;
    self.header.skip_order =
        client->idle.is_idle ? PACKET_IDLE_ORDER : selection_skip_order(&worker->selection);
    while (!self.header.last)
        if (!send_snapshot(&self))
            return false;
    large_records_end_tick(client);
    return true;
}
