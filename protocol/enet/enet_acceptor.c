#include "protocol/enet/enet_acceptor.h"

#include "common/base/map_counts.h"
#include "protocol/enet/enet_incoming.h"
#include "protocol/wire/wire.h"

#include <assert.h>
#include <sodium.h>

enum {
    ID_ATTEMPTS = 4,
    WAYS = 8, /* places for each connect, so that only a flood pushes one out */
};

/* A connect that has been answered. */
typedef struct half_open {
    uint64_t key; /* of the link that it would become; zero if there is none */
    uint32_t connect_id;
    uint32_t answered_ms;
    uint16_t remote_id, mtu;
    uint8_t incoming_session, outgoing_session, channels;
} half_open;

/* Finding links. */

static uint64_t hash_with(const enet_acceptor *self, const net_address *address, uint64_t number)
{
    uint8_t bytes[sizeof *address + sizeof number];
    memcpy(bytes, address, sizeof *address);
    memcpy(bytes + sizeof *address, &number, sizeof number);
    uint8_t hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, bytes, sizeof bytes, self->secret);
    return le_load_64(hash) | 1; /* a map's keys are not zero */
}

static enet_link *find_link(const enet_acceptor *self, uint64_t key)
{
    uint32_t index = map_get(&self->by_address, key);
    return index == MAP_ABSENT ? NULL : &self->endpoint.links[index];
}

static uint32_t age_ms(const enet_acceptor *self, const half_open *noted)
{
    return noted->key ? (uint32_t)self->endpoint.now_ms - noted->answered_ms : UINT32_MAX;
}

/* The one that has this key, or else the oldest of its set. */
static half_open *place_for(const enet_acceptor *self, uint64_t key)
{
    half_open *set = &self->half_open[(key >> 32) % (ENET_HALF_OPEN_CONNECTS / WAYS) * WAYS];
    half_open *oldest = set;
    for (half_open *each = set; each < set + WAYS; each++) {
        if (each->key == key)
            return each;
        if (age_ms(self, each) > age_ms(self, oldest))
            oldest = each;
    }
    return oldest;
}

static bool has_room_for(const enet_acceptor *self, const net_address *address)
{
    return self->endpoint.count < self->endpoint.capacity &&
           (!self->max_per_address || net_address_is_exempt(address) ||
            map_count_of(&self->host_counts, net_address_host_key(address)) <
                self->max_per_address);
}

/* Connects. */

static uint8_t choose_session(uint8_t last, uint64_t random)
{
    return (uint8_t)((last == ENET_NO_SESSION ? random : last + 1U) % ENET_SESSIONS);
}

/* The acknowledgement gives the client its round trip, so that it resends its offer promptly. */
static void answer(enet_acceptor *self, const net_path *path, const enet_header *asked,
                   const enet_command *connect, const enet_terms *terms)
{
    uint8_t bytes[ENET_HEADER_BYTES + 2 * ENET_MAX_COMMAND_BYTES];
    size_t size = enet_write_header(bytes, &(enet_header){ connect->terms.peer_id, terms->to_client,
                                                           true, (uint16_t)self->endpoint.now_ms });
    size +=
        enet_write_command(bytes + size, &(enet_command){ ENET_VERIFY_CONNECT, ENET_CONTROL_CHANNEL,
                                                          1, true, .terms = *terms });
    size += enet_write_command(bytes + size,
                               &(enet_command){ ENET_ACK, ENET_CONTROL_CHANNEL, connect->sequence,
                                                .echoed_time_ms = asked->time_ms });
    self->endpoint.transmit(&self->endpoint, path, bytes, size);
}

/* The choices depend only on the connect, so one that is sent again gets the same answer. */
static void receive_connect(enet_acceptor *self, const net_path *path, const enet_header *header,
                            const enet_command *connect)
{
    enet_terms terms = connect->terms;
    uint64_t random = hash_with(self, &path->remote, (uint64_t)terms.connect_id << 16 | 0xffff);
    terms.to_client = choose_session(terms.to_client, random >> 8);
    terms.to_server = choose_session(ENET_NO_SESSION, random >> 16);
    terms.mtu = enet_agree_mtu(terms.mtu);
    terms.channels = terms.channels < WIRE_CHANNELS ? 1 : WIRE_CHANNELS;

    for (uint32_t attempt = 0; attempt < ID_ATTEMPTS; attempt++) {
        terms.peer_id = (uint16_t)(((random >> 32) + attempt) % ENET_NO_PEER);
        uint64_t key = hash_with(self, &path->remote, terms.peer_id);
        const enet_link *existing = find_link(self, key);
        if (existing && existing->identity.connect_id == terms.connect_id)
            return;
        if (existing)
            continue;
        *place_for(self, key) = (half_open){ .key = key,
                                             .connect_id = terms.connect_id,
                                             .answered_ms = (uint32_t)self->endpoint.now_ms,
                                             .remote_id = connect->terms.peer_id,
                                             .mtu = (uint16_t)terms.mtu,
                                             .incoming_session = terms.to_server,
                                             .outgoing_session = terms.to_client,
                                             .channels = (uint8_t)terms.channels };
        answer(self, path, header, connect, &terms);
        return;
    }
}

static void receive_from_stranger(enet_acceptor *self, const net_path *path,
                                  const enet_header *header, enet_reader *commands)
{
    enet_command connect;
    if (header->has_time && enet_read_command(commands, &connect) && connect.kind == ENET_CONNECT &&
        connect.terms.peer_id < ENET_NO_PEER && has_room_for(self, &path->remote))
        receive_connect(self, path, header, &connect);
}

/* Links. */

static void on_freed(enet_endpoint *endpoint, const enet_link *link)
{
    enet_acceptor *self = (enet_acceptor *)endpoint;
    map_remove(&self->by_address, hash_with(self, &link->peer.address, link->identity.local_id));
    map_count_down(&self->host_counts, net_address_host_key(&link->peer.address));
}

/* Any datagram will do, since the acknowledgement of our answer may have been lost. */
static enet_link *complete_connect(enet_acceptor *self, const net_path *path,
                                   const enet_header *header, uint64_t key)
{
    half_open *noted = place_for(self, key);
    if (noted->key != key || noted->incoming_session != header->session ||
        age_ms(self, noted) > self->handshake_timeout_ms || !has_room_for(self, &path->remote) ||
        !map_count_up(&self->host_counts, net_address_host_key(&path->remote)))
        return NULL;
    enet_link *link = enet_endpoint_add(
        &self->endpoint, &(enet_identity){ *path, header->peer_id, noted->remote_id,
                                           noted->incoming_session, noted->outgoing_session,
                                           noted->mtu, noted->channels, noted->connect_id });
    assert(link);
    if (!map_put(&self->by_address, key, (uint32_t)(link - self->endpoint.links))) {
        enet_endpoint_close(&link->peer, TRANSPORT_FORGET);
        return NULL;
    }
    noted->key = 0;
    enet_link_open(link);
    return link->stage == ENET_FREE ? NULL : link;
}

void enet_acceptor_receive(void *acceptor, const net_path *path, const uint8_t *bytes, size_t size)
{
    enet_acceptor *self = acceptor;
    enet_reader reader = { bytes, size };
    enet_header header;
    if (!enet_read_header(&reader, &header))
        return;
    if (header.peer_id == ENET_NO_PEER) {
        receive_from_stranger(self, path, &header, &reader);
        return;
    }
    uint64_t key = hash_with(self, &path->remote, header.peer_id);
    enet_link *link = find_link(self, key);
    if (link || (link = complete_connect(self, path, &header, key)))
        enet_link_receive(link, &header, &reader);
}

bool enet_acceptor_init(enet_acceptor *self)
{
    self->endpoint.on_freed = on_freed;
    self->half_open = calloc(ENET_HALF_OPEN_CONNECTS, sizeof *self->half_open);
    return self->half_open && enet_endpoint_init(&self->endpoint);
}

void enet_acceptor_free(enet_acceptor *self)
{
    enet_endpoint_free(&self->endpoint);
    map_free(&self->by_address);
    map_free(&self->host_counts);
    free(self->half_open);
}
