#include "server/replication/history.h"

#include "common/base/prefetch.h"

#include <inttypes.h>

enum { TICKS_BETWEEN_WARNINGS = 1800 };

bool history_init(history *self)
{
    for (uint32_t i = 0; i < self->types->sources.count; i++)
        if (!array_reserve(&self->block, schema_layout(self->types, i, AUDIENCE_OWNER)->word_count))
            return false;
    return array_reserve(&self->numbers, ecs_component_count(self->types->world));
}

void history_free(history *self)
{
    archive_free(&self->replaced);
    pool_free(&self->replicas);
    plan_table_free(&self->plans);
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

static size_t replica_size(const plan *steps)
{
    return sizeof(replica) + version_size(steps->word_count) + steps->track_count * sizeof(fit);
}

void history_drop(history *self, replica *dropped)
{
    plan *steps = dropped->steps;
    pool_give(&self->replicas, dropped, replica_size(steps));
    plan_release(&self->plans, steps);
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
    const layout *shape = schema_layout(self->types, number, AUDIENCE_OWNER);
    const void *data = schema_value(self->types, entity, number);
    for (uint32_t i = 0; i < shape->leaves.count; i++)
        if (!leaf_capture(&shape->leaves.items[i], data, self->block.items))
            warn(self, entity, number, &shape->leaves.items[i]);
}

static const void *value_of(const history *self, const replica *of, const ecs_component *source)
{
    return ecs_value_of(self->types->world, of->entity, source);
}

/* Shows every fit this tick's truth. True if a trajectory has strayed from it. */
static bool observe_tracks(history *self, replica *of)
{
    const version *newest = newest_of(of);
    uint64_t elapsed = self->tick - newest->tick;
    uint32_t skipped = (uint32_t)self->tick - of->observed_tick - 1;
    of->observed_tick = (uint32_t)self->tick;

    bool strayed = false;
    fit *state = fits_of(of);
    const plan_track *track = of->steps->tracks, *end = track + of->steps->track_count;
    for (; track < end; track++, state++) {
        const void *data = value_of(self, of, track->source);
        if (!data)
            continue;
        double value;
        if (!leaf_read_real(track->field, data, &value))
            warn(self, of->entity, track->number, track->field);
        strayed |= fit_observe(state, track->field, value, skipped,
                               trajectory_at(newest->words + track->word, elapsed));
    }
    return strayed;
}

/* Captures a component into `block`, but for its trajectories. */
static void capture_plain(history *self, const replica *of, const plan_part *each, uint64_t *block)
{
    const void *data = value_of(self, of, each->source);
    for (uint32_t i = 0; data && i < each->shape->leaves.count; i++) {
        const leaf *field = &each->shape->leaves.items[i];
        if (field->kind != LEAF_TRAJECTORY && !leaf_capture(field, data, block))
            warn(self, of->entity, each->number, field);
    }
}

static bool plain_differs(history *self, const replica *of, const plan_part *each)
{
    const void *data = value_of(self, of, each->source);
    const uint64_t *block = replica_newest(of)->words + each->word;
    const leaf *field = each->shape->leaves.items, *end = field + each->shape->leaves.count;
    bool differs = false;
    for (; data && field < end; field++) {
        if (field->kind == LEAF_TRAJECTORY)
            continue;
        if (!leaf_capture(field, data, self->block.items))
            warn(self, of->entity, each->number, field);
        for (uint32_t word = field->word; word < field->word + leaf_word_count(field); word++)
            differs |= self->block.items[word] != block[word];
    }
    return differs;
}

/* True if the newest version no longer stands for the entity's values. */
static bool observe(history *self, replica *of, uint32_t written)
{
    bool changed = observe_tracks(self, of);
    const plan_part *each = of->steps->parts, *end = each + of->steps->part_count;
    for (; each < end; each++)
        if (written & each->plain_write)
            changed |= plain_differs(self, of, each);
    return changed;
}

/* Turns the newest version into this tick's, as far as its values go. */
static void revise(history *self, replica *of, uint32_t written)
{
    const plan *steps = of->steps;
    version *newest = newest_of(of);
    of->moving = false;
    for (uint32_t i = 0; i < steps->track_count; i++) {
        uint64_t *words = newest->words + steps->tracks[i].word;
        words[TRAJECTORY_VALUE] = trajectory_at(words, self->tick - newest->tick);
        fit_update(&fits_of(of)[i], steps->tracks[i].field, words);
        of->moving |= words[TRAJECTORY_RATE] != 0;
    }
    for (const plan_part *each = steps->parts; each < steps->parts + steps->part_count; each++)
        if (written & each->plain_write)
            capture_plain(self, of, each, newest->words + each->word);
    newest->tick = self->tick;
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
        uint32_t more = schema_layout(types, numbers[i], to)->byte_count;
        if (bytes + more > TW_MAX_SYNCED_BYTES) {
            warn(self, entity, numbers[i], NULL);
            continue;
        }
        bytes += more;
        numbers[self->numbers.count++] = numbers[i];
    }
}

/* Every trajectory starts at rest. */
static void capture_afresh(history *self, replica *of)
{
    const plan *steps = of->steps;
    uint64_t *words = newest_of(of)->words;
    for (const plan_part *each = steps->parts; each < steps->parts + steps->part_count; each++) {
        words[each->word - 1] = each->number;
        capture_plain(self, of, each, words + each->word);
    }
    for (uint32_t i = 0; i < steps->track_count; i++) {
        const plan_track *track = &steps->tracks[i];
        const void *data = value_of(self, of, track->source);
        double value;
        if (!leaf_read_real(track->field, data, &value))
            warn(self, of->entity, track->number, track->field);
        leaf_capture(track->field, data, words + track->word - track->field->word);
        fits_of(of)[i] = fit_start(track->field, value);
    }
}

replica *history_start(history *self, tw_entity entity, audience to, uint8_t teleports)
{
    list_components(self, entity, to);
    plan *steps = plan_take(&self->plans, self->types, &self->numbers, to);
    if (!steps)
        return NULL;
    replica *made = pool_take(&self->replicas, replica_size(steps));
    if (!made) {
        plan_release(&self->plans, steps);
        return NULL;
    }

    *made = (replica){ .entity = entity,
                       .steps = steps,
                       .observed_tick = (uint32_t)self->tick,
                       .teleports = teleports };
    *newest_of(made) = (version){ .tick = self->tick,
                                  .parent = ecs_parent(self->types->world, entity),
                                  .word_count = (uint16_t)steps->word_count,
                                  .steered = schema_is_steered(self->types, entity, to),
                                  .audience = (uint8_t)to,
                                  .teleports = teleports };
    capture_afresh(self, made);
    return made;
}

/* Whether anything of it but values changed. */
static bool has_new_outline(history *self, const replica *of)
{
    const version *newest = replica_newest(of);
    list_components(self, of->entity, newest->audience);
    return !plan_lists(of->steps, &self->numbers) || of->teleports != newest->teleports ||
           newest->steered != schema_is_steered(self->types, of->entity, newest->audience) ||
           newest->parent != ecs_parent(self->types->world, of->entity);
}

/* Gives a new replica the trajectories that the old one has too, in place of ones at rest. */
static void carry_on(history *self, replica *made, replica *from)
{
    const version *old = newest_of(from);
    const plan_track *was = from->steps->tracks, *end = was + from->steps->track_count;
    for (uint32_t i = 0; i < made->steps->track_count; i++) {
        const plan_track *track = &made->steps->tracks[i];
        while (was < end && was->number < track->number)
            was++;
        if (was == end || was->field != track->field)
            continue;
        uint64_t *words = newest_of(made)->words + track->word;
        words[TRAJECTORY_VALUE] = trajectory_at(old->words + was->word, self->tick - old->tick);
        words[TRAJECTORY_RATE] = old->words[was->word + TRAJECTORY_RATE];
        fits_of(made)[i] = fits_of(from)[was - from->steps->tracks];
        was++;
    }
    revise(self, made, WRITTEN_NOTHING);
}

/* Moves it to a replica with its new outline. No trajectory carries on past a teleport. */
static bool rebuild(history *self, replica **captured)
{
    replica *from = *captured;
    replica *made = history_start(self, from->entity, from->steps->to, from->teleports);
    if (!made)
        return false;
    if (from->teleports == newest_of(from)->teleports)
        carry_on(self, made, from);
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

    /* Clients that are a few ticks behind are about to build on the one before. */
    prefetch(newest_of(*captured)->next, 2 * CACHE_LINE);
    version *old = archive_keep(&self->replaced, newest_of(*captured), self->tick);
    if (!old || (reshaped && !rebuild(self, captured)))
        return false;
    if (!reshaped)
        revise(self, *captured, written);
    newest_of(*captured)->next = old;
    return true;
}
