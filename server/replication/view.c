#include "server/replication/view.h"

#include "common/base/prefetch.h"

void view_free(view *self)
{
    array_free(&self->pages);
    array_free(&self->index);
    array_free(&self->weights);
}

void view_fetch(const view *self)
{
    enum { MOST = 8 * VIEW_PAGE };
    for (uint32_t first = 0; first < self->count && first < MOST; first += VIEW_PAGE) {
        size_t count = self->count - first < VIEW_PAGE ? self->count - first : VIEW_PAGE;
        const view_page *page = view_page_of(self, first);
        prefetch(page, offsetof(view_page, slots) + count * sizeof *page->slots);
        prefetch(page->entries, count * sizeof *page->entries);
    }
}

/* The cell of the index that has the slot's handle, or the empty one where it would go. */
static uint32_t probe(const view *self, uint32_t slot)
{
    uint32_t hash = slot * 0x9e3779b9U;
    for (uint32_t at = (uint32_t)((uint64_t)hash * self->index.count >> 32);; at++) {
        uint32_t after = self->index.items[at &= self->index.count - 1];
        if (!after || view_slot(self, after - 1) == slot)
            return at;
    }
}

static void index_handle(view *self, uint32_t handle)
{
    self->index.items[probe(self, view_slot(self, handle))] = handle + 1;
}

/* The rest of its run is entered again, so that no search stops short at the gap. */
static void forget_slot(view *self, uint32_t handle)
{
    if (!view_slot(self, handle))
        return;
    uint32_t at = probe(self, view_slot(self, handle));
    self->index.items[at] = 0;
    view_page_of(self, handle)->slots[handle % VIEW_PAGE] = 0;
    for (uint32_t after; (after = self->index.items[++at & (self->index.count - 1)]);) {
        self->index.items[at & (self->index.count - 1)] = 0;
        index_handle(self, after - 1);
    }
}

/* The index is sized for all the pages that there is room for, so that both grow at once. */
static bool reserve_pages(view *self, uint32_t count)
{
    if (!array_reserve(&self->pages, count))
        return false;
    size_t cells = (size_t)1 << bit_length((uint64_t)self->pages.capacity * VIEW_PAGE * 3 / 2);
    if (cells == self->index.count)
        return true;
    if (!array_reserve(&self->index, cells))
        return false;
    self->index.count = 0;
    array_zero_tail(self->index.items, &self->index.count, cells, sizeof *self->index.items);
    for (uint32_t handle = 0; handle < self->count; handle++)
        if (view_slot(self, handle))
            index_handle(self, handle);
    return true;
}

bool view_leave_room(view *self)
{
    return reserve_pages(self, self->pages.count + self->pages.count / 2 + 1);
}

uint32_t view_find(const view *self, uint32_t slot)
{
    uint32_t after = self->count ? self->index.items[probe(self, slot)] : 0;
    return after ? after - 1 : VIEW_NO_HANDLE;
}

uint32_t view_find_shown(const view *self, uint32_t slot)
{
    uint32_t handle = view_find(self, slot);
    bool shown = handle != VIEW_NO_HANDLE && view_entry(self, handle)->state == ENTRY_SHOWN;
    return shown ? handle : VIEW_NO_HANDLE;
}

static uint32_t take_handle(view *self, uint32_t slot)
{
    uint32_t number = self->first_untaken_page;
    while (number < self->pages.count && self->pages.items[number].taken == UINT64_MAX)
        number++;
    self->first_untaken_page = number;
    if (number == self->pages.count &&
        !(reserve_pages(self, number + 1) && array_extend(&self->pages, number + 1)))
        return VIEW_NO_HANDLE;

    view_page *page = &self->pages.items[number];
    uint32_t handle = number * VIEW_PAGE + bit_lowest(~page->taken);
    page->taken |= view_bit(handle);
    page->slots[handle % VIEW_PAGE] = slot;
    index_handle(self, handle);
    if (self->count <= handle)
        self->count = handle + 1;
    return handle;
}

void view_mark_pending(view *self, uint32_t handle)
{
    view_page *page = view_page_of(self, handle);
    if (page->pending & view_bit(handle))
        view_note_missed(view_entry(self, handle));
    page->pending |= view_bit(handle);
}

/* Whatever the client may hold under this handle is no baseline for what comes next. */
static void start_over(view *self, uint32_t handle, entry_state state)
{
    entry *changed = view_entry(self, handle);
    changed->state = state & 3;
    changed->obsolete = changed->in_flight;
    changed->has_baseline = false;
    changed->baseline = 0;
    view_page_of(self, handle)->plain &= ~view_bit(handle);
    view_mark_pending(self, handle);
}

uint32_t view_show(view *self, uint32_t slot, bool owned)
{
    uint32_t handle = view_find(self, slot);
    if (handle == VIEW_NO_HANDLE)
        handle = take_handle(self, slot);
    if (handle == VIEW_NO_HANDLE)
        return VIEW_NO_HANDLE;

    entry *shown = view_entry(self, handle);
    if (shown->state != ENTRY_SHOWN || shown->owned != owned)
        start_over(self, handle, ENTRY_SHOWN);
    shown->owned = owned;
    view_page_of(self, handle)->plain |= owned ? 0 : view_bit(handle);
    return handle;
}

void view_remove(view *self, uint32_t handle, entry_state why)
{
    const entry *removed = view_entry(self, handle);
    if (!removed->ever_sent) {
        view_release(self, handle);
        return;
    }
    if (why == ENTRY_DESPAWNED)
        forget_slot(self, handle);
    /* One that had left keeps that as its reason: its end is none of this client's business. */
    if (removed->state == ENTRY_SHOWN)
        start_over(self, handle, why);
}

void view_release(view *self, uint32_t handle)
{
    forget_slot(self, handle);
    *view_entry(self, handle) = (entry){ 0 };
    view_page *page = view_page_of(self, handle);
    page->pending &= ~view_bit(handle);
    page->plain &= ~view_bit(handle);
    page->taken &= ~view_bit(handle);
    if (self->first_untaken_page > handle / VIEW_PAGE)
        self->first_untaken_page = handle / VIEW_PAGE;

    while (self->count && view_entry(self, self->count - 1)->state == ENTRY_FREE)
        self->count--;
    self->pages.count = (self->count + VIEW_PAGE - 1) / VIEW_PAGE;
}
