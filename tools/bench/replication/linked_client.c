#include "tools/bench/replication/linked_client.h"

#include "protocol/wire/wire.h"
#include "server/session/session.h"
#include "tools/bench/heap.h"

void linked_client_open(linked_client *self, uint32_t connection, const tw_client_options *options,
                        const link_conditions *conditions, uint64_t seed)
{
    *self = (linked_client){
        .connection = connection,
        .features = FEATURES_ALL,
        .client = client_create(options, NULL),
        .up = link_create(conditions, seed),
        .down = link_create(conditions, ~seed),
    };
    heap_require(self->client && self->up && self->down);
}

void linked_client_fill_inbox(linked_client *self, uint64_t now_us, message_batch *inbox)
{
    const join_request join = { .max_packet_size = WIRE_MAX_PACKET, .features = self->features };
    if (!self->joined)
        heap_require(join_write(inbox, self->connection, now_us, &join));
    self->joined = true;
    for (message next; link_receive(self->up, now_us, &next);) {
        next.connection = self->connection;
        heap_require(message_batch_add(inbox, &next));
    }
}

void linked_client_send_down(linked_client *self, message next, uint64_t now_us)
{
    next.time_us = now_us;
    heap_require(link_send(self->down, &next));
}

void linked_client_poll(linked_client *self, uint64_t now_us)
{
    uint64_t allocations = heap_allocations();
    client_begin_poll(self->client);
    for (message next; link_receive(self->down, now_us, &next);) {
        if (next.kind == MESSAGE_CLOSE)
            client_close(self->client, message_reason(&next, &(error){ 0 }));
        else
            client_receive(self->client, &next);
    }
    message_batch_clear(&self->outbox);
    client_send(self->client, now_us, &self->outbox);
    self->client_allocations += heap_allocations() - allocations;

    message next;
    for (size_t cursor = 0; message_batch_next(&self->outbox, &cursor, &next);) {
        next.time_us = now_us;
        heap_require(link_send(self->up, &next));
    }
}

void linked_client_free_links(linked_client *self)
{
    link_destroy(self->up);
    link_destroy(self->down);
    message_batch_free(&self->outbox);
}
