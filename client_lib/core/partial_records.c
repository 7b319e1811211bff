#include "client_lib/core/partial_records.h"

/* A fragment of another tick's record replaces what there was. NULL when memory runs out. */
static partial_record *find_or_add(partial_records *self, uint32_t handle,
                                   const fragment_header *fragment)
{
    uint32_t index = map_get(&self->by_handle, handle + 1);
    if (index != MAP_ABSENT && self->all.items[index]->header.fragment.tick == fragment->tick)
        return self->all.items[index];
    partial_records_remove(self, handle);

    partial_record *added = calloc(1, sizeof *added + fragment->total_size);
    if (!added || !array_reserve(&self->all, self->all.count + 1) ||
        !map_put(&self->by_handle, handle + 1, self->all.count)) {
        free(added);
        return NULL;
    }
    *added = (partial_record){ handle, .header.fragment = *fragment, .missing = fragment->count };
    return self->all.items[self->all.count++] = added;
}

bool partial_records_add(partial_records *self, uint32_t handle, const snapshot_header *snapshot,
                         bit_reader *reader, const partial_record **added, error *problem)
{
    large_record_header header;
    large_record_get_header(reader, snapshot, &header);
    if (reader->failed)
        return error_fail(problem, "a fragment of a record is malformed");
    fragment_header *fragment = &header.fragment;
    partial_record *partial = find_or_add(self, handle, fragment);
    if (!partial)
        return error_fail(problem, "out of memory");
    const fragment_header *before = &partial->header.fragment;
    if (before->total_size != fragment->total_size || before->count != fragment->count)
        return error_fail(problem, "the fragments of a record do not match");

    uint8_t *bytes = partial->bytes + fragment_offset(fragment, fragment->index);
    for (uint32_t i = 0, size = fragment_size(fragment); i < size; i++)
        bytes[i] = (uint8_t)bits_get(reader, 8);
    partial->missing -= !partial->received[fragment->index];
    partial->received[fragment->index] = true;
    if ((int32_t)(before->sequence - fragment->sequence) > 0)
        fragment->sequence = before->sequence;
    partial->header = header;
    *added = partial;
    return !reader->failed || error_fail(problem, "a fragment of a record is cut short");
}

void partial_records_remove(partial_records *self, uint32_t handle)
{
    uint32_t index = map_get(&self->by_handle, handle + 1);
    if (index == MAP_ABSENT)
        return;
    partial_record *removed = self->all.items[index], *last = self->all.items[--self->all.count];
    self->all.items[index] = last;
    map_probe(&self->by_handle, last->handle + 1)->value = index;
    map_remove(&self->by_handle, handle + 1);
    free(removed);
}

void partial_records_free(partial_records *self)
{
    for (uint32_t i = 0; i < self->all.count; i++)
        free(self->all.items[i]);
    array_free(&self->all);
    map_free(&self->by_handle);
}
