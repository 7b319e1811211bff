#include "client_lib/core/predictor.h"

#include <assert.h>
#include <math.h>

#define SMOOTHING_SECONDS 0.1

static const layout *owner_layout(const predicted_component *component)
{
    return &component->values->layouts[AUDIENCE_OWNER];
}

bool predictor_init(predictor *self, const column_set *columns, enum column_side side,
                    uint32_t capacity)
{
    self->capacity = capacity;
    for (uint32_t number = 0; number < columns->all.count / COLUMN_SIDES; number++) {
        column *values = column_at(columns, number, side);
        if (!values->description ||
            !column_at(columns, number, COLUMN_SERVER)->description->predicted)
            continue;
        predicted_component added = { values, self->state_size, self->leaf_count };
        if (!array_push(&self->components, added))
            return false;
        self->state_size += (values->description->size / HEAP_ALIGNMENT + 1) * HEAP_ALIGNMENT;
        self->leaf_count += owner_layout(&added)->leaves.count;
    }
    assert(self->components.count <= 64); /* the bits of a component_mask */
    return array_reserve(&self->server_state, self->state_size);
}

static void remove_entity(predictor *self, predicted_entity *removed)
{
    free(removed->states);
    free(removed->errors);
    *removed = self->entities.items[--self->entities.count];
}

void predictor_clear(predictor *self)
{
    for (uint32_t i = self->entities.count; i-- > 0;)
        remove_entity(self, &self->entities.items[i]);
}

void predictor_free(predictor *self)
{
    predictor_clear(self);
    array_free(&self->entities);
    array_free(&self->components);
    array_free(&self->server_state);
    self->state_size = self->leaf_count = 0;
}

predicted_entity *predictor_find(const predictor *self, tw_entity entity)
{
    for (uint32_t i = 0; i < self->entities.count; i++)
        if (self->entities.items[i].entity == entity)
            return &self->entities.items[i];
    return NULL;
}

static char *state_at(const predictor *self, const predicted_entity *target, uint64_t tick)
{
    assert(tick >= target->oldest && tick <= target->newest);
    return target->states + (size_t)(tick % self->capacity) * self->state_size;
}

static char *state_before_rollback(const predictor *self, const predicted_entity *target)
{
    return target->states + (size_t)self->capacity * self->state_size;
}

static bool add_entity(predictor *self, predicted_entity added)
{
    added.states = calloc(self->capacity + 1, self->state_size);
    added.errors = calloc(self->leaf_count + 1, sizeof(blend_delta));
    if (added.states && added.errors && array_push(&self->entities, added))
        return true;
    free(added.states);
    free(added.errors);
    return false;
}

void predictor_remove(predictor *self, tw_entity entity)
{
    predicted_entity *known = predictor_find(self, entity);
    if (known)
        remove_entity(self, known);
}

bool predictor_update(predictor *self, const mirror *source, const record *applied)
{
    if (!self->components.count)
        return true;
    predicted_entity *known = predictor_find(self, applied->entity);
    bool predicted = applied->state && version_is_predicted(&source->components, applied->state);
    if (known && predicted)
        known->confirmed = source->tick;
    else if (known)
        remove_entity(self, known);
    if (known || !predicted || self->entities.count == PREDICTOR_MAX_ENTITIES)
        return true;
    return add_entity(self, (predicted_entity){ applied->entity, .confirmed = source->tick });
}

/* Writes the version's values over `server_state`, and returns its component mask. */
static uint64_t store_server_state(predictor *self, const mirror *source, const version *received)
{
    uint64_t mask = 0;
    for (uint32_t i = 0; i < self->components.count; i++) {
        const predicted_component *each = &self->components.items[i];
        const uint64_t *block = version_block(&source->components, received, each->values->number);
        if (block)
            layout_store(owner_layout(each), block, 0, self->server_state.items + each->offset);
        mask |= (uint64_t)(block != NULL) << i;
    }
    return mask;
}

bool predictor_add_local(predictor *self, const mirror *source, tw_entity entity,
                         const version *first)
{
    if (!self->components.count || self->entities.count == PREDICTOR_MAX_ENTITIES)
        return true;
    memset(self->server_state.items, 0, self->state_size);
    predicted_entity added = { entity, first->tick, first->tick, .is_local = true,
                               .component_mask = store_server_state(self, source, first) };
    if (!added.component_mask)
        return true;
    if (!add_entity(self, added))
        return false;
    memcpy(state_at(self, predictor_find(self, entity), first->tick), self->server_state.items,
           self->state_size);
    return true;
}

/* What a step leaves past the end of a list is no part of its prediction. */
static void tidy_lists(const predictor *self, char *state)
{
    for (uint32_t i = 0; i < self->components.count; i++) {
        const predicted_component *each = &self->components.items[i];
        const layout *fields = owner_layout(each);
        for (uint32_t n = 0; fields->has_lists && n < fields->leaves.count; n++) {
            const leaf *element = &fields->leaves.items[n];
            if (!leaf_is_in_use(element, state + each->offset))
                memset(state + each->offset + element->offset, 0, element->size);
        }
    }
}

/* Rolls the entity back to its confirmed tick, unless the prediction for that tick was right. */
static void reconcile_entity(predictor *self, const mirror *source, predicted_entity *target)
{
    uint64_t tick = target->checked = target->confirmed;
    const version *received = mirror_find(source, target->entity);
    bool was_predicted = tick >= target->oldest && tick <= target->newest;
    char *prediction = state_at(self, target, was_predicted ? tick : target->newest);
    tidy_lists(self, prediction);
    char *actual = memcpy(self->server_state.items, prediction, self->state_size);
    uint64_t mask = store_server_state(self, source, received);
    bool jumped = mask != target->component_mask || received->teleports != target->teleports;
    if (was_predicted && !jumped && memcmp(actual, prediction, self->state_size) == 0)
        return;

    self->corrections += was_predicted;
    if (!target->replay_until) {
        memcpy(state_before_rollback(self, target), state_at(self, target, target->newest),
               self->state_size);
        target->replay_until = target->newest;
        target->smooths = true;
    }
    if (jumped) {
        target->smooths = false;
        target->error_weight = 0;
    }
    target->component_mask = mask;
    target->teleports = received->teleports;
    target->oldest = target->newest = tick;
    memcpy(state_at(self, target, tick), actual, self->state_size);
}

void predictor_reconcile(predictor *self, const mirror *source, bool all_confirmed, double elapsed)
{
    for (uint32_t i = 0; i < self->entities.count; i++) {
        predicted_entity *each = &self->entities.items[i];
        each->error_weight *= exp(-elapsed / SMOOTHING_SECONDS);
        if (all_confirmed && !each->is_local)
            each->confirmed = source->tick;
        if (each->confirmed > each->checked)
            reconcile_entity(self, source, each);
    }
}

/* Adds the correction to `errors`, so that the drawn value does not jump but converges. */
static void end_replay(const predictor *self, predicted_entity *target)
{
    bool smooths = target->smooths && target->newest == target->replay_until;
    target->replay_until = 0;
    const char *corrected = state_at(self, target, target->newest);
    const char *drawn = state_before_rollback(self, target);
    for (uint32_t i = 0; smooths && i < self->components.count; i++) {
        const predicted_component *each = &self->components.items[i];
        for (uint32_t n = 0; n < owner_layout(each)->leaves.count; n++) {
            blend_delta *total = &target->errors[each->first_error + n];
            blend_delta added = blend_delta_between(&owner_layout(each)->leaves.items[n],
                                                    corrected + each->offset, drawn + each->offset);
            for (size_t k = 0; k < COUNT_OF(total->parts); k++)
                total->parts[k] = total->parts[k] * target->error_weight + added.parts[k];
        }
    }
    target->error_weight = smooths ? 1 : target->error_weight;
}

const predicted_entity *predictor_step(predictor *self, uint64_t until)
{
    predicted_entity *behind = NULL;
    for (uint32_t i = 0; i < self->entities.count; i++) {
        predicted_entity *each = &self->entities.items[i];
        if (each->replay_until && each->newest >= each->replay_until)
            end_replay(self, each);
        if ((each->checked || each->is_local) && each->newest < (behind ? behind->newest : until))
            behind = each;
    }
    if (!behind)
        return NULL;

    const char *last = state_at(self, behind, behind->newest);
    if (++behind->newest - behind->oldest == self->capacity)
        behind->oldest++;
    memcpy(state_at(self, behind, behind->newest), last, self->state_size);
    return behind;
}

/* `target` may be NULL. */
static const predicted_component *
find_component(const predictor *self, const predicted_entity *target, const column *values)
{
    for (uint32_t i = 0; target && i < self->components.count; i++)
        if (self->components.items[i].values == values && (target->component_mask >> i & 1))
            return &self->components.items[i];
    return NULL;
}

void *predictor_value(const predictor *self, tw_entity entity, const column *values)
{
    const predicted_entity *target = predictor_find(self, entity);
    const predicted_component *component = find_component(self, target, values);
    return component ? state_at(self, target, target->newest) + component->offset : NULL;
}

/* Blends from the newest state backwards, so that fields which do not blend are the newest. */
bool predictor_draw(const predictor *self, const predicted_entity *target, const column *values,
                    double time, void *value)
{
    const predicted_component *component = find_component(self, target, values);
    if (!component)
        return false;
    const layout *fields = owner_layout(component);
    uint64_t newest = target->newest;
    memcpy(value, state_at(self, target, newest) + component->offset, values->description->size);
    if (newest > target->oldest && time < (double)newest)
        blend_towards(fields, value, state_at(self, target, newest - 1) + component->offset,
                      fmin((double)newest - time, 1));
    for (uint32_t i = 0; target->error_weight > 1e-6 && i < fields->leaves.count; i++)
        blend_along(&fields->leaves.items[i], value, &target->errors[component->first_error + i],
                    target->error_weight);
    return true;
}
