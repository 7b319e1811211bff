#include "server/replication/history.h"

#include "protocol/base/prefetch.h"

#include <inttypes.h>

enum { TICKS_BETWEEN_WARNINGS = 1800 };

bool history_init(history *self)
{
    const catalog *components = &self->types->components;
    for (uint32_t i = 0; i < components->components.count; i++)
        if (!array_reserve(&self->block,
                           components->components.items[i].layouts[AUDIENCE_OWNER].word_count))
            return false;
    return array_reserve(&self->numbers, ecs_component_count(self->types->world));
}

static void release_replaced(history *self, uint64_t tick)
{
    uint32_t count = self->replaced_on[tick % VERSION_GRACE_TICKS];
    if (!count)
        return;
    version **spent = self->replaced.items + self->first_replaced;
    /* They are about to hold this tick's versions. */
    for (uint32_t i = 0; i < count; i++)
        prefetch(spent[i], 3 * CACHE_LINE);
    for (uint32_t i = 0; i < count; i++)
        version_destroy(&self->blocks, spent[i]);
    self->replaced_on[tick % VERSION_GRACE_TICKS] = 0;

    self->first_replaced += count;
    if (self->first_replaced > self->replaced.count / 2) {
        self->replaced.count -= self->first_replaced;
        memmove(self->replaced.items, spent + count, self->replaced.count * sizeof *spent);
        self->first_replaced = 0;
    }
}

void history_free(history *self)
{
    array_free(&self->replaced);
    pool_free(&self->blocks);
    array_free(&self->block);
    array_free(&self->numbers);
    map_free(&self->warned);
}

void history_begin_tick(history *self, uint64_t tick)
{
    self->tick = tick;
    release_replaced(self, tick);
}

const version *history_baseline(const history *self, const replica *of, uint32_t tick)
{
    /* Past the grace, `next` points at a version that is gone. */
    for (const version *at = of->newest; at->next && self->tick - at->tick < VERSION_GRACE_TICKS;
         at = at->next)
        if ((uint32_t)at->next->tick == tick)
            return at->next;
    return NULL;
}

static size_t replica_size(uint32_t fit_count)
{
    return sizeof(replica) + fit_count * sizeof(fit);
}

void history_drop(history *self, replica *dropped)
{
    version_destroy(&self->blocks, dropped->newest);
    pool_give(&self->blocks, dropped, replica_size(dropped->fit_count));
}

/* `faulty` is NULL for a component that does not fit its entity. */
static void warn(history *self, tw_entity entity, uint32_t number, const leaf *faulty)
{
    uint64_t key = (uint64_t)(number + 1) << 32 | (faulty ? faulty->offset : UINT32_MAX);
    uint32_t period = (uint32_t)(self->tick / TICKS_BETWEEN_WARNINGS);
    if (map_get(&self->warned, key) == period || !map_put(&self->warned, key, period))
        return;

    const tw_component *component = self->types->components.components.items[number].description;
    error line;
    if (faulty) {
        layout_name_leaf(component, faulty->offset, line.text, sizeof line.text);
        error_set(&line, "%s of entity %#" PRIx64 " %s", line.text, entity,
                  faulty->type == TW_STRING
                      ? "is not UTF-8 ended by a NUL; clients get the part that is"
                  : faulty->type == TW_QUAT
                      ? "is not of unit length; clients get a rotation that is"
                      : "is NaN, infinite or out of range; clients get a value in range");
    } else {
        error_set(&line,
                  "%s of entity %#" PRIx64 " is not sent: it would pass %d bytes of synced fields",
                  component->name, entity, TW_MAX_SYNCED_BYTES);
    }
    self->warn(self->context, line.text);
}

void history_inspect(history *self, tw_entity entity, uint32_t ecs_number)
{
    uint32_t number = self->types->wire_numbers.items[ecs_number];
    if (number == SCHEMA_NOT_SYNCED)
        return;
    const layout *shape = &self->types->components.components.items[number].layouts[AUDIENCE_OWNER];
    const void *data = schema_value(self->types, entity, number);
    for (uint32_t i = 0; i < shape->leaves.count; i++)
        if (!leaf_capture(&shape->leaves.items[i], data, self->block.items))
            warn(self, entity, number, &shape->leaves.items[i]);
}

static bool plain_leaf_changed(history *self, const leaf *each, const void *data,
                               const uint64_t *block, bool *sound)
{
    *sound = leaf_capture(each, data, self->block.items);
    const uint64_t *now = self->block.items + each->word;
    for (uint32_t i = 0; i < leaf_word_count(each); i++)
        if (now[i] != block[each->word + i])
            return true;
    return false;
}

/* Shows every fit this tick's truth. True if the newest version no longer stands for it. */
static bool observe(history *self, replica *of, uint32_t written)
{
    const catalog *components = &self->types->components;
    const version *newest = of->newest;
    uint64_t elapsed = self->tick - newest->tick;
    uint64_t skipped = self->tick - of->observed_tick - 1;
    of->observed_tick = self->tick;

    bool changed = false;
    fit *fits = of->fits;
    for (part at = part_first(components, newest); at.number != PART_END;
         at = part_next(components, newest, at)) {
        bool was_written = written & written_component(at.number);
        if (!was_written && !at.shape->trajectory_count)
            continue;
        const void *data = schema_value(self->types, of->entity, at.number);
        const uint64_t *block = newest->words + at.word;
        for (uint32_t i = 0; data && i < at.shape->leaves.count; i++) {
            const leaf *each = &at.shape->leaves.items[i];
            bool sound = true;
            if (each->kind == LEAF_TRAJECTORY) {
                double value;
                sound = leaf_read_real(each, data, &value);
                changed |= fit_observe(fits++, each, value, skipped,
                                       trajectory_at(block + each->word, elapsed));
            } else if (was_written) {
                changed |= plain_leaf_changed(self, each, data, block, &sound);
            }
            if (!sound)
                warn(self, of->entity, at.number, each);
        }
        fits += data ? 0 : at.shape->trajectory_count;
    }
    return changed;
}

static void capture_afresh(history *self, tw_entity entity, part at, uint64_t *block, fit *fits)
{
    const void *data = schema_value(self->types, entity, at.number);
    for (uint32_t i = 0; i < at.shape->leaves.count; i++) {
        const leaf *each = &at.shape->leaves.items[i];
        if (!leaf_capture(each, data, block))
            warn(self, entity, at.number, each);
        if (each->kind == LEAF_TRAJECTORY) {
            double value;
            leaf_read_real(each, data, &value);
            *fits++ = fit_start(each, value);
        }
    }
}

/* The block holds the old version's, moved on to this tick. */
static void capture_again(history *self, tw_entity entity, part at, uint64_t *block,
                          const fit *fits)
{
    const void *data = schema_value(self->types, entity, at.number);
    for (uint32_t i = 0; i < at.shape->leaves.count; i++) {
        const leaf *each = &at.shape->leaves.items[i];
        if (each->kind == LEAF_TRAJECTORY)
            fit_update(fits++, each, block + each->word);
        else
            leaf_capture(each, data, block);
    }
}

/* Fills the blocks of `to`'s newest version, which has its numbers. `from` is the replica as it
 * was, maybe the same one, and `old` its version; both are NULL for a fresh start. */
static void fill_version(history *self, replica *to, const replica *from, const version *old)
{
    const catalog *components = &self->types->components;
    version *made = to->newest;
    made->tick = to->observed_tick = self->tick;
    made->parent = ecs_parent(self->types->world, to->entity);
    made->teleports = to->teleports;
    made->steered = schema_is_steered(self->types, to->entity, made->audience);
    to->moving = false;

    fit *fits = to->fits;
    uint32_t old_fit = 0;
    part was = part_first(components, old);
    for (part at = part_first(components, made); at.number != PART_END;
         at = part_next(components, made, at)) {
        for (; was.number < at.number; was = part_next(components, old, was))
            old_fit += was.shape->trajectory_count;
        uint64_t *block = made->words + at.word;
        if (old && was.number == at.number) {
            if (to != from)
                memcpy(fits, from->fits + old_fit, at.shape->trajectory_count * sizeof *fits);
            layout_advance(at.shape, old->words + was.word, self->tick - old->tick, block);
            capture_again(self, to->entity, at, block, fits);
        } else {
            capture_afresh(self, to->entity, at, block, fits);
        }
        to->moving |= part_moves(at.shape, block);
        fits += at.shape->trajectory_count;
    }
}

static const layout *layout_of(const history *self, uint32_t number, audience to)
{
    return &self->types->components.components.items[number].layouts[to];
}

/* Leaves in `numbers`, in order, the components of the entity that the audience receives. */
static void list_components(history *self, tw_entity entity, audience to)
{
    const schema *types = self->types;
    uint32_t *numbers = self->numbers.items;
    uint32_t all = ecs_components_of(types->world, entity, numbers, self->numbers.capacity);
    uint32_t count = 0;
    for (uint32_t i = 0; i < all; i++) {
        uint32_t number = types->wire_numbers.items[numbers[i]];
        if (number == SCHEMA_NOT_SYNCED ||
            !layout_reaches(types->components.components.items[number].description->sync, to))
            continue;
        uint32_t at = count++;
        for (; at > 0 && numbers[at - 1] > number; at--)
            numbers[at] = numbers[at - 1];
        numbers[at] = number;
    }

    uint32_t bytes = 0;
    self->numbers.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t more = layout_of(self, numbers[i], to)->byte_count;
        if (bytes + more > TW_MAX_SYNCED_BYTES) {
            warn(self, entity, numbers[i], NULL);
            continue;
        }
        bytes += more;
        numbers[self->numbers.count++] = numbers[i];
    }
}

static bool has_listed_components(const history *self, const version *state)
{
    const catalog *components = &self->types->components;
    part at = part_first(components, state);
    for (uint32_t i = 0; i < self->numbers.count; i++, at = part_next(components, state, at))
        if (at.number != self->numbers.items[i])
            return false;
    return at.number == PART_END;
}

/* A replica for the listed components, with a version that has their numbers and no values yet. */
static replica *create_listed(history *self, tw_entity entity, audience to, uint8_t teleports)
{
    uint32_t word_count = 0;
    uint32_t fit_count = 0;
    for (uint32_t i = 0; i < self->numbers.count; i++) {
        word_count += 1 + layout_of(self, self->numbers.items[i], to)->word_count;
        fit_count += layout_of(self, self->numbers.items[i], to)->trajectory_count;
    }
    version *first = version_create(&self->blocks, word_count);
    replica *made = first ? pool_take(&self->blocks, replica_size(fit_count)) : NULL;
    if (!made) {
        version_destroy_chain(&self->blocks, first);
        return NULL;
    }

    *made = (replica){
        .entity = entity, .newest = first, .fit_count = fit_count, .teleports = teleports
    };
    first->audience = (uint8_t)to;
    for (uint32_t i = 0, word = 0; i < self->numbers.count; i++) {
        first->words[word] = self->numbers.items[i];
        word += 1 + layout_of(self, self->numbers.items[i], to)->word_count;
    }
    return made;
}

replica *history_start(history *self, tw_entity entity, audience to, uint8_t teleports)
{
    list_components(self, entity, to);
    replica *made = create_listed(self, entity, to, teleports);
    if (made)
        fill_version(self, made, NULL, NULL);
    return made;
}

static bool add_version(history *self, replica **captured, bool reshaped)
{
    replica *from = *captured;
    version *old = from->newest;
    if (!array_reserve(&self->replaced, self->replaced.count + 1))
        return false;

    replica *to = from;
    if (reshaped) {
        to = create_listed(self, from->entity, old->audience, from->teleports);
        if (!to)
            return false;
    } else {
        version *copy = version_copy(&self->blocks, old);
        if (!copy)
            return false;
        to->newest = copy;
    }

    fill_version(self, to, from, to->teleports == old->teleports ? old : NULL);
    to->newest->next = old;
    self->replaced.items[self->replaced.count++] = old;
    self->replaced_on[self->tick % VERSION_GRACE_TICKS]++;
    if (reshaped)
        pool_give(&self->blocks, from, replica_size(from->fit_count));
    *captured = to;
    return true;
}

bool history_capture(history *self, replica **captured, uint32_t written)
{
    replica *of = *captured;
    bool changed = observe(self, of, written);
    bool reshaped = false;
    if (written & WRITTEN_OUTLINE) {
        list_components(self, of->entity, of->newest->audience);
        reshaped = !has_listed_components(self, of->newest);
        changed |= reshaped || of->teleports != of->newest->teleports ||
                   of->newest->steered !=
                       schema_is_steered(self->types, of->entity, of->newest->audience) ||
                   of->newest->parent != ecs_parent(self->types->world, of->entity);
    }
    return !changed || add_version(self, captured, reshaped);
}
