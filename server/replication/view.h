/* What one client holds or is owed, by the short handles that its packets use. */
#ifndef SERVER_REPLICATION_VIEW_H
#define SERVER_REPLICATION_VIEW_H

#include "protocol/base/array.h"
#include "protocol/base/bit_ops.h"
#include "protocol/base/map.h"

typedef enum entry_state {
    ENTRY_FREE,
    ENTRY_SHOWN,
    ENTRY_LEAVING,   /* until its removal is acknowledged; it may come back under this handle */
    ENTRY_DESPAWNED, /* likewise, but for good */
} entry_state;

typedef struct entry {
    uint32_t baseline;      /* the low bits of the tick of the version last acknowledged */
    uint32_t sent_in;       /* the sequence number of its last record */
    uint32_t waiting_since; /* the low bits of the tick on which it became pending */
    float weight;           /* its priority for each tick waited; zero until that is needed */
    uint16_t epoch;         /* changes when all records in flight stop mattering */
    uint8_t state;          /* entry_state */
    uint8_t missed;         /* versions made while it was pending */
    bool has_baseline;
    bool ever_sent;
    bool owned;
    bool has_parent;
} entry;

/* The zero view is empty. Handles are kept low, which makes them cheap to send and to scan. */
typedef struct view {
    ARRAY(entry) entries;
    ARRAY(uint32_t) slots;   /* zero where there is no living entity */
    ARRAY(uint64_t) pending; /* a bit for each handle that has something to be sent */
    ARRAY(uint64_t) taken;   /* a bit for each that is not free */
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

static inline void view_mark_pending(view *self, uint32_t handle, uint32_t tick)
{
    entry *marked = &self->entries.items[handle];
    marked->weight = 0;
    if (self->pending.items[handle / 64] & view_bit(handle)) {
        if (marked->missed < UINT8_MAX)
            marked->missed++;
        return;
    }
    self->pending.items[handle / 64] |= view_bit(handle);
    marked->waiting_since = tick;
    marked->missed = 0;
}

static inline void view_mark_sent(view *self, uint32_t handle, uint32_t sequence)
{
    self->pending.items[handle / 64] &= ~view_bit(handle);
    self->entries.items[handle].sent_in = sequence;
    self->entries.items[handle].ever_sent = true;
}

/* The first pending handle from `handle` on, or MAP_ABSENT. */
static inline uint32_t view_next_pending(const view *self, uint32_t handle)
{
    uint64_t wanted = ~(view_bit(handle) - 1);
    for (uint32_t word = handle / 64; word < self->pending.count; word++, wanted = UINT64_MAX)
        if (self->pending.items[word] & wanted)
            return word * 64 + bit_lowest(self->pending.items[word] & wanted);
    return MAP_ABSENT;
}

#endif
