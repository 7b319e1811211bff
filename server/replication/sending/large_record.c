#include "server/replication/sending/large_record.h"

#include <string.h>

large_record *large_records_add(large_record_list *self, const large_record *head,
                                const uint8_t *bytes, uint32_t max_packet_size)
{
    large_record *added = calloc(1, sizeof *added + head->size + BITS_SLACK);
    if (!added || !array_push(self, added)) {
        free(added);
        return NULL;
    }
    for (uint32_t i = 0; i + 1 < self->count; i++)
        self->items[i]->superseded |= self->items[i]->handle == head->handle;

    uint32_t space = max_packet_size - PACKET_LARGE_RECORD_OVERHEAD;
    *added = *head;
    added->count = added->undelivered = (head->size + space - 1) / space;
    assert(added->count <= PACKET_MAX_FRAGMENTS);
    for (uint32_t index = 0; index < added->count; index++)
        large_record_set_unsent(added, index, true);
    memcpy(added->bytes, bytes, head->size);
    return added;
}

large_record *large_records_find(const large_record_list *self, uint32_t handle, uint32_t tick)
{
    large_record **at = self->items;
    while ((*at)->handle != handle || (uint32_t)(*at)->tick != tick)
        at++;
    assert(at < self->items + self->count);
    return *at;
}

bool large_record_is_live(const large_record *self, const view *client_view)
{
    return self->undelivered && !self->superseded && self->handle < client_view->count &&
           view_entry(client_view, self->handle)->in_fragments;
}

void large_records_prune(large_record_list *self, view *client_view)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        if (self->items[i]->in_flight || large_record_is_live(self->items[i], client_view))
            self->items[kept++] = self->items[i];
        else
            free(self->items[i]);
    }
    self->count = kept;
}

void large_records_free(large_record_list *self)
{
    for (uint32_t i = 0; i < self->count; i++)
        free(self->items[i]);
    array_free(self);
}

uint32_t large_record_next_unsent(const large_record *self)
{
    for (uint32_t word = 0; word < COUNT_OF(self->unsent); word++)
        if (self->unsent[word])
            return 64 * word + bit_lowest(self->unsent[word]);
    return self->count;
}
