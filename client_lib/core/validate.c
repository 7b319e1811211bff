/* The invariants of the client's structures. They hold between polls while the client is open; a
 * failed allocation may break them, and then closes the client. */
#include "common/base/validate.h"
#include "client_lib/core/state.h"

#ifdef TICKWIRE_VALIDATE

/* Its components are in the catalog, in ascending order, and their blocks fill it exactly. */
static void version_validate_parts(const version *self, const catalog *components)
{
    uint64_t least = 0;
    for (uint32_t word = 0; word < self->word_count;) {
        assert(self->words[word] >= least && self->words[word] < components->components.count);
        least = self->words[word] + 1;
        word += 1 + part_at(components, self, word).fields->word_count;
        assert(word <= self->word_count);
    }
}

static void mirror_validate(const mirror *self)
{
    uint32_t used = 0;
    for (uint32_t handle = 0; handle < self->entries.count; handle++) {
        const mirror_entry *entry = &self->entries.items[handle];
        assert(!entry->entity == !entry->newest && !entry->oldest == !entry->newest);
        if (!entry->newest)
            continue;
        used++;
        assert(map_get(&self->handles, entry->entity) == handle);
        for (const version *each = entry->oldest; each != entry->newest; each = each->next)
            assert(each->next && each->tick < each->next->tick &&
                   each->audience == each->next->audience);
        assert(!entry->newest->next);
        version_validate_parts(entry->newest, &self->components);
    }
    assert(used == self->handles.count);
    assert(self->component_bits.count == self->components.components.count);
    for (uint32_t i = 0; i < self->recent_handles.count; i++)
        assert(self->recent_handles.items[i] < self->entries.count);
}

/* An active column has one row for each entity that has the component. */
static void column_validate(const column *self, const render_state *render)
{
    uint32_t rows = 0;
    for (uint32_t slot = 0; self->active && slot < render->entities.count; slot++) {
        const render_entity *each = &render->entities.items[slot];
        uint32_t row = column_row_of(self, slot);
        assert((row == COLUMN_NO_ROW) ==
               !version_block(render->components, each->state, self->number));
        if (row == COLUMN_NO_ROW)
            continue;
        rows++;
        assert(row < self->rows.count && self->rows.items[row].slot == slot);
        assert(self->entities.items[row] == render->ids.items[each->id_index]);
    }
    assert(rows == self->rows.count && rows == self->entities.count);
}

/* The queue is in the order of ticks, and the entities' own lists divide it between them. */
static void update_queue_validate(const render_state *self)
{
    assert(self->interpolates || !self->first_update);
    uint32_t unmatched = 0;
    for (const queued_update *each = self->first_update; each; each = each->next, unmatched++)
        assert(each->next ? (int64_t)(each->next->tick - each->tick) >= 0
                          : each == self->last_update);
    for (uint32_t slot = 0; slot < self->entities.count; slot++) {
        const render_entity *owner = &self->entities.items[slot];
        for (const queued_update *each = owner->first_update; each; each = each->next_of_entity) {
            assert(map_get(&self->slots, each->entity) == slot);
            assert(each->next_of_entity || each == owner->last_update);
            unmatched--;
        }
    }
    assert(unmatched == 0);
}

static void render_state_validate(const render_state *self)
{
    uint32_t visible = 0, used = 0;
    for (uint32_t slot = 0; slot < self->entities.count; slot++) {
        const render_entity *each = &self->entities.items[slot];
        used += each->state || each->first_update;
        if (!each->state)
            continue;
        visible++;
        assert(each->id_index < self->ids.count);
        assert(map_get(&self->slots, self->ids.items[each->id_index]) == slot);
        version_validate_parts(each->state, self->components);
    }
    assert(visible == self->ids.count && used == self->slots.count);
    assert(used + self->free_slots.count == self->entities.count);
    for (uint32_t i = 0; i < self->free_slots.count; i++) {
        const render_entity *unused = &self->entities.items[self->free_slots.items[i]];
        assert(!unused->state && !unused->first_update);
    }
    update_queue_validate(self);
    for (uint32_t i = 0; i < self->columns.all.count; i++)
        column_validate(&self->columns.all.items[i], self);
}

static void predictor_validate(const predictor *self, const mirror *source)
{
    assert(self->entities.count <= PREDICTOR_MAX_ENTITIES);
    for (uint32_t i = 0; i < self->entities.count; i++) {
        const predicted_entity *each = &self->entities.items[i];
        const version *received = mirror_find(source, each->entity);
        assert(each->is_local || (received && version_is_predicted(&source->components, received)));
        assert(each->oldest <= each->newest && each->newest - each->oldest < self->capacity);
        assert(each->checked <= each->confirmed && each->confirmed <= source->tick);
        assert(self->components.count == 64 || each->component_mask >> self->components.count == 0);
        assert(each->error_weight >= 0 && each->error_weight <= 1);
        for (uint32_t other = 0; other < i; other++)
            assert(self->entities.items[other].entity != each->entity);
    }
}

/* Called for each tick received. A large mirror is checked on fewer, to bound the cost. */
void client_validate(const tw_client *self)
{
    enum { ENTRIES_PER_TICK = 256 };
    assert(self->mirror.tick >= self->welcome.tick && self->sync.acked_tick <= self->mirror.tick);
    if (self->mirror.tick % (self->mirror.entries.count / ENTRIES_PER_TICK + 1) != 0)
        return;
    mirror_validate(&self->mirror);
    render_state_validate(&self->render);
    predictor_validate(&self->predictor, &self->mirror);
}

#endif
