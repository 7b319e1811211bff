#include "protocol/enet/enet_format.h"

#include <assert.h>
#include <string.h>

enum {
    HEADER_HAS_TIME = 1 << 15,
    HEADER_COMPRESSED = 1 << 14,
    HEADER_SESSION_SHIFT = 12,

    COMMAND_WANTS_ACK = 1 << 7,
    COMMAND_UNSEQUENCED = 1 << 6,
    COMMAND_KIND_MASK = 0x0f,
};

/* `size_at` is where the command has the size of its payload; zero if it has none. */
static const struct {
    uint8_t bytes, size_at;
} layouts[COMMAND_KIND_MASK + 1] = {
    [ENET_ACK] = { 8, 0 },
    [ENET_CONNECT] = { ENET_MAX_COMMAND_BYTES, 0 },
    [ENET_VERIFY_CONNECT] = { 44, 0 },
    [ENET_DISCONNECT] = { 8, 0 },
    [ENET_PING] = { 4, 0 },
    [ENET_RELIABLE] = { ENET_RELIABLE_BYTES, 4 },
    [ENET_UNRELIABLE] = { 8, 6 },
    [ENET_FRAGMENT] = { ENET_FRAGMENT_BYTES, 6 },
    [ENET_UNSEQUENCED] = { ENET_UNSEQUENCED_BYTES, 6 },
    [ENET_BANDWIDTH_LIMIT] = { 12, 0 },
    [ENET_THROTTLE_CONFIGURE] = { 16, 0 },
    [ENET_UNRELIABLE_FRAGMENT] = { ENET_FRAGMENT_BYTES, 6 },
};

size_t enet_command_bytes(enet_command_kind kind)
{
    assert(kind >= ENET_ACK && kind < ENET_COMMAND_KINDS);
    return layouts[kind].bytes;
}

/* Reading. Numbers are big-endian. */

static uint16_t load_16(const uint8_t *at)
{
    return (uint16_t)(at[0] << 8 | at[1]);
}

static uint32_t load_32(const uint8_t *at)
{
    return (uint32_t)load_16(at) << 16 | load_16(at + 2);
}

/* NULL if the datagram is shorter. */
static const uint8_t *take(enet_reader *reader, size_t size)
{
    if (size > reader->left)
        return NULL;
    reader->left -= size;
    reader->at += size;
    return reader->at - size;
}

bool enet_read_header(enet_reader *reader, enet_header *header)
{
    const uint8_t *at = take(reader, 2);
    if (!at)
        return false;
    uint16_t bits = load_16(at);
    *header = (enet_header){ .peer_id = bits & ENET_NO_PEER,
                             .session = (uint8_t)((bits >> HEADER_SESSION_SHIFT) % ENET_SESSIONS),
                             .has_time = bits & HEADER_HAS_TIME };
    if (header->has_time && (at = take(reader, 2)))
        header->time_ms = load_16(at);
    return at && !(bits & HEADER_COMPRESSED);
}

static enet_terms read_terms(const uint8_t *at)
{
    return (enet_terms){ .peer_id = load_16(at + 4),
                         .to_client = at[6],
                         .to_server = at[7],
                         .mtu = load_32(at + 8),
                         .channels = load_32(at + 16),
                         .throttle = { load_32(at + 28), load_32(at + 32), load_32(at + 36) },
                         .connect_id = load_32(at + 40) };
}

bool enet_read_command(enet_reader *reader, enet_command *command)
{
    int kind = reader->left ? reader->at[0] & COMMAND_KIND_MASK : 0;
    const uint8_t *at = layouts[kind].bytes ? take(reader, layouts[kind].bytes) : NULL;
    if (!at)
        return false;
    *command = (enet_command){ (enet_command_kind)kind, at[1], load_16(at + 2),
                               .wants_ack = at[0] & COMMAND_WANTS_ACK };
    if (kind == ENET_ACK) {
        command->sequence = load_16(at + 4);
        command->echoed_time_ms = load_16(at + 6);
    } else if (kind == ENET_CONNECT || kind == ENET_VERIFY_CONNECT) {
        command->terms = read_terms(at);
    } else if (kind == ENET_FRAGMENT) {
        command->fragment = (enet_fragment){ load_16(at + 4), load_32(at + 8), load_32(at + 12),
                                             load_32(at + 16), load_32(at + 20) };
    }
    command->size = layouts[kind].size_at ? load_16(at + layouts[kind].size_at) : 0;
    command->payload = take(reader, command->size);
    return command->payload;
}

/* Writing. */

static void store_16(uint8_t *at, uint16_t value)
{
    at[0] = (uint8_t)(value >> 8), at[1] = (uint8_t)value;
}

static void store_32(uint8_t *at, uint32_t value)
{
    store_16(at, (uint16_t)(value >> 16));
    store_16(at + 2, (uint16_t)value);
}

size_t enet_write_header(uint8_t *bytes, const enet_header *header)
{
    assert(header->peer_id <= ENET_NO_PEER && header->session < ENET_SESSIONS);
    store_16(bytes, (uint16_t)(header->peer_id | header->session << HEADER_SESSION_SHIFT |
                               (header->has_time ? HEADER_HAS_TIME : 0)));
    if (header->has_time)
        store_16(bytes + 2, header->time_ms);
    return header->has_time ? 4 : 2;
}

/* The bandwidths stay zero, for no limit. */
static void write_terms(uint8_t *at, const enet_terms *terms)
{
    store_16(at + 4, terms->peer_id);
    at[6] = terms->to_client, at[7] = terms->to_server;
    store_32(at + 8, terms->mtu);
    store_32(at + 12, ENET_WINDOW_BYTES);
    store_32(at + 16, terms->channels);
    for (size_t i = 0; i < 3; i++)
        store_32(at + 28 + 4 * i, terms->throttle[i]);
    store_32(at + 40, terms->connect_id);
}

static void write_fragment(uint8_t *at, const enet_fragment *fragment)
{
    store_16(at + 4, fragment->first_sequence);
    store_32(at + 8, fragment->count);
    store_32(at + 12, fragment->index);
    store_32(at + 16, fragment->total_size);
    store_32(at + 20, fragment->offset);
}

size_t enet_write_command(uint8_t *bytes, const enet_command *command)
{
    enet_command_kind kind = command->kind;
    size_t size = enet_command_bytes(kind);
    bool is_unsequenced = kind == ENET_UNSEQUENCED || kind == ENET_DISCONNECT;
    memset(bytes, 0, size);
    bytes[0] = (uint8_t)(kind | (command->wants_ack ? COMMAND_WANTS_ACK : 0) |
                         (is_unsequenced ? COMMAND_UNSEQUENCED : 0));
    bytes[1] = command->channel;
    store_16(bytes + 2, command->sequence);
    if (kind == ENET_ACK) {
        store_16(bytes + 4, command->sequence);
        store_16(bytes + 6, command->echoed_time_ms);
    } else if (kind == ENET_CONNECT || kind == ENET_VERIFY_CONNECT) {
        write_terms(bytes, &command->terms);
    } else if (kind == ENET_FRAGMENT) {
        write_fragment(bytes, &command->fragment);
    } else if (kind == ENET_UNSEQUENCED) {
        store_16(bytes + 4, command->group);
    }
    if (layouts[kind].size_at)
        store_16(bytes + layouts[kind].size_at, command->size);
    return size;
}
