#include "server/connection/prepared_packets.h"

#include "common/base/prefetch.h"
#include "server/connection/connection.h"

#include <assert.h>
#include <sodium.h>

/* NULL if the connection has ended, is not shared, or is in use. */
static connection *try_lock(connections *from, uint32_t id)
{
    uint32_t slot = id % CONNECTION_MAX_SLOTS;
    return id && slot < from->slot_count &&
                   atomic_compare_exchange_strong_explicit(
                       &from->unlocked[slot], &id, 0, memory_order_acquire, memory_order_relaxed)
               ? &from->slots[slot]
               : NULL;
}

static bool prepare(prepared_packet *made, connection *client, const message *item)
{
    size_t size = item->size + CIPHER_MAX_OVERHEAD;
    if (size > client->peer->max_unreliable)
        return false;
    made->data = item->data;
    made->size = (uint32_t)item->size;
    made->connection = item->connection;
    made->keys = (cipher){ client->keys.generation,
                           .out.next_unreliable = client->keys.out.next_unreliable++ };
    memcpy(made->keys.out.key, client->keys.out.key, sizeof made->keys.out.key);
    client->peer->via->address(client->peer, size, &made->prefix);
    return true;
}

void prepared_packets_make(prepared_packets *self, connections *from, const message_batch *outbox,
                           uint64_t now_us)
{
    /* A tick has pushed the connections out of the cache. Fetched together, their waits overlap. */
    message item;
    for (size_t cursor = 0; message_batch_next(outbox, &cursor, &item);)
        if (item.connection % CONNECTION_MAX_SLOTS < from->slot_count)
            prefetch(&from->slots[item.connection % CONNECTION_MAX_SLOTS],
                     offsetof(connection, keys.in));

    /* Packets that follow a new generation must wait until the connection has been given it. */
    self->all.count = 0;
    for (size_t cursor = 0;
         message_batch_next(outbox, &cursor, &item) && item.kind != MESSAGE_GENERATION;) {
        connection *client =
            item.kind == MESSAGE_UNRELIABLE && array_reserve(&self->all, self->all.count + 1)
                ? try_lock(from, item.connection)
                : NULL;
        if (!client)
            continue;
        assert(client->stage == CONNECTION_ADMITTED && client->id == item.connection);
        if (prepare(&self->all.items[self->all.count], client, &item)) {
            client->sent_us = now_us;
            self->all.count++;
            self->bytes += item.size;
        }
        connection_unlock(from, client);
    }
}

void prepared_packet_write(prepared_packet *self, udp_datagram *written)
{
    written->path = self->prefix.path;
    written->size = self->prefix.size + self->size + CIPHER_MAX_OVERHEAD;
    assert(written->size <= sizeof written->bytes);
    memcpy(written->bytes, self->prefix.bytes, sizeof self->prefix.bytes);
    cipher_encrypt(&self->keys, &(message){ MESSAGE_UNRELIABLE, .data = self->data, self->size },
                   written->bytes + self->prefix.size);
    sodium_memzero(self->keys.out.key, sizeof self->keys.out.key);
}

void prepared_packets_remove_from(const prepared_packets *self, message_batch *outbox)
{
    uint32_t removed = 0;
    size_t kept = 0;
    message item;
    for (size_t start = 0, end = 0; message_batch_next(outbox, &end, &item); start = end) {
        if (removed < self->all.count && item.data == self->all.items[removed].data) {
            removed++;
        } else {
            memmove(outbox->bytes.items + kept, outbox->bytes.items + start, end - start);
            kept += end - start;
        }
    }
    assert(removed == self->all.count);
    outbox->bytes.count = (uint32_t)kept;
}

void prepared_packets_count(prepared_packets *self, connections *from, transport_kind via)
{
    from->totals[via].sent_bytes += self->bytes;
    self->bytes = 0;
}
