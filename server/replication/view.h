/* What one client holds or is owed, by the short handles that its packets use. */
#ifndef SERVER_REPLICATION_VIEW_H
#define SERVER_REPLICATION_VIEW_H

#include "common/base/array.h"
#include "common/base/bit_ops.h"

#define VIEW_NO_HANDLE UINT32_MAX

enum { VIEW_PAGE = 64, VIEW_MISSES_THAT_COUNT = 2 };

typedef enum entry_state {
    ENTRY_FREE,
    ENTRY_SHOWN,
    ENTRY_LEAVING,   /* until its removal is acknowledged; it may come back under this handle */
    ENTRY_DESPAWNED, /* likewise, but for good */
} entry_state;

/* Small, because serving a client is mostly waiting for these to come from memory. */
typedef struct entry {
    uint32_t baseline;  /* the low bits of the tick of the version last acknowledged, or zero */
    uint8_t in_flight;  /* how many of its records are unsettled */
    uint8_t obsolete;   /* how many of those, the oldest, no longer matter */
    uint8_t missed;     /* versions made while it was pending */
    unsigned state : 2; /* entry_state */
    bool has_baseline : 1;
    bool ever_sent : 1;
    bool owned : 1;
    bool has_parent : 1;
    bool dated : 1;   /* its `waiting_since` is set */
    bool weighed : 1; /* and its weight */
} entry;

/* VIEW_PAGE handles in a row. The first three have a bit for each. */
typedef struct view_page {
    uint64_t taken;            /* it is not free */
    uint64_t plain;            /* it is shown, and not owned */
    uint64_t pending;          /* it has something to be sent */
    uint32_t slots[VIEW_PAGE]; /* zero where there is no living entity */
    entry entries[VIEW_PAGE];
    uint16_t waiting_since[VIEW_PAGE]; /* the low bits of the tick on which it became pending */
} view_page;

/* The zero view is empty. Handles are kept low, which makes them cheap to send and to scan. */
typedef struct view {
    ARRAY(view_page) pages;
    uint32_t count; /* every handle that is taken is below it */
    uint32_t first_untaken_page;
    ARRAY(uint32_t) index; /* a hash table by slot, of a power of two: handles, plus one */
    ARRAY(float) weights;  /* by handle: the priority for each tick waited */
} view;

void view_free(view *self);

/* Fetches its first pages ahead of use. The rest are read in order, which needs no help. */
void view_fetch(const view *self);

/* Makes room for half as many again, so that the usual ebb and flow allocates nothing. False when
 * memory runs out. */
bool view_leave_room(view *self);

/* The handle of the slot's entity, or VIEW_NO_HANDLE. */
uint32_t view_find(const view *self, uint32_t slot);

/* The same, but only if it is shown. */
uint32_t view_find_shown(const view *self, uint32_t slot);

/* Shows an entity, or tells the view that its ownership changed. VIEW_NO_HANDLE when memory runs
 * out. */
uint32_t view_show(view *self, uint32_t slot, bool owned);

/* For a shown entry, with ENTRY_LEAVING; for one with a slot, with ENTRY_DESPAWNED. */
void view_remove(view *self, uint32_t handle, entry_state why);

/* Once the client is known not to hold it. */
void view_release(view *self, uint32_t handle);

void view_mark_pending(view *self, uint32_t handle);

static inline view_page *view_page_of(const view *self, uint32_t handle)
{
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

/* Takes the lowest of a page's bits, and gives its place in the page. */
static inline uint32_t view_take_bit(uint64_t *bits)
{
    uint32_t place = bit_lowest(*bits);
    *bits &= *bits - 1;
    return place;
}

/* For one that is pending already. */
static inline void view_note_missed(entry *waiting)
{
    waiting->missed = (uint8_t)(waiting->missed + (waiting->missed < UINT8_MAX));
    /* Its weight counts only the first few, and after those need only follow its distance. */
    if (waiting->missed <= VIEW_MISSES_THAT_COUNT || waiting->missed % 16 == 0)
        waiting->weighed = false;
}

static inline void view_date(view *self, uint32_t handle, uint32_t tick)
{
    view_page_of(self, handle)->waiting_since[handle % VIEW_PAGE] = (uint16_t)tick;
    view_entry(self, handle)->dated = true;
}

static inline void view_mark_sent(view *self, uint32_t handle)
{
    entry *sent = view_entry(self, handle);
    view_page_of(self, handle)->pending &= ~view_bit(handle);
    sent->in_flight++;
    sent->missed = 0;
    sent->ever_sent = true;
    sent->dated = sent->weighed = false;
}

#endif
