#include "server/replication/history.h"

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

void history_free(history *self)
{
    archive_free(&self->replaced);
    pool_free(&self->replicas);
    array_free(&self->block);
    array_free(&self->numbers);
    map_free(&self->warned);
}

const version *history_baseline(const history *self, const replica *of, uint32_t tick)
{
    /* Past the grace, `next` points at a version that is gone. */
    for (const version *at = replica_newest(of);
         at->next && self->tick - at->tick < VERSION_GRACE_TICKS; at = at->next)
        if ((uint32_t)at->next->tick == tick)
            return at->next;
    return NULL;
}

static version *newest_of(replica *of)
{
    return (version *)(of + 1);
}

static fit *fits_of(replica *of)
{
    return (fit *)(newest_of(of)->words + newest_of(of)->word_count);
}

static size_t replica_size(uint32_t word_count, uint32_t fit_count)
{
    return sizeof(replica) + version_size(word_count) + fit_count * sizeof(fit);
}

void history_drop(history *self, replica *dropped)
{
    pool_give(&self->replicas, dropped,
              replica_size(newest_of(dropped)->word_count, dropped->fit_count));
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
    const version *newest = newest_of(of);
    uint64_t elapsed = self->tick - newest->tick;
    uint64_t skipped = self->tick - of->observed_tick - 1;
    of->observed_tick = self->tick;

    bool changed = false;
    fit *fits = fits_of(of);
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

/* Brings a block up to this tick from `elapsed` ticks ago. True if a trajectory has a rate. */
static bool revise_block(history *self, tw_entity entity, part at, uint64_t *block, const fit *fits,
                         uint64_t elapsed, uint32_t written)
{
    const void *data = written & written_component(at.number)
                           ? schema_value(self->types, entity, at.number)
                           : NULL;
    bool moving = false;
    for (uint32_t i = 0; i < at.shape->leaves.count; i++) {
        const leaf *each = &at.shape->leaves.items[i];
        uint64_t *words = block + each->word;
        if (each->kind == LEAF_TRAJECTORY) {
            words[TRAJECTORY_VALUE] = trajectory_at(words, elapsed);
            fit_update(fits++, each, words);
            moving |= words[TRAJECTORY_RATE] != 0;
        } else if (data) {
            leaf_capture(each, data, block);
        }
    }
    return moving;
}

/* Turns the newest version into this tick's, where only values have changed. */
static void revise(history *self, replica *of, uint32_t written)
{
    const catalog *components = &self->types->components;
    version *newest = newest_of(of);
    uint64_t elapsed = self->tick - newest->tick;
    const fit *fits = fits_of(of);
    bool moving = false;
    for (part at = part_first(components, newest); at.number != PART_END;
         at = part_next(components, newest, at)) {
        moving |=
            revise_block(self, of->entity, at, newest->words + at.word, fits, elapsed, written);
        fits += at.shape->trajectory_count;
    }
    newest->tick = self->tick;
    of->moving = moving;
}

/* Fills the blocks of a new replica. It carries on with those that `from` has too, if not NULL. */
static void fill(history *self, replica *made, replica *from, uint32_t written)
{
    const catalog *components = &self->types->components;
    version *first = newest_of(made);
    const version *old = from ? newest_of(from) : NULL;
    fit *fits = fits_of(made);
    uint32_t old_fit = 0;
    part was = part_first(components, old);
    for (part at = part_first(components, first); at.number != PART_END;
         at = part_next(components, first, at)) {
        for (; was.number < at.number; was = part_next(components, old, was))
            old_fit += was.shape->trajectory_count;
        uint64_t *block = first->words + at.word;
        if (old && was.number == at.number) {
            memcpy(block, old->words + was.word, at.shape->word_count * sizeof *block);
            memcpy(fits, fits_of(from) + old_fit, at.shape->trajectory_count * sizeof *fits);
            made->moving |=
                revise_block(self, made->entity, at, block, fits, self->tick - old->tick, written);
        } else {
            capture_afresh(self, made->entity, at, block, fits);
        }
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

/* A replica for the listed components, whose version has no values yet. */
static replica *create_listed(history *self, tw_entity entity, audience to, uint8_t teleports)
{
    uint32_t word_count = 0;
    uint32_t fit_count = 0;
    for (uint32_t i = 0; i < self->numbers.count; i++) {
        word_count += 1 + layout_of(self, self->numbers.items[i], to)->word_count;
        fit_count += layout_of(self, self->numbers.items[i], to)->trajectory_count;
    }
    replica *made = pool_take(&self->replicas, replica_size(word_count, fit_count));
    if (!made)
        return NULL;

    *made = (replica){ .entity = entity,
                       .observed_tick = self->tick,
                       .fit_count = fit_count,
                       .teleports = teleports };
    version *first = newest_of(made);
    *first = (version){ .tick = self->tick,
                        .parent = ecs_parent(self->types->world, entity),
                        .word_count = (uint16_t)word_count,
                        .steered = schema_is_steered(self->types, entity, to),
                        .audience = (uint8_t)to,
                        .teleports = teleports };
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
        fill(self, made, NULL, 0);
    return made;
}

/* Whether anything of it but values changed. It lists its components. */
static bool has_new_outline(history *self, const replica *of)
{
    const version *newest = replica_newest(of);
    list_components(self, of->entity, newest->audience);
    return !has_listed_components(self, newest) || of->teleports != newest->teleports ||
           newest->steered != schema_is_steered(self->types, of->entity, newest->audience) ||
           newest->parent != ecs_parent(self->types->world, of->entity);
}

/* Moves it to a replica with the listed components. No trajectory carries on past a teleport. */
static bool rebuild(history *self, replica **captured, uint32_t written)
{
    replica *from = *captured;
    const version *old = newest_of(from);
    replica *made = create_listed(self, from->entity, old->audience, from->teleports);
    if (!made)
        return false;
    fill(self, made, from->teleports == old->teleports ? from : NULL, written);
    history_drop(self, from);
    *captured = made;
    return true;
}

bool history_capture(history *self, replica **captured, uint32_t written)
{
    bool changed = observe(self, *captured, written);
    bool reshaped = (written & WRITTEN_OUTLINE) && has_new_outline(self, *captured);
    if (!changed && !reshaped)
        return true;

    version *old = archive_keep(&self->replaced, newest_of(*captured), self->tick);
    if (!old || (reshaped && !rebuild(self, captured, written)))
        return false;
    if (!reshaped)
        revise(self, *captured, written);
    newest_of(*captured)->next = old;
    return true;
}
