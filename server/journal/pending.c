#include "server/journal/pending.h"

#include "common/base/little_endian.h"

#include <string.h>

enum { TICK_AT = 1, TRANSFER_AT = 9 };

/* A `transfer` of zero stands for any. */
static void remove_matches(pending_list *self, pending_kind kind, uint64_t first, uint64_t last,
                           uint64_t transfer)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        const pending_message *each = &self->items[i];
        if (each->kind == kind && each->tick >= first && each->tick <= last &&
            (!transfer || each->transfer == transfer))
            free((void *)each->payload.data);
        else
            self->items[kept++] = *each;
    }
    self->count = kept;
}

bool pending_add(pending_list *self, const pending_message *added)
{
    if (added->kind == PENDING_SETTLED) {
        remove_matches(self, PENDING_DEPARTURE, 0, UINT64_MAX, added->transfer);
        return true;
    }
    pending_message copy = *added;
    void *bytes =
        array_reserve(self, (size_t)self->count + 1) ? malloc(copy.payload.size + 1) : NULL;
    if (!bytes)
        return false;
    copy.payload.data = memcpy(bytes, copy.payload.data, copy.payload.size);
    self->items[self->count++] = copy;
    return true;
}

void pending_remove(pending_list *self, pending_kind kind, uint64_t first, uint64_t last)
{
    remove_matches(self, kind, first, last, 0);
}

void pending_remove_all(pending_list *self, pending_kind kind)
{
    pending_remove(self, kind, 0, UINT64_MAX);
}

void pending_free(pending_list *self)
{
    for (uint32_t i = 0; i < self->count; i++)
        free((void *)self->items[i].payload.data);
    array_free(self);
}

void pending_write_head(const pending_message *item, uint8_t head[PENDING_HEAD_BYTES])
{
    head[0] = (uint8_t)item->kind;
    le_store_64(head + TICK_AT, item->tick);
    le_store_64(head + TRANSFER_AT, item->transfer);
}

bool pending_read(journal_bytes record, pending_message *item)
{
    const uint8_t *head = record.data;
    if (record.size < PENDING_HEAD_BYTES || head[0] >= PENDING_KINDS)
        return false;
    *item = (pending_message){ head[0], le_load_64(head + TICK_AT), le_load_64(head + TRANSFER_AT),
                               .payload = { head + PENDING_HEAD_BYTES,
                                            record.size - PENDING_HEAD_BYTES } };
    return true;
}
