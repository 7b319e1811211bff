#include "client_lib/core/mirror.h"

#include "protocol/codec/block.h"

static bool add_column(mirror *self, uint32_t number, bool bound, const tw_component *held,
                       error *problem)
{
    column_pair *pair = &self->columns.items[number];
    if (!map_put(&self->column_places, (uintptr_t)held, 2 * number + bound))
        return error_fail(problem, "out of memory");
    return column_init(bound ? &pair->bound : &pair->described, &self->components, number, held,
                       problem);
}

bool mirror_describe_columns(mirror *self, error *problem)
{
    uint32_t count = self->components.components.count;
    if (!array_extend(&self->columns, count) || !array_extend(&self->component_bits, count))
        return error_fail(problem, "out of memory");
    for (uint32_t i = 0; i < self->columns.count; i++)
        if (!add_column(self, i, false, self->components.components.items[i].description, problem))
            return false;
    return true;
}

bool mirror_bind(mirror *self, const tw_component *held, error *problem)
{
    uint32_t number = catalog_find(&self->components, held->name);
    if (number == self->columns.count)
        return error_fail(problem, "the server syncs no component %s", held->name);
    if (self->columns.items[number].bound.held)
        return error_fail(problem, "the client's options list %s twice", held->name);
    return add_column(self, number, true, held, problem);
}

void mirror_free(mirror *self)
{
    for (uint32_t i = 0; i < self->by_handle.count; i++)
        version_destroy_chain(&self->blocks, self->by_handle.items[i].newest);
    for (uint32_t i = 0; i < self->columns.count; i++) {
        column_free(&self->columns.items[i].described);
        column_free(&self->columns.items[i].bound);
    }
    array_free(&self->columns);
    array_free(&self->component_bits);
    map_free(&self->column_places);
    array_free(&self->by_handle);
    array_free(&self->ids);
    map_free(&self->handles);
    array_free(&self->changes);
    pool_free(&self->blocks);
    catalog_free(&self->components);
}

static bool queue(mirror *self, tw_entity entity, enum tw_change_kind kind,
                  const tw_component *component)
{
    tw_change change = {
        .entity = entity, .tick = self->tick, .kind = kind, .component = component
    };
    return array_push(&self->changes, change);
}

static bool change_component(mirror *self, uint32_t handle, tw_entity entity, uint32_t number,
                             enum tw_change_kind kind)
{
    column_pair *pair = &self->columns.items[number];
    return column_follow(&pair->described, handle, entity, kind) &&
           column_follow(&pair->bound, handle, entity, kind) &&
           queue(self, entity, kind, pair->bound.held ? pair->bound.held : pair->described.held);
}

/* Either version may be NULL. */
static bool change_components(mirror *self, uint32_t handle, tw_entity entity,
                              const version *before, const version *after)
{
    const catalog *components = &self->components;
    part old = part_first(components, before);
    part new = part_first(components, after);
    while (old.number != PART_END || new.number != PART_END) {
        uint32_t number = old.number < new.number ? old.number : new.number;
        enum tw_change_kind kind = old.number != number   ? TW_ADDED
                                   : new.number != number ? TW_REMOVED
                                                          : TW_CHANGED;
        bool same =
            kind == TW_CHANGED && old.shape->word_count == new.shape->word_count &&
            !block_differs(new.shape, after->words + new.word,
                           (baseline){ before->words + old.word, after->tick - before->tick });
        if (!same && !change_component(self, handle, entity, number, kind))
            return false;
        if (kind != TW_ADDED)
            old = part_next(components, before, old);
        if (kind != TW_REMOVED)
            new = part_next(components, after, new);
    }
    return true;
}

static bool spawn(mirror *self, uint32_t handle, tw_entity entity, version *state)
{
    self->by_handle.items[handle] = (mirrored){ state, self->ids.count };
    return array_push(&self->ids, entity) && map_put(&self->handles, entity, handle) &&
           queue(self, entity, TW_SPAWNED, NULL) &&
           change_components(self, handle, entity, NULL, state);
}

static bool despawn(mirror *self, uint32_t handle, enum tw_change_kind kind)
{
    mirrored *held = &self->by_handle.items[handle];
    tw_entity entity = self->ids.items[held->place];
    if (!change_components(self, handle, entity, held->newest, NULL) ||
        !queue(self, entity, kind, NULL))
        return false;

    tw_entity moved = self->ids.items[--self->ids.count];
    self->ids.items[held->place] = moved;
    self->by_handle.items[map_get(&self->handles, moved)].place = held->place;
    map_remove(&self->handles, entity);
    version_destroy_chain(&self->blocks, held->newest);
    held->newest = NULL;
    return true;
}

/* Keeps the versions that the server may yet name: those that are older than the newest, of the
 * same audience, no older than the baseline just named, and still within their grace. */
static void forget_versions(mirror *self, version *newest, const version *named)
{
    version *kept = newest;
    while (kept->older && kept != named && self->tick - kept->tick <= VERSION_GRACE_TICKS) {
        version *older = kept->older;
        if (older->tick < kept->tick && older->audience == kept->audience) {
            kept = older;
            continue;
        }
        kept->older = older->older;
        version_destroy(&self->blocks, older);
    }
    version_destroy_chain(&self->blocks, kept->older);
    kept->older = NULL;
}

static bool update(mirror *self, uint32_t handle, const record *read)
{
    mirrored *held = &self->by_handle.items[handle];
    tw_entity entity = self->ids.items[held->place];
    const version *before = held->newest;
    version *after = read->state;
    after->older = held->newest;
    held->newest = after;

    bool queued =
        change_components(self, handle, entity, before, after) &&
        (before->parent == after->parent || queue(self, entity, TW_REPARENTED, NULL)) &&
        (before->teleports == after->teleports || queue(self, entity, TW_TELEPORTED, NULL));
    forget_versions(self, after, read->base);
    return queued;
}

bool mirror_apply(mirror *self, uint32_t handle, bit_reader *reader, error *problem)
{
    if (!array_extend(&self->by_handle, handle + 1))
        return error_fail(problem, "out of memory");
    version *held = self->by_handle.items[handle].newest;
    record_sink sink = { &self->components, self->tick, held, &self->blocks,
                         self->component_bits.items };
    record read;
    if (!record_get(reader, &sink, &read, problem))
        return false;
    if (read.kind == RECORD_FULL &&
        map_get(&self->handles, read.entity) != (held ? handle : MAP_ABSENT)) {
        version_destroy_chain(&self->blocks, read.state);
        return error_fail(problem, "a record gives an entity the wrong handle");
    }

    bool applied;
    if (read.state)
        applied = held ? update(self, handle, &read) : spawn(self, handle, read.entity, read.state);
    else /* Its spawn may have been lost. */
        applied =
            !held || despawn(self, handle, read.kind == RECORD_LEFT ? TW_LEFT_VIEW : TW_DESPAWNED);
    return applied || error_fail(problem, "out of memory");
}

const version *mirror_find(const mirror *self, tw_entity entity)
{
    uint32_t handle = map_get(&self->handles, entity);
    return handle == MAP_ABSENT ? NULL : self->by_handle.items[handle].newest;
}

static const uint64_t *block_of(const mirror *self, const version *state, uint32_t number)
{
    part cursor = part_first(&self->components, state);
    return part_seek(&self->components, state, &cursor, number);
}

column *mirror_column(mirror *self, const tw_component *component, error *problem)
{
    uint32_t place = map_get(&self->column_places, (uintptr_t)component);
    if (place == MAP_ABSENT) {
        error_set(problem, "%s is not among the synced components in the client's options",
                  component ? component->name : "NULL");
        return NULL;
    }
    column_pair *pair = &self->columns.items[place / 2];
    column *values = place % 2 ? &pair->bound : &pair->described;
    if (values->in_use)
        return values;

    values->in_use = true;
    for (uint32_t handle = 0; handle < self->by_handle.count; handle++) {
        const mirrored *held = &self->by_handle.items[handle];
        if (block_of(self, held->newest, values->number) &&
            !column_follow(values, handle, self->ids.items[held->place], TW_ADDED)) {
            column_empty(values);
            error_set(problem, "out of memory");
            return NULL;
        }
    }
    return values;
}

const void *mirror_refresh(mirror *self, column *values, uint32_t row)
{
    column_row *state = &values->rows.items[row];
    void *value = column_value(values, row);
    if (self->tick < state->stale_from)
        return value;

    const version *newest = self->by_handle.items[state->handle].newest;
    const uint64_t *block = block_of(self, newest, values->number);
    const layout *shape = &values->layouts[newest->audience];
    if (!block) /* Memory ran out halfway through a change. */
        return value;
    if (state->stale_from == 0)
        memset(value, 0, values->held->size);
    layout_store(shape, block, self->tick - newest->tick, value);
    state->stale_from = part_moves(shape, block) ? self->tick + 1 : UINT64_MAX;
    return value;
}
