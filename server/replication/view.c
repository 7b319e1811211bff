#include "server/replication/view.h"

void view_free(view *self)
{
    array_free(&self->entries);
    array_free(&self->slots);
    array_free(&self->bits);
    array_free(&self->weights);
    map_free(&self->handles);
}

static uint32_t take_handle(view *self, uint32_t slot)
{
    uint32_t word = self->first_untaken_word;
    while (word < self->bits.count && self->bits.items[word].taken == UINT64_MAX)
        word++;
    self->first_untaken_word = word;
    if (!array_extend(&self->bits, word + 1))
        return MAP_ABSENT;

    uint32_t handle = word * 64 + bit_lowest(~self->bits.items[word].taken);
    if (!array_extend(&self->entries, handle + 1) || !array_extend(&self->slots, handle + 1) ||
        !map_put(&self->handles, slot, handle))
        return MAP_ABSENT;
    self->bits.items[word].taken |= view_bit(handle);
    self->slots.items[handle] = slot;
    return handle;
}

/* Whatever the client may hold under this handle is no baseline for what comes next. */
static void start_over(view *self, uint32_t handle, entry_state state, uint32_t tick)
{
    entry *changed = &self->entries.items[handle];
    changed->state = state & 3;
    changed->epoch++;
    changed->has_baseline = false;
    changed->baseline = 0;
    self->bits.items[handle / 64].plain &= ~view_bit(handle);
    view_mark_pending(self, handle, tick);
}

uint32_t view_show(view *self, uint32_t slot, bool owned, uint32_t tick)
{
    uint32_t handle = map_get(&self->handles, slot);
    if (handle == MAP_ABSENT)
        handle = take_handle(self, slot);
    if (handle == MAP_ABSENT)
        return MAP_ABSENT;

    entry *shown = &self->entries.items[handle];
    if (shown->state != ENTRY_SHOWN || shown->owned != owned)
        start_over(self, handle, ENTRY_SHOWN, tick);
    shown->owned = owned;
    self->bits.items[handle / 64].plain |= owned ? 0 : view_bit(handle);
    return handle;
}

static void forget_slot(view *self, uint32_t handle)
{
    map_remove(&self->handles, self->slots.items[handle]);
    self->slots.items[handle] = 0;
}

void view_remove(view *self, uint32_t handle, entry_state why, uint32_t tick)
{
    const entry *removed = &self->entries.items[handle];
    if (!removed->ever_sent) {
        view_release(self, handle);
        return;
    }
    if (why == ENTRY_DESPAWNED)
        forget_slot(self, handle);
    /* One that had left keeps that as its reason: its end is none of this client's business. */
    if (removed->state == ENTRY_SHOWN)
        start_over(self, handle, why, tick);
}

void view_release(view *self, uint32_t handle)
{
    forget_slot(self, handle);
    self->entries.items[handle] = (entry){ 0 };
    self->bits.items[handle / 64].pending &= ~view_bit(handle);
    self->bits.items[handle / 64].plain &= ~view_bit(handle);
    self->bits.items[handle / 64].taken &= ~view_bit(handle);
    if (self->first_untaken_word > handle / 64)
        self->first_untaken_word = handle / 64;

    while (self->entries.count && self->entries.items[self->entries.count - 1].state == ENTRY_FREE)
        self->slots.count = --self->entries.count;
    self->bits.count = (self->entries.count + 63) / 64;
}
