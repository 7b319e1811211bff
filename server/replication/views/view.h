/* One client's view: an entry for each entity that the client has or must be sent. Packets name an
 * entry by its handle, a small number. */
#ifndef SERVER_REPLICATION_VIEWS_VIEW_H
#define SERVER_REPLICATION_VIEWS_VIEW_H

#include "common/base/array.h"
#include "common/base/bit_ops.h"

#include <assert.h>

#define VIEW_NO_HANDLE UINT32_MAX

enum { VIEW_PAGE = 64, VIEW_PREFETCHED_PAGES = 8, VIEW_MAX_WEIGHTED_MISSES = 2 };

typedef enum entry_state {
    ENTRY_FREE,
    ENTRY_VISIBLE,
    ENTRY_LEAVING,   /* until its removal is acknowledged; it may come back under this handle */
    ENTRY_DESPAWNED, /* until its removal is acknowledged; it never comes back */
} entry_state;

/* Kept small, because most of the time to serve a client is cache misses on entries. */
typedef struct entry {
    uint32_t baseline;       /* the low 32 bits of the last acknowledged version's tick, or zero */
    uint8_t in_flight;       /* how many of its records are in the sent window */
    uint8_t obsolete;        /* how many of those, the oldest, are from before its last reset */
    unsigned missed : 6;     /* versions made while it was pending */
    bool has_weight : 1;     /* its weight is up to date */
    bool has_wait_start : 1; /* its `waiting_since` is set */
    unsigned state : 2;      /* entry_state */
    bool ever_sent : 1;
    bool in_fragments : 1; /* its last record was a large record */
    bool owned : 1;
    bool has_baseline : 1;
    bool has_trend : 1;   /* the client also has the version of the tick before the baseline */
    bool provisional : 1; /* its first record is in flight, and was made its baseline at once */
} entry;

/* VIEW_PAGE consecutive handles. The masks have one bit for each. */
typedef struct view_page {
    uint64_t used;    /* the entry is not free */
    uint64_t unowned; /* it is visible, and the player does not own it */
    uint64_t pending; /* it has a record to send */
    uint64_t queued;  /* it is pending, and unchanged since the backlog took it */
    uint64_t anchors; /* it is visible, and is its own anchor */

    /* Only in every 64th page: a bit for each page from here on that may have unqueued entries. */
    uint64_t busy_pages;

    uint32_t slots[VIEW_PAGE]; /* zero where there is no living entity */
    entry entries[VIEW_PAGE];
    uint16_t waiting_since[VIEW_PAGE]; /* the low bits of the tick on which it became pending */
} view_page;

/* The zero view is empty. The lowest free handle is used first, which makes handles cheap to send
 * and to scan. `index` is not a hash_map because those cells are four times as large. */
typedef struct view {
    ARRAY(view_page) pages;
    uint32_t count; /* every handle in use is below this */
    uint32_t first_free_page;
    ARRAY(uint32_t) index; /* by slot, a power of two long: handles, plus one */
    bool is_hashed;        /* some slot was too high for `index` to be a plain array */
    ARRAY(float) weights;  /* by handle: the priority for each tick waited */
} view;

void view_free(view *self);

/* Prefetches the first pages. The processor prefetches the rest, which are read in order. */
void view_prefetch(const view *self);

/* Prefetches what looking up or removing the slot reads first. */
void view_prefetch_index(const view *self, uint32_t slot);

/* Reserves half as many handles again, so that the usual changes in size allocate nothing. False
 * when memory runs out. */
bool view_reserve_spare(view *self);

/* The handle of the slot's entity, or VIEW_NO_HANDLE. */
uint32_t view_find(const view *self, uint32_t slot);

/* The same, but only if the entity is visible. */
uint32_t view_find_visible(const view *self, uint32_t slot);

/* Makes an entity visible, or updates its ownership. VIEW_NO_HANDLE when memory runs out. */
uint32_t view_add(view *self, uint32_t slot, bool owned, bool is_anchor);

/* ENTRY_LEAVING needs a visible entry. ENTRY_DESPAWNED needs an entry that has a slot. */
void view_remove(view *self, uint32_t handle, entry_state why);

/* Frees a handle that the client is known not to have. */
void view_release(view *self, uint32_t handle);

void view_mark_pending(view *self, uint32_t handle);

/* Stops counting as busy the pages that have no unqueued entries left. */
void view_refresh_busy_pages(view *self);

/* Sends the entry afresh: nothing that was sent under its handle may serve as a baseline. */
void view_forget_baseline(view *self, uint32_t handle);

static inline view_page *view_page_of(const view *self, uint32_t handle)
{
    assert(handle / VIEW_PAGE < self->pages.count);
    return &self->pages.items[handle / VIEW_PAGE];
}

static inline entry *view_entry(const view *self, uint32_t handle)
{
    return &view_page_of(self, handle)->entries[handle % VIEW_PAGE];
}

static inline uint32_t view_slot(const view *self, uint32_t handle)
{
    return view_page_of(self, handle)->slots[handle % VIEW_PAGE];
}

static inline uint64_t view_bit(uint32_t handle)
{
    return (uint64_t)1 << handle % VIEW_PAGE;
}

/* The pending entries that are not in the backlog. */
static inline uint64_t view_unqueued(const view_page *page)
{
    return page->pending & ~page->queued;
}

/* Marks some of a page's entries as pending, and takes them out of the backlog. */
static inline void view_set_pending(view *self, uint32_t page, uint64_t entries)
{
    self->pages.items[page].pending |= entries;
    self->pages.items[page].queued &= ~entries;
    self->pages.items[page - page % 64].busy_pages |= entries ? view_bit(page) : 0;
}

/* For an entry that is to have no record on this tick. */
static inline void view_clear_pending(view *self, uint32_t handle)
{
    view_page_of(self, handle)->pending &= ~view_bit(handle);
    view_page_of(self, handle)->queued &= ~view_bit(handle);
}

/* The first page from `page` on that may have unqueued entries, or else the count of pages. */
static inline uint32_t view_next_busy_page(const view *self, uint32_t page)
{
    for (; page < self->pages.count; page += 64 - page % 64) {
        uint64_t busy = self->pages.items[page - page % 64].busy_pages >> page % 64;
        if (busy)
            return page + bit_lowest(busy);
    }
    return self->pages.count;
}

/* Clears the lowest bit of a page's mask, and returns its index in the page. */
static inline uint32_t view_pop_bit(uint64_t *bits)
{
    uint32_t index = bit_lowest(*bits);
    *bits &= *bits - 1;
    return index;
}

/* Counts a new version of an entry that is already pending. */
static inline void view_count_missed(entry *waiting)
{
    waiting->missed = (waiting->missed < 63 ? waiting->missed + 1U : 48) & 63;
    /* Only the first misses raise the weight. Later it is refreshed only to follow the distance. */
    if (waiting->missed <= VIEW_MAX_WEIGHTED_MISSES || waiting->missed % 16 == 0)
        waiting->has_weight = false;
}

/* For the adaptive coding, before view_mark_sent. Until an entity's first record is acknowledged,
 * deltas may rest on it, as long as no other full state comes between. */
static inline void view_note_full_state(entry *sent, uint32_t version_tick)
{
    if (!sent->ever_sent) {
        sent->provisional = sent->has_baseline = true;
        sent->baseline = version_tick;
    } else if (sent->provisional) {
        sent->has_baseline = false;
        sent->baseline = 0;
    }
}

static inline void view_mark_sent(view *self, uint32_t handle)
{
    entry *sent = view_entry(self, handle);
    assert(view_page_of(self, handle)->pending & view_bit(handle));
    view_page_of(self, handle)->pending &= ~view_bit(handle);
    sent->in_flight++;
    sent->missed = 0;
    sent->ever_sent = true;
    sent->has_wait_start = sent->has_weight = sent->in_fragments = false;
}

#endif
