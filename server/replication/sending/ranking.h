/* A binary heap of a view's entries, with the highest priority first. */
#ifndef SERVER_REPLICATION_SENDING_RANKING_H
#define SERVER_REPLICATION_SENDING_RANKING_H

#include "common/base/array.h"

#define RANKING_NO_COHORT UINT32_MAX

typedef struct ranked_entry {
    float priority;
    uint32_t handle;
    uint32_t cohort; /* the one in the backlog that it stands for */
} ranked_entry;

typedef ARRAY(ranked_entry) ranking;

/* Restores the order after the entry at `at` was replaced by one of lower priority. */
static inline void ranking_sift_down(ranking *self, uint32_t at)
{
    ranked_entry *heap = self->items, moved_down = heap[at];
    for (uint32_t child, count = self->count; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1].priority > heap[child].priority;
        if (heap[child].priority <= moved_down.priority)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved_down;
}

/* Makes a heap of entries that are in any order. */
static inline void ranking_build(ranking *self)
{
    for (uint32_t at = self->count / 2; at-- > 0;)
        ranking_sift_down(self, at);
}

static inline void ranking_pop(ranking *self)
{
    self->items[0] = self->items[--self->count];
    ranking_sift_down(self, 0);
}

/* Weight times ticks waited, so that any entry that waits long enough comes first. */
static inline float ranking_priority(float weight, uint16_t waiting_since, uint16_t tick)
{
    return weight * ((float)(uint16_t)(tick - waiting_since) + 1);
}

#endif
