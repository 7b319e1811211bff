#include "server/replication/sending/selection.h"

#include <math.h>

#define OWNED_WEIGHT 1000.0F
#define PREDICTED_WEIGHT 1e5F /* without a record, its owner assumes that it has not changed */
#define REMOVAL_WEIGHT 8.0F   /* costs a byte or two, and removes a stale entity */
#define NEAREST_BONUS 5.0     /* added to the factor 1 of the farthest entity */
#define MISSED_BONUS 0.5F     /* for each version that the mirror is behind */
#define MAX_IMPORTANCE 16.0F

enum {
    MAX_SKIP_ORDER = PACKET_IDLE_ORDER - 1,
    MIN_CLUSTERED_ORDER = 3, /* below these two, looking for clusters is not worth its time */
    MIN_CLUSTERED_RECORDS = 16,
    PAGES_AT_ONCE = 4,                           /* encoded between checks of the budget */
    MAX_PACKET_OVERHEAD = PACKET_MAX_HEADER + 6, /* the first handle is sent in full */
};

/* The order for evenly spread handles, or a lower one if they come in clusters. Lowering it saves a
 * bit on each shorter skip, and costs one on each longer. */
unsigned selection_skip_order(const selection *self)
{
    uint32_t count = self->chosen.count;
    unsigned order = count ? bit_length(self->client->view.count / count / 2) : 0;
    order = order < MAX_SKIP_ORDER ? order : MAX_SKIP_ORDER;
    if (order < MIN_CLUSTERED_ORDER || count < MIN_CLUSTERED_RECORDS)
        return order;

    uint32_t by_length[33] = { 0 };
    for (uint32_t i = 0, next_handle = 0; i < count;
         next_handle = self->chosen.items[i++].handle + 1)
        by_length[bit_length(self->chosen.items[i].handle - next_handle)]++;
    unsigned median = 0;
    for (uint32_t seen = by_length[0]; median < order && 2 * seen + by_length[median + 1] <= count;)
        seen += by_length[++median];
    return median;
}

/* The bits available for records and handles. Any two consecutive packets carry more than one full
 * payload, which bounds the number of headers. */
static double space_in_bits(const subscriber *client)
{
    uint32_t free_snapshots = PACKET_WINDOW - sent_window_count(&client->window);
    double window_bytes = (double)free_snapshots * client->max_packet_size / 2;
    double tokens = client->budget.tokens;
    double for_events = fmax(fmin((double)client->wanted, tokens / 2), (double)client->needed);
    double bytes = fmin(tokens - for_events, window_bytes);
    double payload = client->max_packet_size - MAX_PACKET_OVERHEAD;
    return 8 * (bytes - MAX_PACKET_OVERHEAD) / (1 + 2 * MAX_PACKET_OVERHEAD / payload);
}

static bool is_predicted(const replicated_entities *entities, uint32_t slot)
{
    const replica *captured = entities->slots.items[slot].replicas[AUDIENCE_OWNER];
    return captured && version_is_predicted(&entities->types->components, replica_newest(captured));
}

static float weight_of(const selection *self, uint32_t handle)
{
    const replicated_entities *entities = self->entities;
    const entry *waiting = view_entry(&self->client->view, handle);
    if (waiting->state != ENTRY_VISIBLE)
        return REMOVAL_WEIGHT;
    uint32_t slot = view_slot(&self->client->view, handle);
    if (waiting->owned)
        return is_predicted(entities, slot) ? PREDICTED_WEIGHT : OWNED_WEIGHT;
    tw_entity entity = entities_at(entities, slot);
    float importance = schema_visibility(entities->types, entity)->importance;
    importance = importance > 0 ? fminf(fmaxf(importance, 1 / MAX_IMPORTANCE), MAX_IMPORTANCE) : 1;

    double nearness = 1;
    uint32_t anchor = entities_anchor(entities, entity);
    if (anchor) {
        double halfway = 8 * MARGIN_TICKS * entities->max_drift;
        double distance = sqrt(
            distance_squared(entities->slots.items[anchor].position, self->client->viewer.centre));
        nearness = distance >= 0 ? halfway / (halfway + distance) : 0;
    }
    float behind = 1 + MISSED_BONUS * (float)(waiting->missed < VIEW_MAX_WEIGHTED_MISSES
                                                  ? waiting->missed
                                                  : VIEW_MAX_WEIGHTED_MISSES);
    return importance * behind * (float)(1 + NEAREST_BONUS * nearness);
}

static void rank_page(selection *self, uint32_t page_index, uint16_t tick)
{
    view *client_view = &self->client->view;
    view_page *page = &client_view->pages.items[page_index];
    float *weights = client_view->weights.items;
    for (uint64_t pending = view_unqueued(page); pending;) {
        uint32_t index = view_pop_bit(&pending), handle = page_index * VIEW_PAGE + index;
        entry *waiting = &page->entries[index];
        if (!waiting->has_wait_start)
            page->waiting_since[index] = tick;
        if (!waiting->has_weight)
            weights[handle] = weight_of(self, handle);
        waiting->has_wait_start = waiting->has_weight = true;
        float priority = ranking_priority(weights[handle], page->waiting_since[index], tick);
        self->ranked.items[self->ranked.count++] =
            (ranked_entry){ priority, handle, RANKING_NO_COHORT };
    }
}

static bool rank_pending(selection *self, uint16_t tick)
{
    view *client_view = &self->client->view;
    if (!array_reserve(&self->ranked, client_view->count + self->client->backlog.count) ||
        !array_extend(&client_view->weights, client_view->count))
        return false;
    self->ranked.count = 0;
    for (uint32_t page = 0;
         (page = view_next_busy_page(client_view, page)) < client_view->pages.count; page++)
        rank_page(self, page, tick);
    backlog_offer(&self->client->backlog, client_view, tick, &self->ranked);
    ranking_build(&self->ranked);
    return true;
}

/* Encodes the records that were chosen from `first` on, and counts their bits. */
static bool measure_chosen(selection *self, uint32_t first)
{
    if (self->records.requests.count && !encoder_flush(&self->records, self->entities))
        return false;
    for (uint32_t i = first; i < self->chosen.count; i++)
        self->record_bits +=
            self->records.encodings.items[self->chosen.items[i].encoding].bit_count;
    return true;
}

/* Appends to `chosen`, which has the capacity. False when memory runs out. */
static bool choose_one(selection *self, uint32_t handle)
{
    const view *client_view = &self->client->view;
    if (!encoder_reserve(&self->records, 1))
        return false;
    uint32_t encoded = encoder_request(&self->records, view_entry(client_view, handle),
                                       view_slot(client_view, handle), self->client->adaptive);
    self->chosen.items[self->chosen.count++] = (chosen_record){ handle, encoded };
    return measure_chosen(self, self->chosen.count - 1);
}

/* The same for every pending entry in PAGES_AT_ONCE pages. */
static bool choose_pages(selection *self, uint32_t page_index)
{
    const view *client_view = &self->client->view;
    const bool adaptive = self->client->adaptive;
    uint32_t first = self->chosen.count, count = first, end = page_index + PAGES_AT_ONCE;
    for (; page_index < end && page_index < client_view->pages.count; page_index++) {
        const view_page *page = &client_view->pages.items[page_index];
        if (page->pending && !encoder_reserve(&self->records, VIEW_PAGE))
            return false;
        for (uint64_t pending = page->pending; pending;) {
            uint32_t index = view_pop_bit(&pending);
            uint32_t encoded = encoder_request(&self->records, &page->entries[index],
                                               page->slots[index], adaptive);
            self->chosen.items[count++] =
                (chosen_record){ page_index * VIEW_PAGE + index, encoded };
        }
    }
    self->chosen.count = count;
    return measure_chosen(self, first);
}

/* The second bound holds however the handles are spread: on average a skip is under twice the
 * expected one, and its code grows by two bits for each doubling. */
static bool chosen_fit(const selection *self, double space)
{
    uint32_t count = self->chosen.count;
    if (!count || (double)(self->record_bits + 32 * (uint64_t)count) <= space)
        return true;
    uint64_t handle_bits = bit_length(self->client->view.count / count / 2) + 4;
    return (double)(self->record_bits + count * handle_bits) <= space;
}

static int compare_handles(const void *a, const void *b)
{
    return ((const chosen_record *)a)->handle < ((const chosen_record *)b)->handle ? -1 : 1;
}

/* Stops at the first record that does not fit. If smaller ones could pass it, it would starve. */
static bool choose_by_priority(selection *self, double space)
{
    subscriber *client = self->client;
    uint16_t tick = (uint16_t)self->entities->versions.tick;
    if (!rank_pending(self, tick))
        return false;
    self->record_bits = self->chosen.count = 0;
    bool at_least_one = client->may_overdraw && !client->needed;
    for (bool fitting = true; fitting && self->ranked.count;) {
        if (!choose_one(self, self->ranked.items[0].handle))
            return false;
        fitting = chosen_fit(self, space);
        if (fitting || (at_least_one && self->chosen.count == 1))
            backlog_take(&client->backlog, &client->view, tick, &self->ranked);
        else
            self->chosen.count--;
    }
    self->held_back = self->ranked.count > 0;
    if (self->chosen.count > 1)
        qsort(self->chosen.items, self->chosen.count, sizeof(chosen_record), compare_handles);
    return backlog_keep(&client->backlog, &client->view, &self->ranked, self->chosen.count);
}

bool selection_make(selection *self, const replicated_entities *entities, subscriber *client,
                    size_t reserved)
{
    const view *client_view = &client->view;
    double space = space_in_bits(client) - 8 * (double)reserved;
    self->entities = entities;
    self->client = client;
    self->record_bits = self->chosen.count = 0;
    self->held_back = false;
    if (!array_reserve(&self->chosen, client_view->count))
        return false;
    if (client->backlog.count)
        return choose_by_priority(self, space);
    for (uint32_t page = 0;
         (page = view_next_busy_page(client_view, page)) < client_view->pages.count;
         page += PAGES_AT_ONCE) {
        if (!choose_pages(self, page))
            return false;
        if (!chosen_fit(self, space))
            return choose_by_priority(self, space);
    }
    return true;
}

uint32_t selection_measure_delta(selection *self, const replicated_entities *entities,
                                 const subscriber *client, uint32_t handle, uint32_t tick)
{
    entry supposed = { tick, .state = ENTRY_VISIBLE, .has_baseline = true,
                       .owned = view_entry(&client->view, handle)->owned };
    if (!encoder_reserve(&self->records, 1))
        return 0;
    uint32_t index = encoder_request(&self->records, &supposed, view_slot(&client->view, handle),
                                     client->adaptive);
    return encoder_flush(&self->records, entities) ? self->records.encodings.items[index].bit_count
                                                   : 0;
}

void selection_free(selection *self)
{
    encoder_free(&self->records);
    array_free(&self->chosen);
    array_free(&self->ranked);
}
