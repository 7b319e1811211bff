#include "tools/bench/replication/seat.h"

#include "protocol/wire/wire.h"
#include "server/session/session.h"
#include "tools/bench/replication/heap.h"

void seat_open(seat *self, uint32_t connection, const tw_client_options *options,
               const link_conditions *conditions, uint64_t seed)
{
    *self = (seat){
        .connection = connection,
        .client = client_create(options, NULL),
        .up = link_create(conditions, seed),
        .down = link_create(conditions, ~seed),
    };
    heap_require(self->client && self->up && self->down);
}

void seat_fill_inbox(seat *self, uint64_t now_us, message_batch *inbox)
{
    static const join_request join = { .max_packet_size = WIRE_MAX_PACKET };
    if (!self->greeted)
        heap_require(join_write(inbox, self->connection, now_us, &join));
    self->greeted = true;
    for (message item; link_receive(self->up, now_us, &item);) {
        item.connection = self->connection;
        heap_require(message_batch_add(inbox, &item));
    }
}

void seat_send_down(seat *self, message item, uint64_t now_us)
{
    item.time_us = now_us;
    heap_require(link_send(self->down, &item));
}

void seat_poll(seat *self, uint64_t now_us)
{
    uint64_t allocations = heap_allocations();
    client_begin_poll(self->client);
    for (message item; link_receive(self->down, now_us, &item);) {
        if (item.kind == MESSAGE_CLOSE)
            client_close(self->client, message_reason(&item, &(error){ 0 }));
        else
            client_receive(self->client, &item);
    }
    message_batch_clear(&self->outbox);
    client_send(self->client, now_us, &self->outbox);
    self->client_allocations += heap_allocations() - allocations;

    message item;
    for (size_t cursor = 0; message_batch_next(&self->outbox, &cursor, &item);) {
        item.time_us = now_us;
        heap_require(link_send(self->up, &item));
    }
}

void seat_unplug(seat *self)
{
    link_destroy(self->up);
    link_destroy(self->down);
    message_batch_free(&self->outbox);
}
