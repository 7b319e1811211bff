#include "server/replication/snapshots.h"

#include "protocol/wire/wire.h"

#include <math.h>

/* The sending of one tick's choices. */
typedef struct sending {
    subscriber *to;
    workbench *bench;
    snapshot_header header;
    uint32_t done; /* how many choices have gone */
} sending;

static bool post(sending *self, const uint8_t *bytes, size_t size)
{
    budget_spend(&self->to->allowance, size);
    self->to->bytes_sent += size;
    message item = {
        .kind = MESSAGE_UNRELIABLE, .connection = self->to->connection, .data = bytes, .size = size
    };
    return message_batch_add(&self->bench->outbox, &item);
}

static bool post_in_pieces(sending *self, const uint8_t *bytes, uint32_t size)
{
    uint32_t room = self->to->max_packet_size - PACKET_FRAGMENT_HEADER;
    fragment_header header = { self->header.tick, self->header.sequence, size,
                               (size + room - 1) / room, 0 };
    for (; header.index < header.count; header.index++) {
        uint8_t packet[WIRE_MAX_PACKET];
        fragment_put_header(&(bit_writer){ .bytes = packet }, &header);
        memcpy(packet + PACKET_FRAGMENT_HEADER, bytes + fragment_offset(&header, header.index),
               fragment_size(&header));
        if (!post(self, packet, PACKET_FRAGMENT_HEADER + fragment_size(&header)))
            return false;
    }
    return true;
}

/* How many of the remaining choices the next snapshot takes: at least one, if any remain. */
static uint32_t count_that_fit(const sending *self, size_t *size)
{
    const workbench *bench = self->bench;
    size_t bits = 8 * PACKET_MAX_HEADER;
    size_t most = bits + bench->picks.record_bits +
                  (size_t)bench->picks.chosen.count *
                      bits_number_length(self->to->shown.count, self->header.skip_order);
    if (most <= 8 * (size_t)self->to->max_packet_size) {
        *size = bits_to_bytes(most);
        return bench->picks.chosen.count - self->done;
    }

    uint32_t end = self->done;
    for (uint32_t least = 0; end < bench->picks.chosen.count; end++) {
        choice next = bench->picks.chosen.items[end];
        size_t more = bits_number_length(next.handle - least, self->header.skip_order) +
                      bench->records.encodings.items[next.encoding].bit_count;
        if (end > self->done && bits + more > 8 * (size_t)self->to->max_packet_size)
            break;
        bits += more;
        least = next.handle + 1;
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

static void put_records(sending *self, bit_writer *writer, uint32_t count)
{
    if (!count)
        return;
    /* Locals, which the bytes that are written cannot alias. */
    bit_writer out = *writer;
    view shown = self->to->shown;
    const encoder records = self->bench->records;
    const snapshot_header header = self->header;
    const choice *chosen = self->bench->picks.chosen.items + self->done;
    flown_record *flown = self->to->in_flight.records.items + self->to->in_flight.records.count;
    for (uint32_t i = 0, least = 0; i < count; i++) {
        uint32_t handle = chosen[i].handle;
        encoding *encoded = &records.encodings.items[chosen[i].encoding];
        put_record(&out, &records, encoded, handle - least, header.skip_order);
        least = handle + 1;

        encoded->copies++;
        view_mark_sent(&shown, handle);
        flown[i] = (flown_record){ handle, encoded->version_tick };
    }
    self->done += count;
    self->to->in_flight.records.count += count;
    *writer = out;
}

static bool send_snapshot(sending *self)
{
    flight *in_flight = &self->to->in_flight;
    const selection *picks = &self->bench->picks;
    snapshot_header *header = &self->header;
    header->sequence = in_flight->next;
    header->unsettled = flight_unsettled(in_flight);

    size_t size = PACKET_MAX_HEADER;
    uint32_t count = header->unsettled < PACKET_WINDOW ? count_that_fit(self, &size) : 0;
    if (!array_reserve(&self->bench->snapshot, size + BITS_SLACK) ||
        !flight_reserve(in_flight, count))
        return false;

    /* A tick ends on a single packet, so that it is heard of even where pieces seldom all arrive.
     * Empty snapshots are numbered to measure loss, but never so as to crowd out the others. */
    bool all_sent = self->done + count == picks->chosen.count;
    header->last = count == 0 || (all_sent && size <= self->to->max_packet_size);
    header->held_back = header->last && (picks->held_back || !all_sent);
    header->bare = count == 0 && header->unsettled >= PACKET_WINDOW / 2;

    bit_writer writer = { .bytes = self->bench->snapshot.items };
    snapshot_put_header(&writer, header);
    put_records(self, &writer, count);
    header->echoes = false;

    uint32_t written = (uint32_t)bits_to_bytes(writer.count);
    if (!header->bare)
        flight_add(in_flight, (flown_snapshot){ (uint32_t)header->tick, written, count });
    return written <= self->to->max_packet_size ? post(self, writer.bytes, written)
                                                : post_in_pieces(self, writer.bytes, written);
}

static bool select_records(subscriber *to, const roster *entities, workbench *bench)
{
    uint32_t window = PACKET_WINDOW - flight_unsettled(&to->in_flight);
    double window_bytes = (double)window * to->max_packet_size / 2;
    double tokens = to->allowance.tokens;
    tokens -= fmax(fmin((double)to->wanted, tokens / 2), (double)to->needed);
    to->may_borrow = budget_is_full(&to->allowance);
    selection_request request = {
        .entities = entities,
        .eye = &to->eye,
        .shown = &to->shown,
        .records = &bench->records,
        .bytes = fmin(tokens, window_bytes),
        .max_packet_size = to->max_packet_size,
        .at_least_one = to->may_borrow && !to->needed,
    };
    return selection_make(&bench->picks, &request);
}

bool snapshots_send(subscriber *to, const roster *entities, workbench *bench, uint64_t now_us)
{
    if (!select_records(to, entities, bench))
        return false;

    uint64_t held_ms = now_us > to->ping_arrived_us ? (now_us - to->ping_arrived_us) / 1000 : 0;
    snapshot_header header = {
        .tick = entities->versions.tick,
        .skip_order = selection_skip_order(&to->shown, bench->picks.chosen.count),
        .audited = to->audit_tick == entities->versions.tick,
        .echoes = to->owes_echo && held_ms < 1 << PACKET_COUNT_BITS,
        .ping_ms = to->ping_ms,
        .held_ms = (uint16_t)held_ms,
        .late_inputs = to->late_inputs,
    };
    to->owes_echo = false;

    sending self = { to, bench, header, 0 };
    while (!self.header.last)
        if (!send_snapshot(&self))
            return false;
    return true;
}
