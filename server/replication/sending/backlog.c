#include "server/replication/sending/backlog.h"

enum { LONG_QUEUE_TICKS = 32 }; /* a queue that is sent sooner is ranked anew on every tick */

void backlog_free(backlog *self)
{
    for (uint32_t i = 0; i < self->count; i++)
        array_free(&self->items[i].by_weight);
    array_free(self);
}

static uint16_t waiting_since(const view *client_view, uint32_t handle)
{
    return view_page_of(client_view, handle)->waiting_since[handle % VIEW_PAGE];
}

/* The entry may have been sent since, and even be queued again in a later cohort. */
static bool is_member(const cohort *self, const view *client_view, uint32_t handle)
{
    return handle < client_view->count &&
           (view_page_of(client_view, handle)->queued & view_bit(handle)) &&
           waiting_since(client_view, handle) == self->waiting_since;
}

/* False if the cohort is empty. */
static bool drop_former_members(cohort *self, const view *client_view)
{
    while (self->by_weight.count && !is_member(self, client_view, self->by_weight.items[0].handle))
        ranking_pop(&self->by_weight);
    return self->by_weight.count > 0;
}

static ranked_entry first_of(const backlog *self, uint32_t index, uint16_t tick)
{
    const cohort *group = &self->items[index];
    ranked_entry first = group->by_weight.items[0];
    return (ranked_entry){ ranking_priority(first.priority, group->waiting_since, tick),
                           first.handle, index };
}

void backlog_offer(backlog *self, const view *client_view, uint16_t tick, ranking *ranked)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        if (!drop_former_members(&self->items[i], client_view)) {
            array_free(&self->items[i].by_weight);
            continue;
        }
        self->items[kept] = self->items[i];
        ranked->items[ranked->count++] = first_of(self, kept++, tick);
    }
    self->count = kept;
}

void backlog_take(backlog *self, view *client_view, uint16_t tick, ranking *ranked)
{
    ranked_entry *first = ranked->items;
    /* It stays pending until it is written, which a full sent window may prevent. */
    view_set_pending(client_view, first->handle / VIEW_PAGE, view_bit(first->handle));
    /* Two cohorts of one tick may both have offered it. */
    do {
        if (first->cohort != RANKING_NO_COHORT &&
            drop_former_members(&self->items[first->cohort], client_view)) {
            *first = first_of(self, first->cohort, tick);
            ranking_sift_down(ranked, 0);
        } else {
            ranking_pop(ranked);
        }
    } while (ranked->count && first->cohort != RANKING_NO_COHORT &&
             !is_member(&self->items[first->cohort], client_view, first->handle));
}

/* The cohort from `first` on that has this tick, which is added if need be. NULL without memory. */
static cohort *find_or_add(backlog *self, uint32_t first, uint16_t since)
{
    for (uint32_t i = self->count; i-- > first;)
        if (self->items[i].waiting_since == since)
            return &self->items[i];
    return array_push(self, (cohort){ .waiting_since = since }) ? &self->items[self->count - 1]
                                                                : NULL;
}

bool backlog_keep(backlog *self, view *client_view, const ranking *left, uint32_t chosen_count)
{
    uint64_t waiting = left->count;
    for (uint32_t i = 0; i < self->count; i++)
        waiting += self->items[i].by_weight.count;
    if (waiting <= (uint64_t)LONG_QUEUE_TICKS * (chosen_count ? chosen_count : 1))
        return true;
    uint32_t first_added = self->count;
    for (uint32_t i = 0; i < left->count; i++) {
        uint32_t handle = left->items[i].handle;
        if (left->items[i].cohort != RANKING_NO_COHORT || view_entry(client_view, handle)->missed)
            continue;
        cohort *group = find_or_add(self, first_added, waiting_since(client_view, handle));
        ranked_entry added = { .priority = client_view->weights.items[handle], .handle = handle };
        if (!group || !array_push(&group->by_weight, added))
            return false;
        view_page_of(client_view, handle)->queued |= view_bit(handle);
    }
    for (uint32_t i = first_added; i < self->count; i++)
        ranking_build(&self->items[i].by_weight);
    return true;
}
