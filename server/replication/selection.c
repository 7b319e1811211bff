#include "server/replication/selection.h"

#include "protocol/codec/packet.h"
#include "server/replication/placement.h"

#include <math.h>

#define OWNED_WEIGHT 1000.0F
#define PREDICTED_WEIGHT 1e5F /* its owner takes silence to mean that it has not changed */
#define REMOVAL_WEIGHT 8.0F   /* it costs a byte or two, and ends a ghost */
#define NEAREST_BONUS 5.0     /* over the farthest */
#define MISSED_BONUS 0.5F     /* for each version that the mirror is behind, up to MAX_MISSED */
#define MAX_IMPORTANCE 16.0F

enum {
    MAX_MISSED = 2,
    MAX_SKIP_ORDER = 15,
    MAX_PACKET_OVERHEAD = PACKET_MAX_HEADER + 6, /* with its first handle, which is sent whole */
};

unsigned selection_skip_order(const view *shown, uint32_t count)
{
    unsigned order = count ? bit_length(shown->entries.count / count / 2) : 0;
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
    return (double)(record_bits +
                    (uint64_t)count * (bit_length(shown->entries.count / count / 2) + 4));
}

static bool is_predicted(const roster *entities, uint32_t number)
{
    const replica *of = entities->slots.items[number].replicas[AUDIENCE_OWNER];
    return of && version_is_predicted(&entities->types->components, of->newest);
}

static float weight_of(const selection_request *request, uint32_t handle)
{
    const roster *entities = request->entities;
    const entry *waiting = &request->shown->entries.items[handle];
    if (waiting->state != ENTRY_SHOWN)
        return REMOVAL_WEIGHT;
    uint32_t number = request->shown->slots.items[handle];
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
    float behind =
        1 + MISSED_BONUS * (float)(waiting->missed < MAX_MISSED ? waiting->missed : MAX_MISSED);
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
    if (!array_reserve(&self->heap, shown->entries.count))
        return false;
    uint32_t tick = (uint32_t)request->entities->versions.tick;
    uint32_t count = 0;
    for (uint32_t handle = 0; (handle = view_next_pending(shown, handle)) != MAP_ABSENT; handle++) {
        entry *waiting = &shown->entries.items[handle];
        if (waiting->weight == 0)
            waiting->weight = weight_of(request, handle);
        self->heap.items[count++] =
            (contender){ waiting->weight * (float)(tick - waiting->waiting_since + 1), handle };
    }
    for (uint32_t at = count / 2; at-- > 0;)
        sift_down(self->heap.items, count, at);
    self->heap.count = count;
    return true;
}

typedef enum verdict { FITS, TOO_MUCH, NO_MEMORY } verdict;

/* Chooses the record either way, and says whether all that are chosen fit. */
static verdict choose(selection *self, const selection_request *request, uint32_t handle,
                      uint64_t *bits, double room)
{
    const view *shown = request->shown;
    uint32_t place = encoder_find(request->records, request->entities,
                                  &shown->entries.items[handle], shown->slots.items[handle]);
    if (place == MAP_ABSENT || !array_push(&self->chosen, (choice){ handle, place }))
        return NO_MEMORY;
    *bits += request->records->encodings.items[place].bit_count;

    bool surely = (double)(*bits + 32 * (uint64_t)self->chosen.count) <= room;
    return surely || bits_with_handles(shown, *bits, self->chosen.count) <= room ? FITS : TOO_MUCH;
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
    uint64_t bits = 0;
    verdict outcome = FITS;
    self->chosen.count = 0;
    while (outcome == FITS && self->heap.count) {
        outcome = choose(self, request, self->heap.items[0].handle, &bits, room);
        self->heap.items[0] = self->heap.items[--self->heap.count];
        sift_down(self->heap.items, self->heap.count, 0);
    }
    if (outcome == TOO_MUCH && !(request->at_least_one && self->chosen.count == 1))
        self->chosen.count--;
    self->held_back = self->chosen.count < pending;
    qsort(self->chosen.items, self->chosen.count, sizeof(choice), compare_handles);
    return outcome != NO_MEMORY;
}

bool selection_make(selection *self, const selection_request *request)
{
    double room = room_in_bits(request);
    uint64_t bits = 0;
    self->chosen.count = 0;
    self->held_back = false;
    for (uint32_t handle = 0; (handle = view_next_pending(request->shown, handle)) != MAP_ABSENT;
         handle++) {
        verdict outcome = choose(self, request, handle, &bits, room);
        if (outcome != FITS)
            return outcome == TOO_MUCH && choose_by_priority(self, request, room);
    }
    return true;
}

void selection_free(selection *self)
{
    array_free(&self->chosen);
    array_free(&self->heap);
}
