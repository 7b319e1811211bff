#include "client_lib/core/pieces.h"

#include <string.h>

/* The assembly that the piece belongs to, or else a free one, or NULL. */
static assembly *find(pieces *self, const fragment_header *header, uint64_t oldest_tick)
{
    assembly *spare = NULL;
    for (uint32_t i = 0; i < self->assemblies.count; i++) {
        assembly *each = &self->assemblies.items[i];
        if (each->of.tick < oldest_tick)
            each->missing = 0;
        if (each->missing && each->of.sequence == header->sequence)
            return each;
        if (!each->missing && !spare)
            spare = each;
    }
    if (spare || self->assemblies.count == PACKET_WINDOW ||
        !array_push(&self->assemblies, (assembly){ 0 }))
        return spare;
    return &self->assemblies.items[self->assemblies.count - 1];
}

bool pieces_add(pieces *self, const fragment_header *header, const uint8_t *piece,
                uint64_t oldest_tick, const uint8_t **whole, error *problem)
{
    *whole = NULL;
    assembly *under_way = find(self, header, oldest_tick);
    if (!under_way) /* As good as lost, so it will be sent again. */
        return true;
    if (!under_way->missing) {
        if (!array_reserve(&under_way->bytes, header->total_size))
            return error_fail(problem, "out of memory");
        under_way->of = *header;
        under_way->missing = header->count;
        memset(under_way->has, 0, sizeof under_way->has);
    }
    if (under_way->of.total_size != header->total_size || under_way->of.count != header->count)
        return error_fail(problem, "the pieces of a snapshot do not match");

    uint8_t bit = (uint8_t)(1U << header->index % 8);
    if (under_way->has[header->index / 8] & bit)
        return true;
    under_way->has[header->index / 8] |= bit;
    memcpy(under_way->bytes.items + fragment_offset(header, header->index), piece,
           fragment_size(header));
    if (--under_way->missing == 0)
        *whole = under_way->bytes.items;
    return true;
}

void pieces_free(pieces *self)
{
    for (uint32_t i = 0; i < self->assemblies.count; i++)
        array_free(&self->assemblies.items[i].bytes);
    array_free(&self->assemblies);
}
