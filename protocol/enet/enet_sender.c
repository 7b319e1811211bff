#include "protocol/enet/enet_sender.h"

#include "protocol/wire/wire.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_TIMEOUT_MS = 200, /* before the round trip is known */
    MIN_MARGIN_MS = 40,     /* a client acknowledges only once in each of its frames */
    MAX_BACKOFF_MS = 1000,
    PROMPT_TIMEOUTS = 4, /* random loss explains this many in a row, so they double nothing */
    MAX_ROUND_TRIP_MS = 30000,
    MESSAGE_OVERHEAD = 192, /* charged for each, which bounds their number as well as their bytes */
};

typedef struct enet_segment {
    uint64_t sent_ms;
    uint16_t size;
    uint16_t charge; /* its part of `held_bytes` */
    uint8_t bytes[];
} enet_segment;

static enet_segment **place_of(const enet_sender *self, uint32_t number)
{
    return &self->ring[number & (self->capacity - 1)];
}

static void release(enet_sender *self, uint32_t number)
{
    enet_segment **place = place_of(self, number);
    self->held_bytes -= *place ? (*place)->charge : 0;
    free(*place);
    *place = NULL;
}

void enet_sender_free(enet_sender *self)
{
    for (; self->oldest != self->end; self->oldest++)
        release(self, self->oldest);
    assert(!self->held_bytes);
    free(self->ring);
    *self = (enet_sender){ 0 };
}

/* Queueing. */

static bool reserve(enet_sender *self, uint32_t more)
{
    uint32_t capacity = self->capacity ? self->capacity : 4;
    while (capacity < self->end - self->oldest + more)
        capacity *= 2;
    if (capacity == self->capacity)
        return true;
    enet_segment **ring = calloc(capacity, sizeof(enet_segment *));
    if (!ring)
        return false;
    for (uint32_t number = self->oldest; number != self->end; number++)
        ring[number & (capacity - 1)] = *place_of(self, number);
    free(self->ring);
    self->ring = ring;
    self->capacity = capacity;
    return true;
}

static bool append(enet_sender *self, enet_command command)
{
    size_t size = enet_command_bytes(command.kind) + command.size;
    enet_segment *added = malloc(sizeof *added + size);
    if (!added)
        return false;
    added->size = (uint16_t)size;
    command.channel = WIRE_CHANNEL_RELIABLE;
    command.sequence = (uint16_t)(self->end + 1);
    command.wants_ack = true;
    uint8_t *payload = added->bytes + enet_write_command(added->bytes, &command);
    if (command.size)
        memcpy(payload, command.payload, command.size);
    *place_of(self, self->end++) = added;
    bool is_first = command.kind == ENET_RELIABLE || command.fragment.index == 0;
    added->charge = (uint16_t)(command.size + (is_first ? MESSAGE_OVERHEAD : 0));
    self->held_bytes += added->charge;
    return true;
}

static bool append_fragments(enet_sender *self, const uint8_t *bytes, uint32_t size, uint32_t most)
{
    uint32_t first = self->end;
    enet_fragment next = { (uint16_t)(first + 1), (size + most - 1) / most, .total_size = size };
    bool fits = reserve(self, next.count);
    for (; fits && next.index < next.count; next.index++, next.offset += most) {
        uint32_t left = size - next.offset;
        fits = append(self, (enet_command){ ENET_FRAGMENT, .fragment = next,
                                            .payload = bytes + next.offset,
                                            .size = (uint16_t)(left < most ? left : most) });
    }
    while (!fits && self->end != first)
        release(self, --self->end);
    return fits;
}

bool enet_sender_queue(enet_sender *self, const uint8_t *bytes, size_t size, uint32_t mtu)
{
    uint32_t room = mtu - ENET_HEADER_BYTES;
    if (size > room - ENET_RELIABLE_BYTES)
        return append_fragments(self, bytes, (uint32_t)size, room - ENET_FRAGMENT_BYTES);
    return reserve(self, 1) &&
           append(self, (enet_command){ ENET_RELIABLE, .payload = bytes, .size = (uint16_t)size });
}

/* Timing. */

uint32_t enet_sender_timeout_ms(const enet_sender *self)
{
    uint32_t margin_ms = 4 * self->deviation_ms;
    uint32_t timeout_ms =
        self->round_trip_ms
            ? self->round_trip_ms + (margin_ms > MIN_MARGIN_MS ? margin_ms : MIN_MARGIN_MS)
            : FIRST_TIMEOUT_MS;
    for (uint32_t i = PROMPT_TIMEOUTS; i < self->timeouts && 2 * timeout_ms <= MAX_BACKOFF_MS; i++)
        timeout_ms *= 2;
    return timeout_ms;
}

/* As in RFC 6298. */
static void measure(enet_sender *self, uint32_t sample_ms)
{
    uint32_t mean_ms = self->round_trip_ms;
    uint32_t error_ms = sample_ms > mean_ms ? sample_ms - mean_ms : mean_ms - sample_ms;
    self->deviation_ms = mean_ms ? (3 * self->deviation_ms + error_ms) / 4 : sample_ms / 2;
    self->round_trip_ms = mean_ms ? (7 * mean_ms + sample_ms + 4) / 8 : sample_ms;
}

void enet_sender_acknowledge(enet_sender *self, const enet_command *ack, uint64_t now_ms)
{
    uint16_t sample_ms = (uint16_t)(now_ms - ack->echoed_time_ms);
    if (sample_ms > MAX_ROUND_TRIP_MS || sample_ms > now_ms)
        return;
    measure(self, sample_ms ? sample_ms : 1);

    uint32_t ahead = (uint16_t)(ack->sequence - 1 - self->oldest), number = self->oldest + ahead;
    if (ack->channel != WIRE_CHANNEL_RELIABLE || ahead >= self->unsent - self->oldest ||
        !*place_of(self, number))
        return;
    self->in_flight_bytes -= (*place_of(self, number))->size;
    release(self, number);
    while (self->oldest != self->unsent && !*place_of(self, self->oldest))
        self->oldest++;

    self->has_gap |= ahead > 0;
    if (now_ms - sample_ms > self->newest_acked_ms)
        self->newest_acked_ms = now_ms - sample_ms;
    self->timeouts = 0;
    self->progress_ms = now_ms;
    self->resend_ms = now_ms + enet_sender_timeout_ms(self);
}

/* Writing. */

/* A command is lost if the timer ran out, or if one that left well after it has arrived. */
static void write_lost(enet_sender *self, uint64_t now_ms, enet_command_sink *write, void *context)
{
    bool timed_out = self->in_flight_bytes && now_ms >= self->resend_ms;
    uint64_t reordering_ms = 1 + self->round_trip_ms / 4;
    for (uint32_t number = self->oldest; (timed_out || self->has_gap) && number != self->unsent;
         number++) {
        enet_segment *each = *place_of(self, number);
        if (each && (timed_out || each->sent_ms + reordering_ms < self->newest_acked_ms)) {
            each->sent_ms = now_ms;
            write(context, each->bytes, each->size);
        }
    }
    self->has_gap = false;
    self->timeouts += timed_out;
    if (timed_out)
        self->resend_ms = now_ms + enet_sender_timeout_ms(self);
}

void enet_sender_write(enet_sender *self, uint64_t now_ms, enet_command_sink *write, void *context)
{
    write_lost(self, now_ms, write, context);
    for (; self->unsent != self->end && self->unsent - self->oldest < ENET_MAX_SPAN;
         self->unsent++) {
        enet_segment *next = *place_of(self, self->unsent);
        if (self->in_flight_bytes + next->size > ENET_WINDOW_BYTES)
            return;
        if (!self->in_flight_bytes) {
            self->progress_ms = now_ms;
            self->resend_ms = now_ms + enet_sender_timeout_ms(self);
        }
        next->sent_ms = now_ms;
        self->in_flight_bytes += next->size;
        write(context, next->bytes, next->size);
    }
}
