#include "server/replication/views/view.h"

#include "common/base/prefetch.h"

#include <string.h>

void view_free(view *self)
{
    array_free(&self->pages);
    array_free(&self->index);
    array_free(&self->weights);
}

void view_prefetch(const view *self)
{
    for (uint32_t first = 0; first < self->count && first < VIEW_PREFETCHED_PAGES * VIEW_PAGE;
         first += VIEW_PAGE) {
        size_t count = self->count - first < VIEW_PAGE ? self->count - first : VIEW_PAGE;
        const view_page *page = view_page_of(self, first);
        prefetch(page, offsetof(view_page, slots) + count * sizeof *page->slots);
        prefetch(page->entries, count * sizeof *page->entries);
    }
}

static uint32_t home_cell(const view *self, uint32_t slot)
{
    if (self->is_hashed)
        return (uint32_t)((uint64_t)(uint32_t)(slot * 0x9e3779b9U) * self->index.count >> 32);
    /* Slot zero belongs to no entity, so its cell is always empty. */
    return slot < self->index.count ? slot : 0;
}

void view_prefetch_index(const view *self, uint32_t slot)
{
    if (self->count)
        prefetch(&self->index.items[home_cell(self, slot)], 1);
}

/* Returns the cell of the index that has the slot's handle, or the empty cell where it would go. */
static uint32_t probe(const view *self, uint32_t slot)
{
    if (!self->is_hashed)
        return home_cell(self, slot);
    for (uint32_t at = home_cell(self, slot);; at++) {
        uint32_t cell = self->index.items[at &= self->index.count - 1];
        if (!cell || view_slot(self, cell - 1) == slot)
            return at;
    }
}

static void index_handle(view *self, uint32_t handle)
{
    self->index.items[probe(self, view_slot(self, handle))] = handle + 1;
}

/* Reinserts the cells that follow the removed one, so that no probe stops early at the gap. */
static void unindex_handle(view *self, uint32_t handle)
{
    if (!view_slot(self, handle))
        return;
    uint32_t at = probe(self, view_slot(self, handle));
    self->index.items[at] = 0;
    view_page_of(self, handle)->slots[handle % VIEW_PAGE] = 0;
    for (uint32_t cell;
         self->is_hashed && (cell = self->index.items[++at & (self->index.count - 1)]);) {
        self->index.items[at & (self->index.count - 1)] = 0;
        index_handle(self, cell - 1);
    }
}

/* A view that holds much of the world needs no hashing, which saves cache misses. */
static void rebuild_index(view *self)
{
    memset(self->index.items, 0, self->index.count * sizeof *self->index.items);
    self->is_hashed = false;
    for (uint32_t handle = 0; handle < self->count; handle++)
        self->is_hashed |= view_slot(self, handle) >= self->index.count;
    for (uint32_t handle = 0; handle < self->count; handle++)
        if (view_slot(self, handle))
            index_handle(self, handle);
}

/* The index is sized for the capacity of `pages`, so that both grow at the same time. */
static bool reserve_pages(view *self, uint32_t count)
{
    if (!array_reserve(&self->pages, count))
        return false;
    size_t cells = (size_t)1 << bit_length((uint64_t)self->pages.capacity * VIEW_PAGE * 3 / 2);
    if (cells == self->index.count)
        return true;
    if (!array_reserve(&self->index, cells))
        return false;
    self->index.count = (uint32_t)cells;
    rebuild_index(self);
    return true;
}

bool view_reserve_spare(view *self)
{
    return reserve_pages(self, self->pages.count + self->pages.count / 2 + 1);
}

uint32_t view_find(const view *self, uint32_t slot)
{
    uint32_t cell = self->count ? self->index.items[probe(self, slot)] : 0;
    return cell ? cell - 1 : VIEW_NO_HANDLE;
}

uint32_t view_find_visible(const view *self, uint32_t slot)
{
    uint32_t handle = view_find(self, slot);
    /* The page's mask nearly always answers, and is likelier to be cached than the entry. */
    bool visible =
        handle != VIEW_NO_HANDLE && ((view_page_of(self, handle)->unowned & view_bit(handle)) ||
                                     view_entry(self, handle)->state == ENTRY_VISIBLE);
    return visible ? handle : VIEW_NO_HANDLE;
}

static uint32_t allocate_handle(view *self, uint32_t slot)
{
    uint32_t page_index = self->first_free_page;
    while (page_index < self->pages.count && self->pages.items[page_index].used == UINT64_MAX)
        page_index++;
    self->first_free_page = page_index;
    if (page_index == self->pages.count &&
        !(reserve_pages(self, page_index + 1) && array_extend(&self->pages, page_index + 1)))
        return VIEW_NO_HANDLE;

    view_page *page = &self->pages.items[page_index];
    uint32_t handle = page_index * VIEW_PAGE + bit_lowest(~page->used);
    page->used |= view_bit(handle);
    page->slots[handle % VIEW_PAGE] = slot;
    if (self->count <= handle)
        self->count = handle + 1;
    if (self->is_hashed || slot < self->index.count)
        index_handle(self, handle);
    else
        rebuild_index(self);
    return handle;
}

void view_mark_pending(view *self, uint32_t handle)
{
    view_page *page = view_page_of(self, handle);
    if (page->pending & view_bit(handle))
        view_count_missed(view_entry(self, handle));
    view_set_pending(self, handle / VIEW_PAGE, view_bit(handle));
}

static void refresh_busy_page(view *self, uint32_t page)
{
    if (!view_unqueued(&self->pages.items[page]))
        self->pages.items[page - page % 64].busy_pages &= ~view_bit(page);
}

void view_refresh_busy_pages(view *self)
{
    for (uint32_t page = 0; (page = view_next_busy_page(self, page)) < self->pages.count; page++)
        refresh_busy_page(self, page);
}

void view_forget_baseline(view *self, uint32_t handle)
{
    entry *changed = view_entry(self, handle);
    changed->obsolete = changed->in_flight;
    changed->has_baseline = changed->has_trend = changed->provisional = changed->in_fragments =
        false;
    changed->baseline = 0;
    view_mark_pending(self, handle);
}

static void reset_entry(view *self, uint32_t handle, entry_state state)
{
    view_entry(self, handle)->state = state & 3;
    view_page_of(self, handle)->unowned &= ~view_bit(handle);
    view_page_of(self, handle)->anchors &= ~view_bit(handle);
    view_forget_baseline(self, handle);
}

uint32_t view_add(view *self, uint32_t slot, bool owned, bool is_anchor)
{
    uint32_t handle = view_find(self, slot);
    if (handle == VIEW_NO_HANDLE)
        handle = allocate_handle(self, slot);
    if (handle == VIEW_NO_HANDLE)
        return VIEW_NO_HANDLE;

    entry *added = view_entry(self, handle);
    if (added->state != ENTRY_VISIBLE || added->owned != owned)
        reset_entry(self, handle, ENTRY_VISIBLE);
    added->owned = owned;
    view_page *page = view_page_of(self, handle);
    page->unowned |= owned ? 0 : view_bit(handle);
    page->anchors = (page->anchors & ~view_bit(handle)) | (is_anchor ? view_bit(handle) : 0);
    return handle;
}

void view_remove(view *self, uint32_t handle, entry_state why)
{
    const entry *removed = view_entry(self, handle);
    assert(why == ENTRY_DESPAWNED ? view_slot(self, handle) != 0 : removed->state == ENTRY_VISIBLE);
    if (!removed->ever_sent) {
        view_release(self, handle);
        return;
    }
    if (why == ENTRY_DESPAWNED)
        unindex_handle(self, handle);
    /* An entity that has left the view stays "left": the client must not learn of its despawn. */
    if (removed->state == ENTRY_VISIBLE)
        reset_entry(self, handle, why);
}

void view_release(view *self, uint32_t handle)
{
    assert(view_entry(self, handle)->in_flight == 0);
    unindex_handle(self, handle);
    *view_entry(self, handle) = (entry){ 0 };
    view_page *page = view_page_of(self, handle);
    page->pending &= ~view_bit(handle);
    page->queued &= ~view_bit(handle);
    refresh_busy_page(self, handle / VIEW_PAGE);
    page->unowned &= ~view_bit(handle);
    page->anchors &= ~view_bit(handle);
    page->used &= ~view_bit(handle);
    if (self->first_free_page > handle / VIEW_PAGE)
        self->first_free_page = handle / VIEW_PAGE;

    while (self->count && view_entry(self, self->count - 1)->state == ENTRY_FREE)
        self->count--;
    self->pages.count = (self->count + VIEW_PAGE - 1) / VIEW_PAGE;
}
