#include "server/replication/capture/history.h"

#include "common/base/prefetch.h"
#include "protocol/codec/quat.h"

#include <assert.h>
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

static version *newest_of(replica *captured)
{
    return (version *)(captured + 1);
}

static fit *fits_of(replica *captured)
{
    return (fit *)(newest_of(captured)->words + newest_of(captured)->word_count);
}

static size_t replica_size(const capture_plan *plan)
{
    return sizeof(replica) + version_size(plan->word_count) + plan->track_count * sizeof(fit);
}

void history_destroy_replica(history *self, replica *captured)
{
    capture_plan *plan = captured->plan;
    pool_release(&self->replicas, captured, replica_size(plan));
    plan_release(&self->plans, plan);
}

/* `faulty` is NULL if the component takes its entity over the size limit. */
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

void history_check_values(history *self, tw_entity entity, uint32_t ecs_number)
{
    uint32_t number = self->types->wire_numbers.items[ecs_number];
    if (number == SCHEMA_NOT_SYNCED)
        return;
    const layout *fields = schema_layout(self->types, number, AUDIENCE_OWNER);
    const void *data = schema_value(self->types, entity, number);
    for (uint32_t i = 0; i < fields->leaves.count; i++)
        if (!leaf_capture(&fields->leaves.items[i], data, self->block.items))
            warn(self, entity, number, &fields->leaves.items[i]);
}

static inline double read_track(history *self, tw_entity entity, const plan_track *track,
                                const void *data)
{
    double value;
    if (!leaf_read_real(track->field.described, data, &value))
        warn(self, entity, track->number, track->field.described);
    return value;
}

/* Gives every fit this tick's value. `stepped` says whether any other field changed. True if any
 * trajectory is outside its tolerance. */
static bool observe_tracks(history *self, replica *captured, bool stepped)
{
    const version *newest = newest_of(captured);
    uint64_t elapsed = self->tick - newest->tick;
    fit_tick now = { (uint32_t)self->tick - captured->observed_tick - 1, .stepped = stepped };
    captured->observed_tick = (uint32_t)self->tick;

    fit *state = fits_of(captured);
    const ecs_component *source = NULL;
    const void *data = NULL;
    const plan_track *track = captured->plan->tracks, *end = track + captured->plan->track_count;
    for (; track < end; track++, state++) {
        if (track->source != source)
            data = ecs_value_of(self->types->world, captured->entity, source = track->source);
        /* A removed component counts as at rest. Its fit dates from the last tick that was
         * observed, and private writes can decide which that was. */
        if (!data)
            *state = (fit){ 0 };
        else
            now.refitted |=
                fit_observe(state, &track->field, read_track(self, captured->entity, track, data),
                            now.skipped, trajectory_at(newest->words + track->word, elapsed));
    }
    fit_policy_update(&captured->policy, fits_of(captured), captured->plan->track_count, now);
    return now.refitted;
}

static bool capture_leaf(const leaf *field, const void *data, uint64_t *block)
{
    if (field->kind != LEAF_QUAT)
        return leaf_capture(field, data, block);
    tw_value value;
    bool is_valid = leaf_read(field, data, &value);
    block[field->word] = quat_pack_coarsely(value.as.quat, field->width);
    return is_valid;
}

/* Captures a component into the newest version, except for its trajectories. */
static void capture_stepped(history *self, replica *captured, const plan_part *planned)
{
    uint64_t *block = newest_of(captured)->words + planned->word;
    const void *data = ecs_value_of(self->types->world, captured->entity, planned->source);
    for (uint32_t i = 0; data && i < planned->fields->leaves.count; i++) {
        const leaf *field = &planned->fields->leaves.items[i];
        if (field->kind != LEAF_TRAJECTORY && !capture_leaf(field, data, block))
            warn(self, captured->entity, planned->number, field);
    }
}

/* The usual case, which needs no capture: a captured value is in range, so an equal one is too. */
static bool is_unchanged_integer(const leaf *field, const void *data, const uint64_t *block)
{
    return field->kind == LEAF_INTEGER && !field->count_distance &&
           scalar_load((const char *)data + field->offset, field->type, field->size) ==
               block[field->word];
}

static bool stepped_differs(history *self, const replica *captured, const plan_part *planned)
{
    const void *data = ecs_value_of(self->types->world, captured->entity, planned->source);
    const uint64_t *block = replica_newest(captured)->words + planned->word;
    const leaf *field = planned->fields->leaves.items, *end = field + planned->fields->leaves.count;
    bool differs = false;
    for (; data && field < end; field++) {
        if (field->kind == LEAF_TRAJECTORY || is_unchanged_integer(field, data, block))
            continue;
        if (!capture_leaf(field, data, self->block.items))
            warn(self, captured->entity, planned->number, field);
        for (uint32_t word = field->word; word < field->word + leaf_word_count(field); word++)
            differs |= self->block.items[word] != block[word];
    }
    return differs;
}

/* Updates the newest version's values in place, and makes it this tick's version. */
static void update_newest(history *self, replica *captured, uint32_t written)
{
    const capture_plan *plan = captured->plan;
    version *newest = newest_of(captured);
    bool as_points = fit_policy_wants_points(captured->policy);
    captured->moving = false;
    for (uint32_t i = 0; i < plan->track_count; i++) {
        uint64_t *words = newest->words + plan->tracks[i].word;
        words[TRAJECTORY_VALUE] = trajectory_at(words, self->tick - newest->tick);
        fit_update(&fits_of(captured)[i], &plan->tracks[i].field, as_points, words);
        captured->moving |= words[TRAJECTORY_RATE] != 0;
    }
    for (uint32_t i = 0; i < plan->part_count; i++)
        if (written & plan->parts[i].stepped_bit)
            capture_stepped(self, captured, &plan->parts[i]);
    newest->tick = self->tick;
}

/* Fills `numbers` with the sorted wire numbers of the components that the audience receives. */
static void list_components(history *self, tw_entity entity, audience to)
{
    const schema *types = self->types;
    uint32_t *numbers = self->numbers.items;
    uint32_t total = ecs_components_of(types->world, entity, numbers, self->numbers.capacity);
    uint32_t count = 0;
    for (uint32_t i = 0; i < total; i++) {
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
static void capture_all_fields(history *self, replica *captured)
{
    const capture_plan *plan = captured->plan;
    uint64_t *words = newest_of(captured)->words;
    for (uint32_t i = 0; i < plan->part_count; i++) {
        words[plan->parts[i].word - 1] = plan->parts[i].number;
        capture_stepped(self, captured, &plan->parts[i]);
    }
    for (uint32_t i = 0; i < plan->track_count; i++) {
        const plan_track *track = &plan->tracks[i];
        const void *data = ecs_value_of(self->types->world, captured->entity, track->source);
        const leaf *field = track->field.described;
        fits_of(captured)[i] =
            fit_start(&track->field, read_track(self, captured->entity, track, data));
        leaf_capture(field, data, words + track->word - field->word);
    }
}

replica *history_create_replica(history *self, tw_entity entity, audience to, uint8_t teleports)
{
    list_components(self, entity, to);
    capture_plan *plan = plan_acquire(&self->plans, self->types, &self->numbers, to);
    if (!plan)
        return NULL;
    replica *created = pool_allocate(&self->replicas, replica_size(plan));
    if (!created) {
        plan_release(&self->plans, plan);
        return NULL;
    }

    *created = (replica){ .entity = entity,
                          .plan = plan,
                          .observed_tick = (uint32_t)self->tick,
                          .policy = fit_policy_start(),
                          .teleports = teleports };
    *newest_of(created) = (version){ .tick = self->tick,
                                     .parent = ecs_parent(self->types->world, entity),
                                     .word_count = (uint16_t)plan->word_count,
                                     .takes_input = schema_gets_input(self->types, entity, to),
                                     .audience = (uint8_t)to,
                                     .teleports = teleports };
    capture_all_fields(self, created);
    return created;
}

/* Whether its components, parent, teleport count or input flag changed. */
static bool structure_changed(history *self, const replica *captured)
{
    const version *newest = replica_newest(captured);
    list_components(self, captured->entity, newest->audience);
    return !plan_has_components(captured->plan, &self->numbers) ||
           captured->teleports != newest->teleports ||
           newest->takes_input !=
               schema_gets_input(self->types, captured->entity, newest->audience) ||
           newest->parent != ecs_parent(self->types->world, captured->entity);
}

/* Copies to a new replica the trajectories that the old one also has. */
static void copy_trajectories(history *self, replica *created, replica *from)
{
    const version *old = newest_of(from);
    const plan_track *old_track = from->plan->tracks, *end = old_track + from->plan->track_count;
    for (uint32_t i = 0; i < created->plan->track_count; i++) {
        const plan_track *track = &created->plan->tracks[i];
        while (old_track < end && old_track->number < track->number)
            old_track++;
        if (old_track == end || old_track->field.described != track->field.described)
            continue;
        uint64_t *words = newest_of(created)->words + track->word;
        words[TRAJECTORY_VALUE] =
            trajectory_at(old->words + old_track->word, self->tick - old->tick);
        words[TRAJECTORY_RATE] = old->words[old_track->word + TRAJECTORY_RATE];
        fits_of(created)[i] = fits_of(from)[old_track - from->plan->tracks];
        old_track++;
    }
    created->policy = from->policy;
    update_newest(self, created, WRITTEN_NOTHING);
}

bool history_capture(history *self, replica **captured, uint32_t written)
{
    replica *current = *captured;
    assert(replica_newest(current)->tick < self->tick);
    bool changed = false;
    const plan_part *planned = current->plan->parts, *end = planned + current->plan->part_count;
    for (; planned < end; planned++)
        if (written & planned->stepped_bit)
            changed |= stepped_differs(self, current, planned);
    changed |= observe_tracks(self, current, changed);
    bool restructured = (written & WRITTEN_STRUCTURE) && structure_changed(self, current);
    if (!changed && !restructured)
        return true;

    /* Clients that are a few ticks behind will soon use the previous version as a baseline. */
    prefetch(newest_of(current)->next, 2 * CACHE_LINE);
    version *replaced = archive_keep(&self->replaced, newest_of(current), self->tick);
    if (!replaced)
        return false;
    if (restructured) {
        replica *created =
            history_create_replica(self, current->entity, current->plan->to, current->teleports);
        if (!created)
            return false;
        /* After a teleport, every trajectory starts at rest. */
        if (current->teleports == replaced->teleports)
            copy_trajectories(self, created, current);
        history_destroy_replica(self, current);
        *captured = current = created;
    } else {
        update_newest(self, current, written);
    }
    newest_of(current)->next = replaced;
    return true;
}
