#include "client_lib/core/fragments.h"

#include <assert.h>
#include <string.h>

/* The entry that the fragment belongs to, or else an unused one, or NULL. */
static partial_snapshot *find_entry(fragment_buffer *self, const fragment_header *header,
                                    uint64_t oldest_tick)
{
    partial_snapshot *unused = NULL;
    for (uint32_t i = 0; i < self->count; i++) {
        partial_snapshot *entry = &self->items[i];
        if (entry->header.tick < oldest_tick)
            entry->missing = 0;
        if (entry->missing && entry->header.sequence == header->sequence)
            return entry;
        if (!entry->missing && !unused)
            unused = entry;
    }
    if (unused || self->count == PACKET_WINDOW || !array_push(self, (partial_snapshot){ 0 }))
        return unused;
    return &self->items[self->count - 1];
}

bool fragments_add(fragment_buffer *self, const fragment_header *header, const uint8_t *fragment,
                   uint64_t oldest_tick, const uint8_t **snapshot, error *problem)
{
    *snapshot = NULL;
    partial_snapshot *entry = find_entry(self, header, oldest_tick);
    if (!entry) /* The snapshot counts as lost, so the server will send its records again. */
        return true;
    if (!entry->missing) {
        if (!array_reserve(&entry->bytes, header->total_size))
            return error_fail(problem, "out of memory");
        *entry = (partial_snapshot){ *header, .missing = header->count, .bytes = entry->bytes };
    }
    if (entry->header.total_size != header->total_size || entry->header.count != header->count)
        return error_fail(problem, "the fragments of a snapshot do not match");

    assert(header->index < header->count && header->count <= PACKET_MAX_FRAGMENTS);
    if (entry->received[header->index])
        return true;
    entry->received[header->index] = true;
    memcpy(entry->bytes.items + fragment_offset(header, header->index), fragment,
           fragment_size(header));
    if (--entry->missing == 0)
        *snapshot = entry->bytes.items;
    return true;
}

void fragments_free(fragment_buffer *self)
{
    for (uint32_t i = 0; i < self->count; i++)
        array_free(&self->items[i].bytes);
    array_free(self);
}
