/* Writes one client's snapshots for one tick. */
#include "server/replication/worker.h"

#include "protocol/wire/wire.h"

/* The progress of one call of snapshots_send. */
typedef struct snapshot_writer {
    subscriber *client;
    worker_state *worker;
    snapshot_header header;
    uint64_t now_us;
    uint32_t done; /* how many of the chosen records are written */
} snapshot_writer;

static bool send_packet(snapshot_writer *self, const uint8_t *bytes, size_t size)
{
    budget_spend(&self->client->budget, size);
    self->client->bytes_sent += size;
    message packet = { MESSAGE_UNRELIABLE, self->client->connection, .data = bytes, .size = size };
    return message_batch_add(&self->worker->outbox, &packet);
}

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
        if (!send_packet(self, packet, PACKET_FRAGMENT_HEADER + fragment_size(&header)))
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
    if (!array_reserve(&self->worker->snapshot, size + BITS_SLACK) ||
        !sent_window_reserve(window, count))
        return false;

    /* A tick's last snapshot is never fragmented, so the client learns of the tick even if
     * fragments are often lost. Empty snapshots are numbered to measure loss, but only while the
     * window is less than half full. */
    bool all_sent = self->done + count == selected->chosen.count;
    header->last = count == 0 || (all_sent && size <= self->client->max_packet_size);
    header->held_back = header->last && (selected->held_back || !all_sent);
    header->empty = count == 0 && header->unacked >= PACKET_WINDOW / 2;

    bit_writer writer = { .bytes = self->worker->snapshot.items };
    snapshot_put_header(&writer, header);
    put_records(self, &writer, count);
    header->echoes = false;

    uint32_t written = (uint32_t)bits_to_bytes(writer.count);
    if (!header->empty)
        sent_window_add(window, (sent_snapshot){ (uint32_t)header->tick, (uint32_t)self->now_us,
                                                 written, count });
    return written <= self->client->max_packet_size ? send_packet(self, writer.bytes, written)
                                                    : send_fragments(self, writer.bytes, written);
}

bool snapshots_send(subscriber *client, const replicated_entities *entities, worker_state *worker,
                    uint64_t now_us)
{
    if (!selection_make(&worker->selection, entities, client))
        return false;

    uint64_t held_ms =
        now_us > client->ping_arrived_us ? (now_us - client->ping_arrived_us) / 1000 : 0;
    snapshot_header header = {
        .tick = entities->versions.tick,
        .skip_order = client->idle.is_idle
                          ? PACKET_IDLE_ORDER
                          : selection_skip_order(&client->view, worker->selection.chosen.count),
        .audited = client->audit_tick == entities->versions.tick,
        .echoes = client->echo_pending && held_ms < 1 << PACKET_COUNT_BITS,
        .ping_ms = client->ping_ms,
        .held_ms = (uint16_t)held_ms,
        .late_inputs = client->late_inputs,
    };
    client->echo_pending = false;

    snapshot_writer self = { client, worker, header, now_us, 0 };
    while (!self.header.last)
        if (!send_snapshot(&self))
            return false;
    return true;
}
