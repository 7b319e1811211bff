#include "server/replication/selection.h"

#include "protocol/codec/packet.h"
#include "server/replication/placement.h"

#include <math.h>

#define OWNED_WEIGHT 1000.0F
#define PREDICTED_WEIGHT 1e5F /* its owner takes silence to mean that it has not changed */
#define REMOVAL_WEIGHT 8.0F   /* it costs a byte or two, and ends a ghost */
#define NEAREST_BONUS 5.0     /* over the farthest */
#define MISSED_BONUS 0.5F     /* for each version that the mirror is behind */
#define MAX_IMPORTANCE 16.0F

enum {
    MAX_SKIP_ORDER = 15,
    PAGES_AT_ONCE = 4,                           /* encoded before a look at the budget */
    MAX_PACKET_OVERHEAD = PACKET_MAX_HEADER + 6, /* with its first handle, which is sent whole */
};

unsigned selection_skip_order(const view *shown, uint32_t count)
{
    unsigned order = count ? bit_length(shown->count / count / 2) : 0;
    return order < MAX_SKIP_ORDER ? order : MAX_SKIP_ORDER;
}

/* The bits for records and their handles. Any two packets in a row carry more than one full one. */
static double room_in_bits(const selection_request *request)
{
    double payload = request->max_packet_size - MAX_PACKET_OVERHEAD;
    return 8 * (request->bytes - MAX_PACKET_OVERHEAD) / (1 + 2 * MAX_PACKET_OVERHEAD / payload);
}

/* At most, however the handles lie: skips average under twice the expected, and a code grows by
 * two bits for each doubling. */
static double bits_with_handles(const view *shown, uint64_t record_bits, uint32_t count)
{
    return (double)(record_bits + (uint64_t)count * (bit_length(shown->count / count / 2) + 4));
}

static bool is_predicted(const roster *entities, uint32_t number)
{
    const replica *of = entities->slots.items[number].replicas[AUDIENCE_OWNER];
    return of && version_is_predicted(&entities->types->components, replica_newest(of));
}

static float weight_of(const selection_request *request, uint32_t handle)
{
    const roster *entities = request->entities;
    const entry *waiting = view_entry(request->shown, handle);
    if (waiting->state != ENTRY_SHOWN)
        return REMOVAL_WEIGHT;
    uint32_t number = view_slot(request->shown, handle);
    if (waiting->owned)
        return is_predicted(entities, number) ? PREDICTED_WEIGHT : OWNED_WEIGHT;
    tw_entity entity = roster_entity_in(entities, number);
    float importance = schema_visibility(entities->types, entity)->importance;
    importance = importance > 0 ? fminf(fmaxf(importance, 1 / MAX_IMPORTANCE), MAX_IMPORTANCE) : 1;

    double nearness = 1;
    uint32_t anchor = placement_anchor(entities, entity);
    if (anchor) {
        double halfway = 8 * INTEREST_CREEP_TICKS * entities->creep;
        double distance = sqrt(
            roster_distance_squared(entities->slots.items[anchor].position, request->eye->centre));
        nearness = distance >= 0 ? halfway / (halfway + distance) : 0;
    }
    float behind = 1 + MISSED_BONUS * (float)(waiting->missed < VIEW_MISSES_THAT_COUNT
                                                  ? waiting->missed
                                                  : VIEW_MISSES_THAT_COUNT);
    return importance * behind * (float)(1 + NEAREST_BONUS * nearness);
}

static void sift_down(contender *heap, uint32_t count, uint32_t at)
{
    contender sinking = heap[at];
    for (uint32_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1].priority > heap[child].priority;
        if (heap[child].priority <= sinking.priority)
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

/* Priority is weight times ticks waited, so whatever waits long enough comes first. */
static bool rank_pending(selection *self, const selection_request *request)
{
    view *shown = request->shown;
    if (!array_reserve(&self->heap, shown->count) || !array_extend(&shown->weights, shown->count))
        return false;
    uint16_t tick = (uint16_t)request->entities->versions.tick;
    uint32_t count = 0;
    for (uint32_t number = 0; number < shown->pages.count; number++) {
        view_page *page = &shown->pages.items[number];
        for (uint64_t pending = page->pending; pending;) {
            uint32_t place = view_take_bit(&pending), handle = number * VIEW_PAGE + place;
            entry *waiting = &page->entries[place];
            if (!waiting->dated)
                page->waiting_since[place] = tick;
            if (!waiting->weighed)
                shown->weights.items[handle] = weight_of(request, handle);
            waiting->dated = waiting->weighed = true;
            float ticks = (float)(uint16_t)(tick - page->waiting_since[place]) + 1;
            self->heap.items[count++] = (contender){ shown->weights.items[handle] * ticks, handle };
        }
    }
    for (uint32_t at = count / 2; at-- > 0;)
        sift_down(self->heap.items, count, at);
    self->heap.count = count;
    return true;
}

/* Encodes the records that were chosen from `first` on, and counts their bits. */
static bool measure_chosen(selection *self, const selection_request *request, uint32_t first)
{
    if (request->records->requests.count && !encoder_fulfil(request->records, request->entities))
        return false;
    for (uint32_t i = first; i < self->chosen.count; i++)
        self->record_bits +=
            request->records->encodings.items[self->chosen.items[i].encoding].bit_count;
    return true;
}

/* This and the next add to those chosen, for which there is room. False when memory runs out. */
static bool choose_one(selection *self, const selection_request *request, uint32_t handle)
{
    const view *shown = request->shown;
    if (!encoder_reserve(request->records, 1))
        return false;
    self->chosen.items[self->chosen.count++] =
        (choice){ handle, encoder_request(request->records, view_entry(shown, handle),
                                          view_slot(shown, handle)) };
    return measure_chosen(self, request, self->chosen.count - 1);
}

/* All that is pending in some pages. */
static bool choose_pages(selection *self, const selection_request *request, uint32_t number,
                         uint32_t end)
{
    uint32_t first = self->chosen.count, count = first;
    for (; number < end; number++) {
        const view_page *page = &request->shown->pages.items[number];
        if (page->pending && !encoder_reserve(request->records, VIEW_PAGE))
            return false;
        for (uint64_t pending = page->pending; pending;) {
            uint32_t place = view_take_bit(&pending);
            self->chosen.items[count++] =
                (choice){ number * VIEW_PAGE + place,
                          encoder_request(request->records, &page->entries[place],
                                          page->slots[place]) };
        }
    }
    self->chosen.count = count;
    return measure_chosen(self, request, first);
}

static bool chosen_fit(const selection *self, const view *shown, double room)
{
    return !self->chosen.count ||
           (double)(self->record_bits + 32 * (uint64_t)self->chosen.count) <= room ||
           bits_with_handles(shown, self->record_bits, self->chosen.count) <= room;
}

static int compare_handles(const void *a, const void *b)
{
    return ((const choice *)a)->handle < ((const choice *)b)->handle ? -1 : 1;
}

/* It stops at the first that does not fit: letting smaller ones by would starve a large one. */
static bool choose_by_priority(selection *self, const selection_request *request, double room)
{
    if (!rank_pending(self, request))
        return false;
    uint32_t pending = self->heap.count;
    self->record_bits = self->chosen.count = 0;
    bool fitting = true;
    while (fitting && self->heap.count) {
        if (!choose_one(self, request, self->heap.items[0].handle))
            return false;
        fitting = chosen_fit(self, request->shown, room);
        self->heap.items[0] = self->heap.items[--self->heap.count];
        sift_down(self->heap.items, self->heap.count, 0);
    }
    if (!fitting && !(request->at_least_one && self->chosen.count == 1))
        self->chosen.count--;
    self->held_back = self->chosen.count < pending;
    qsort(self->chosen.items, self->chosen.count, sizeof(choice), compare_handles);
    return true;
}

bool selection_make(selection *self, const selection_request *request)
{
    const view *shown = request->shown;
    double room = room_in_bits(request);
    self->record_bits = self->chosen.count = 0;
    self->held_back = false;
    if (!array_reserve(&self->chosen, shown->count))
        return false;
    for (uint32_t page = 0; page < shown->pages.count; page += PAGES_AT_ONCE) {
        uint32_t end = page + PAGES_AT_ONCE;
        if (!choose_pages(self, request, page, end < shown->pages.count ? end : shown->pages.count))
            return false;
        if (!chosen_fit(self, shown, room))
            return choose_by_priority(self, request, room);
    }
    return true;
}

void selection_free(selection *self)
{
    array_free(&self->chosen);
    array_free(&self->heap);
}
