#include "client_lib/core/ack_window.h"

#include <assert.h>

bool ack_window_add(ack_window *self, const snapshot_header *header)
{
    assert(header->unacked <= PACKET_WINDOW);
    for (uint32_t end = header->sequence + !header->empty; (int32_t)(end - self->next) > 0;)
        self->received[self->next++ % ACK_WINDOW_SIZE] = false;

    if (!header->empty) {
        bool *received = &self->received[header->sequence % ACK_WINDOW_SIZE];
        if (*received)
            return false;
        *received = true;
    }
    assert((int32_t)(self->next - header->sequence) >= !header->empty);
    self->first = header->sequence - header->unacked;
    self->tick_ended |= header->last;
    self->held_back |= header->held_back;
    return true;
}

static uint32_t unacked_count(const ack_window *self)
{
    uint32_t count = self->next - self->first;
    assert((int32_t)count >= 0); /* `first` never passes `next` */
    return count < PACKET_WINDOW ? count : PACKET_WINDOW;
}

bool ack_window_has_all_sent(const ack_window *self)
{
    for (uint32_t i = 0; i < unacked_count(self); i++)
        if (!self->received[(self->first + i) % ACK_WINDOW_SIZE])
            return false;
    return self->tick_ended;
}

void ack_window_write(const ack_window *self, client_packet *packet)
{
    packet->first = self->first;
    packet->count = unacked_count(self);
    for (uint32_t i = 0; i < packet->count; i++) {
        bool received = self->received[(self->first + i) % ACK_WINDOW_SIZE];
        packet->received[i / 64] |= (uint64_t)received << i % 64;
        assert(client_packet_has(packet, self->first + i) == received);
    }
}
