/* What one client holds or is owed, by the short handles that its packets use. */
#ifndef SERVER_REPLICATION_VIEW_H
#define SERVER_REPLICATION_VIEW_H

#include "protocol/base/array.h"
#include "protocol/base/bit_ops.h"
#include "protocol/base/map.h"

enum { VIEW_MISSES_THAT_COUNT = 2 };

typedef enum entry_state {
    ENTRY_FREE,
    ENTRY_SHOWN,
    ENTRY_LEAVING,   /* until its removal is acknowledged; it may come back under this handle */
    ENTRY_DESPAWNED, /* likewise, but for good */
} entry_state;

/* Small, because serving a client is mostly waiting for these to come from memory. */
typedef struct entry {
    uint32_t baseline;      /* the low bits of the tick of the version last acknowledged, or zero */
    uint16_t sent_in;       /* those of the sequence number of its last record */
    uint16_t epoch;         /* changes when all records in flight stop mattering */
    uint16_t waiting_since; /* those of the tick on which it became pending, if `dated` */
    uint8_t missed;         /* versions made while it was pending */
    unsigned state : 2;     /* entry_state */
    bool has_baseline : 1;
    bool ever_sent : 1;
    bool owned : 1;
    bool has_parent : 1;
    bool dated : 1;
    bool weighed : 1;
} entry;

/* A bit for each of 64 handles. */
typedef struct handle_bits {
    uint64_t taken;   /* it is not free */
    uint64_t plain;   /* it is shown, and not owned */
    uint64_t pending; /* it has something to be sent */
} handle_bits;

/* The zero view is empty. Handles are kept low, which makes them cheap to send and to scan. */
typedef struct view {
    ARRAY(entry) entries;
    ARRAY(uint32_t) slots; /* zero where there is no living entity */
    ARRAY(handle_bits) bits;
    ARRAY(float) weights; /* the priority for each tick waited, of those that are `weighed` */
    uint32_t first_untaken_word;
    hash_map handles; /* by slot */
} view;

void view_free(view *self);

/* Shows an entity, or tells the view that its ownership changed. MAP_ABSENT when memory runs out.
 */
uint32_t view_show(view *self, uint32_t slot, bool owned, uint32_t tick);

/* For a shown entry, with ENTRY_LEAVING; for one with a slot, with ENTRY_DESPAWNED. */
void view_remove(view *self, uint32_t handle, entry_state why, uint32_t tick);

/* Once the client is known not to hold it. */
void view_release(view *self, uint32_t handle);

static inline uint64_t view_bit(uint32_t handle)
{
    return (uint64_t)1 << handle % 64;
}

/* For one that is pending already. */
static inline void view_note_missed(entry *waiting)
{
    waiting->missed = (uint8_t)(waiting->missed + (waiting->missed < UINT8_MAX));
    /* Its weight counts only the first few, and after those need only follow its distance. */
    if (waiting->missed <= VIEW_MISSES_THAT_COUNT || waiting->missed % 16 == 0)
        waiting->weighed = false;
}

static inline void view_mark_pending(view *self, uint32_t handle, uint32_t tick)
{
    entry *marked = &self->entries.items[handle];
    uint64_t *pending = &self->bits.items[handle / 64].pending;
    if (*pending & view_bit(handle)) {
        view_note_missed(marked);
        return;
    }
    *pending |= view_bit(handle);
    marked->waiting_since = (uint16_t)tick;
    marked->dated = true;
}

static inline void view_mark_sent(view *self, uint32_t handle, uint32_t sequence)
{
    entry *sent = &self->entries.items[handle];
    self->bits.items[handle / 64].pending &= ~view_bit(handle);
    sent->sent_in = (uint16_t)sequence;
    sent->missed = 0;
    sent->ever_sent = true;
    sent->dated = sent->weighed = false;
}

/* Takes the lowest of a word's bits, and gives its handle. */
static inline uint32_t view_take_handle(uint64_t *bits, uint32_t word)
{
    uint32_t handle = word * 64 + bit_lowest(*bits);
    *bits &= *bits - 1;
    return handle;
}

#endif
