/* A release never calls these functions, so their assertions can stay on in every build. */
#undef NDEBUG

#include "server/replication/validate.h"

#include "common/base/random.h"

#include <assert.h>

/* A structure is checked on every tick up to this size, and less often in proportion above it. */
enum { ITEMS_PER_TICK = 256, ITEMS_PER_CLIENT = 16 };

static bool is_due(const replicated_entities *entities, uint64_t item_count)
{
    return entities->versions.tick % (1 + item_count / ITEMS_PER_TICK) == 0;
}

/* Sums of these compare two multisets without allocating. */
static uint64_t fingerprint(uint64_t member)
{
    return random_mix(member + 1);
}

/* The chain runs back in time, and every version that can be a baseline is still readable. */
static void version_chain_validate(const version *newest, uint64_t tick)
{
    assert(newest->tick <= tick);
    for (const version *at = newest; at->next && tick - at->tick < VERSION_GRACE_TICKS;
         at = at->next) {
        assert(at->next->tick < at->tick);
        assert(at->next->audience == newest->audience);
        assert(at->next->sharers == 0); /* only clients share versions */
    }
}

static void replica_validate(const replica *self, audience to, uint64_t tick)
{
    const capture_plan *plan = self->plan;
    const version *newest = replica_newest(self);
    assert(plan->to == to && newest->audience == to && newest->sharers == 0);
    assert(newest->word_count == plan->word_count && newest->teleports == self->teleports);
    for (uint32_t i = 0; i < plan->part_count; i++) {
        assert(newest->words[plan->parts[i].word - 1] == plan->parts[i].number);
        assert(i == 0 || plan->parts[i - 1].number < plan->parts[i].number);
    }
    bool moving = false;
    for (uint32_t i = 0; i < plan->track_count; i++)
        moving |= newest->words[plan->tracks[i].word + TRAJECTORY_RATE] != 0;
    assert(self->moving == moving);
    version_chain_validate(newest, tick);
}

/* Every plan is in the table, and has one reference for each replica that uses it. */
static void plan_table_validate(const plan_table *self, const replicated_entities *entities)
{
    uint64_t balance = 0;
    assert(self->index_by_key.count == self->plans.count);
    for (uint32_t i = 0; i < self->plans.count; i++) {
        const capture_plan *plan = self->plans.items[i];
        assert(plan->references > 0 && map_get(&self->index_by_key, plan->key) == i);
        balance += plan->references * fingerprint((uintptr_t)plan);
    }
    for (uint32_t slot = 0; slot < entities->slots.count; slot++) {
        replica *const *replicas = entities->slots.items[slot].replicas;
        for (audience to = 0; to < AUDIENCE_COUNT; to++)
            balance -= replicas[to] ? fingerprint((uintptr_t)replicas[to]->plan) : 0;
    }
    assert(balance == 0);
}

static void slot_validate(const replicated_entities *self, uint32_t slot)
{
    const slot_state *state = &self->slots.items[slot];
    assert(state->synced[AUDIENCE_OWNER] >= state->synced[AUDIENCE_EVERYONE]);
    assert(state->in_always_relevant || !state->is_always_relevant);
    for (audience to = 0; to < AUDIENCE_COUNT; to++) {
        const replica *captured = state->replicas[to];
        if (self->dirty_flags.items[slot] & DIRTY_CHANGED << to)
            assert(captured && replica_newest(captured)->tick == self->versions.tick);
        if (!captured)
            continue;
        assert(captured->entity == entities_at(self, slot) && state->synced[to] > 0);
        assert(ecs_generation(captured->entity) == state->generation);
        assert(captured->teleports == state->teleports);
        assert(state->written || !captured->moving);
        replica_validate(captured, to, self->versions.tick);
    }
}

static uint64_t fingerprint_of_list(const slot_list *slots)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < slots->count; i++)
        sum += fingerprint(slots->items[i]);
    return sum;
}

static void entities_validate(const replicated_entities *self)
{
    assert(self->slots.count == self->dirty_flags.count && self->dirty_flags.items[0] == 0);
    uint64_t dirty = 0, written = 0, always_relevant = 0;
    for (uint32_t slot = 1; slot < self->slots.count; slot++) {
        slot_validate(self, slot);
        dirty += self->dirty_flags.items[slot] ? fingerprint(slot) : 0;
        written += self->slots.items[slot].written ? fingerprint(slot) : 0;
        always_relevant += self->slots.items[slot].in_always_relevant ? fingerprint(slot) : 0;
    }
    /* Each list has exactly the slots that are marked as being in it, once each. */
    assert(fingerprint_of_list(&self->dirty) == dirty);
    assert(fingerprint_of_list(&self->to_capture) == written);
    assert(fingerprint_of_list(&self->always_relevant) == always_relevant);
    plan_table_validate(&self->versions.plans, self);
}

static uint64_t add_bytes(uint64_t checksum, const void *data, size_t size)
{
    const char *bytes = data;
    uint64_t word;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        checksum = checksum * 0x100000001b3U + word;
    }
    while (size--)
        checksum = checksum * 0x100000001b3U + (uint8_t)*bytes++;
    return checksum;
}

/* Of the slots, their flags and their newest versions. Never zero. */
static uint64_t checksum_of(const replicated_entities *self)
{
    if (!is_due(self, self->slots.count))
        return 1;
    uint64_t checksum = add_bytes(0, self->dirty_flags.items, self->dirty_flags.count);
    checksum = add_bytes(checksum, self->slots.items, self->slots.count * sizeof(slot_state));
    for (uint32_t slot = 0; slot < self->slots.count; slot++) {
        for (audience to = 0; to < AUDIENCE_COUNT; to++) {
            const replica *captured = self->slots.items[slot].replicas[to];
            if (captured)
                checksum = add_bytes(checksum, captured,
                                     sizeof *captured + version_size(captured->plan->word_count));
        }
    }
    return checksum ? checksum : 1;
}

void entities_validate_and_freeze(replicated_entities *self)
{
    assert(!self->frozen_checksum);
    if (!self->out_of_memory && is_due(self, self->slots.count))
        entities_validate(self);
    self->frozen_checksum = checksum_of(self);
}

void entities_validate_unchanged(replicated_entities *self)
{
    assert(self->frozen_checksum == checksum_of(self));
    self->frozen_checksum = 0;
}

static void entry_validate(const view *self, uint32_t handle)
{
    const view_page *page = view_page_of(self, handle);
    const entry *tracked = view_entry(self, handle);
    uint32_t slot = view_slot(self, handle);
    bool used = page->used & view_bit(handle), pending = page->pending & view_bit(handle);
    bool unowned = page->unowned & view_bit(handle), visible = tracked->state == ENTRY_VISIBLE;
    assert(used == (tracked->state != ENTRY_FREE));
    assert(unowned == (visible && !tracked->owned));
    assert(visible || !(page->anchors & view_bit(handle)));
    assert(pending || !(page->queued & view_bit(handle)));
    if (!used) {
        assert(!pending && !slot && !tracked->in_flight);
        return;
    }
    assert(slot ? view_find(self, slot) == handle : !visible);
    assert(!slot || tracked->state != ENTRY_DESPAWNED);
    assert(tracked->obsolete <= tracked->in_flight);
    assert(!tracked->provisional || (tracked->in_flight && !tracked->obsolete));
    assert(!tracked->has_trend || (tracked->has_baseline && !tracked->provisional));
    assert(tracked->ever_sent || (visible && !tracked->in_flight));
    /* What the client has not acknowledged is either waiting to be sent or in flight. */
    assert(tracked->has_baseline ? visible : pending || tracked->in_flight > tracked->obsolete);
}

static void view_validate(const view *self)
{
    assert(self->pages.count == (self->count + VIEW_PAGE - 1) / VIEW_PAGE);
    assert(!self->count || view_entry(self, self->count - 1)->state != ENTRY_FREE);
    for (uint32_t page = 0; page < self->first_free_page; page++)
        assert(self->pages.items[page].used == UINT64_MAX);

    if (self->count % VIEW_PAGE) {
        const view_page *last = view_page_of(self, self->count);
        assert((last->used | last->unowned | last->pending) < view_bit(self->count));
    }

    for (uint32_t page = 0; page < self->pages.count; page++)
        assert(!view_unqueued(&self->pages.items[page]) || view_next_busy_page(self, page) == page);

    uint32_t indexed = 0;
    for (uint32_t handle = 0; handle < self->count; handle++) {
        entry_validate(self, handle);
        indexed += view_slot(self, handle) != 0;
    }
    for (uint32_t cell = 0; cell < self->index.count; cell++)
        indexed -= self->index.items[cell] != 0;
    assert(indexed == 0);
}

/* Snapshots are in order of tick and their records in order of handle. Each entry's `in_flight` is
 * the number of its records. */
static void sent_window_validate(const sent_window *self, const view *client_view)
{
    assert(sent_window_count(self) <= PACKET_WINDOW);
    const sent_record *records = self->records.items;
    uint32_t next_record = 0;
    uint64_t balance = 0;
    for (uint32_t sequence = self->oldest; sequence != self->next; sequence++) {
        const sent_snapshot *sent = &self->snapshots[sequence % PACKET_WINDOW];
        const sent_snapshot *previous = &self->snapshots[(sequence - 1) % PACKET_WINDOW];
        assert(sequence == self->oldest || (int32_t)(sent->tick - previous->tick) >= 0);
        assert(sent->record_count <= self->records.count - next_record);
        for (uint32_t i = 0; i < sent->record_count; i++, next_record++) {
            assert(i == 0 || records[next_record - 1].handle < records[next_record].handle);
            balance += fingerprint(records[next_record].handle);
        }
    }
    for (uint32_t handle = 0; handle < client_view->count; handle++)
        balance -= view_entry(client_view, handle)->in_flight * fingerprint(handle);
    assert(next_record == self->records.count && balance == 0);
}

/* Every visible entity has versions. If nothing is pending or in flight, the client has
 * acknowledged the newest: this is why mirrors converge. */
static void baselines_validate(const view *self, const replicated_entities *entities)
{
    for (uint32_t handle = 0; handle < self->count; handle++) {
        const entry *tracked = view_entry(self, handle);
        if (tracked->state != ENTRY_VISIBLE)
            continue;
        const replica *captured =
            entities_replica(entities, view_slot(self, handle), tracked->owned);
        assert(captured);
        assert(!(view_page_of(self, handle)->anchors & view_bit(handle)) ==
               !entities_is_anchor(entities, view_slot(self, handle)));
        bool pending = view_page_of(self, handle)->pending & view_bit(handle);
        assert(pending || tracked->in_flight ||
               tracked->baseline == (uint32_t)replica_newest(captured)->tick);
    }
}

void subscribers_validate(subscriber *const *all, uint32_t count,
                          const replicated_entities *entities)
{
    for (uint32_t i = 0; i < count; i++) {
        const subscriber *client = all[i];
        assert(client->index == i);
        if (client->failure || entities->out_of_memory ||
            !is_due(entities, ITEMS_PER_CLIENT * (uint64_t)count + client->view.count))
            continue;
        view_validate(&client->view);
        sent_window_validate(&client->window, &client->view);
        baselines_validate(&client->view, entities);
    }
}
