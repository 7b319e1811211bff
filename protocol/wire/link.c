#include "protocol/wire/link.h"

#include "common/base/random.h"

#include <math.h>
#include <string.h>

enum {
    MIN_RESEND_US = 10000, /* a sender waits this long even on a link with no delay */
    MAX_RESENDS = 16,      /* so that a reliable message arrives even at 100% loss */
};

/* A message on its way. It owns its payload, and its time is that of its arrival. */
typedef struct in_flight {
    message item;
    uint64_t order; /* of sending, which breaks a tie */
} in_flight;

struct simulated_link {
    link_conditions conditions;
    uint64_t random;
    uint64_t sent;
    uint64_t burst_us, burst_delay_us; /* when the last message left, and how long it takes */
    uint64_t last_ordered_us;          /* when the newest message that keeps its order arrives */
    ARRAY(in_flight) heap;             /* the earliest arrival is first */
    void *delivered;                   /* the payload that the receiver may still be reading */
};

simulated_link *link_create(const link_conditions *conditions, uint64_t seed)
{
    simulated_link *self = malloc(sizeof *self);
    if (self)
        *self = (simulated_link){ .conditions = *conditions, .random = random_mix(seed) };
    return self;
}

void link_destroy(simulated_link *self)
{
    if (!self)
        return;
    for (uint32_t i = 0; i < self->heap.count; i++)
        free((void *)self->heap.items[i].item.data);
    array_free(&self->heap);
    free(self->delivered);
    free(self);
}

void link_set_conditions(simulated_link *self, const link_conditions *conditions)
{
    self->conditions = *conditions;
}

static bool arrives_before(const in_flight *a, const in_flight *b)
{
    return a->item.time_us != b->item.time_us ? a->item.time_us < b->item.time_us
                                              : a->order < b->order;
}

static bool enqueue(simulated_link *self, const message *item, uint64_t arrival_us)
{
    if (!array_reserve(&self->heap, (size_t)self->heap.count + 1))
        return false;
    void *payload = malloc(item->size ? item->size : 1);
    if (!payload)
        return false;
    if (item->size)
        memcpy(payload, item->data, item->size);

    in_flight added = { .item = *item, .order = self->sent++ };
    added.item.data = payload;
    added.item.time_us = arrival_us;

    in_flight *heap = self->heap.items;
    size_t hole = self->heap.count++;
    for (; hole > 0 && arrives_before(&added, &heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = added;
    return true;
}

static message dequeue(simulated_link *self)
{
    in_flight *heap = self->heap.items;
    message earliest = heap[0].item;
    size_t count = --self->heap.count;
    size_t hole = 0;
    for (size_t child = 1; child < count; hole = child, child = 2 * hole + 1) {
        if (child + 1 < count && arrives_before(&heap[child + 1], &heap[child]))
            child++;
        if (!arrives_before(&heap[child], &heap[count]))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = heap[count];
    return earliest;
}

static bool happens(simulated_link *self, double probability)
{
    return random_between(&self->random, 0, 1) < probability;
}

static uint64_t draw_delay_us(simulated_link *self)
{
    double jitter_us = self->conditions.jitter_us;
    double offset_us = random_between(&self->random, -jitter_us, jitter_us);
    return (uint64_t)fmax(0, round(self->conditions.delay_us + offset_us));
}

static bool send_unreliable(simulated_link *self, const message *item)
{
    if (happens(self, self->conditions.loss))
        return true;
    if (!self->conditions.bunched || !self->sent || self->burst_us != item->time_us)
        self->burst_delay_us = draw_delay_us(self);
    self->burst_us = item->time_us;
    if (!enqueue(self, item, item->time_us + self->burst_delay_us))
        return false;
    return !happens(self, self->conditions.duplication) ||
           enqueue(self, item, item->time_us + draw_delay_us(self));
}

static bool send_ordered(simulated_link *self, const message *item)
{
    uint64_t resend_us = 2 * (uint64_t)self->conditions.delay_us + MIN_RESEND_US;
    uint64_t arrival_us = item->time_us + draw_delay_us(self);
    for (int resends = 0; resends < MAX_RESENDS && happens(self, self->conditions.loss); resends++)
        arrival_us += resend_us;
    if (arrival_us > self->last_ordered_us)
        self->last_ordered_us = arrival_us;
    return enqueue(self, item, self->last_ordered_us);
}

bool link_send(simulated_link *self, const message *item)
{
    return item->kind == MESSAGE_UNRELIABLE ? send_unreliable(self, item)
                                            : send_ordered(self, item);
}

static int compare_arrivals(const void *a, const void *b)
{
    return arrives_before(b, a) - arrives_before(a, b);
}

void link_drop_unreliable(simulated_link *self)
{
    in_flight *heap = self->heap.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->heap.count; i++)
        if (heap[i].item.kind == MESSAGE_UNRELIABLE)
            free((void *)heap[i].item.data);
        else
            heap[kept++] = heap[i];
    self->heap.count = kept;
    if (kept) /* a sorted array is a heap */
        qsort(heap, kept, sizeof *heap, compare_arrivals);
}

bool link_receive(simulated_link *self, uint64_t now_us, message *item)
{
    if (self->heap.count == 0 || link_next_due_us(self) > now_us)
        return false;
    free(self->delivered);
    *item = dequeue(self);
    self->delivered = (void *)item->data;
    return true;
}

uint64_t link_next_due_us(const simulated_link *self)
{
    return self->heap.count ? self->heap.items[0].item.time_us : UINT64_MAX;
}

void link_list_working_set(const simulated_link *self, working_set *lines)
{
    if (!self)
        return;
    working_set_add(lines, self, sizeof *self);
    working_set_add(lines, self->heap.items, (self->heap.count + 1) * sizeof(in_flight));
}
