#include "client_lib/core/receipts.h"

void receipts_begin_tick(receipts *self)
{
    self->ended = self->held_back = false;
}

bool receipts_note(receipts *self, const snapshot_header *header, uint32_t *skipped, bool *filled)
{
    uint32_t next = header->sequence + !header->bare;
    *filled = !header->bare && (int32_t)(header->sequence - self->next) < 0;
    *skipped = (int32_t)(header->sequence - self->next) > 0 ? header->sequence - self->next : 0;
    for (; (int32_t)(next - self->next) > 0; self->next++)
        self->received[self->next % RECEIPTS_KEPT] = false;

    if (!header->bare) {
        bool *received = &self->received[header->sequence % RECEIPTS_KEPT];
        if (*received)
            return false;
        *received = true;
    }
    self->first = header->sequence - header->unsettled;
    self->ended |= header->last;
    self->held_back |= header->held_back;
    return true;
}

static uint32_t unsettled_count(const receipts *self)
{
    uint32_t count = self->next - self->first;
    return count < PACKET_WINDOW ? count : PACKET_WINDOW;
}

bool receipts_whole(const receipts *self)
{
    for (uint32_t i = 0; i < unsettled_count(self); i++)
        if (!self->received[(self->first + i) % RECEIPTS_KEPT])
            return false;
    return self->ended;
}

void receipts_report(const receipts *self, client_packet *answer)
{
    answer->first = self->first;
    answer->count = unsettled_count(self);
    for (uint32_t i = 0; i < answer->count; i++)
        answer->received[i / 64] |= (uint64_t)self->received[(self->first + i) % RECEIPTS_KEPT]
                                    << i % 64;
}
