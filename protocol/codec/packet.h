/* The unreliable packets: snapshots and their fragments from the server, and client packets.
 * Ticks and sequence numbers travel as their low bits, and the reader supplies the rest. */
#ifndef PROTOCOL_CODEC_PACKET_H
#define PROTOCOL_CODEC_PACKET_H

#include "protocol/codec/bits.h"

enum {
    PACKET_TICK_BITS = 16,
    PACKET_COUNT_BITS = 10, /* of the two counts in an echo */
    PACKET_WINDOW = 128,    /* snapshots in flight */
    PACKET_IDLE_ORDER = 15, /* with FEATURE_IDLE, the `skip_order` that says "idle" */
    PACKET_MAX_HANDLES = 1 << 21,
    PACKET_MAX_HEADER = 13, /* bytes */
    PACKET_FRAGMENT_HEADER = 8,
    PACKET_MAX_FRAGMENTS = 511,
    PACKET_LARGE_RECORD_OVERHEAD = 48, /* bytes, in a snapshot with one fragment of a record */
};

/* A snapshot is this header, then records in the order of their handles, each after the count of
 * handles skipped, then zeros to the end of the byte. */
typedef struct snapshot_header {
    uint64_t tick;
    uint32_t sequence;
    uint32_t unacked;    /* earlier snapshots that are not yet known as acked or lost */
    unsigned skip_order; /* the bits to expect in a count of skipped handles: up to 15 */
    bool last;           /* of its tick */
    bool held_back;      /* something is waiting for the budget or the window */
    bool empty;          /* it has no records, and does not use up its sequence number */
    bool audited;        /* an audit of this tick follows on the reliable channel */

    bool echoes; /* it returns a client's ping, and says how long the server held it */
    uint16_t ping_ms;
    uint16_t held_ms;
    uint16_t late_inputs; /* ticks so far with no input from this client; it wraps */
} snapshot_header;

void snapshot_put_header(bit_writer *writer, const snapshot_header *header);

/* Pass a recent tick and sequence number in `header`: they supply the high bits. */
void snapshot_get_header(bit_reader *reader, snapshot_header *header);

/* A snapshot too large for a packet is split into equal fragments. The last may be shorter. */
typedef struct fragment_header {
    uint64_t tick;
    uint32_t sequence;
    uint32_t total_size;
    uint32_t count, index;
} fragment_header;

static inline bool packet_is_fragment(const uint8_t *bytes, size_t size)
{
    return size > 0 && (bytes[0] & 1);
}

static inline uint32_t fragment_offset(const fragment_header *header, uint32_t index)
{
    uint32_t offset = (header->total_size + header->count - 1) / header->count * index;
    return offset < header->total_size ? offset : header->total_size;
}

static inline uint32_t fragment_size(const fragment_header *header)
{
    return fragment_offset(header, header->index + 1) - fragment_offset(header, header->index);
}

void fragment_put_header(bit_writer *writer, const fragment_header *header);

/* Like snapshot_get_header. Fails unless the rest of the packet is the fragment's size. */
void fragment_get_header(bit_reader *reader, fragment_header *header);

/* The adaptive coding splits the one large record instead, and gives each fragment a snapshot. */
typedef struct large_record_header {
    fragment_header fragment; /* the tick is the record's, and the sequence number the snapshot's */
    uint32_t oldest;          /* the oldest unacknowledged snapshot on that tick */
    bool current;             /* the entity has not changed since */
} large_record_header;

void large_record_put_header(bit_writer *writer, const snapshot_header *snapshot,
                             const large_record_header *header);
void large_record_get_header(bit_reader *reader, const snapshot_header *snapshot,
                             large_record_header *header);

/* What a client sends about once a tick. Its inputs follow, if it has any. */
typedef struct client_packet {
    uint64_t tick; /* the newest received; missing snapshots of earlier ticks are lost */
    uint32_t first, count;
    uint64_t received[PACKET_WINDOW / 64]; /* a bit for each of `count` snapshots from `first` */
    bool pings;
    uint16_t ping_ms;
    uint16_t round_trip_ms; /* as the client has measured it; sent with a ping */
    bool has_input;
} client_packet;

void client_packet_put(bit_writer *writer, const client_packet *self);

/* Pass a recent `tick` and `first` in `self`: they supply the high bits. */
void client_packet_get(bit_reader *reader, client_packet *self);

static inline bool client_packet_has(const client_packet *self, uint32_t sequence)
{
    uint32_t index = sequence - self->first;
    return index < self->count && (self->received[index / 64] >> index % 64 & 1);
}

#endif
