#include "client_lib/core/mirror.h"

#include "common/base/prefetch.h"

enum { MAX_LIVELY = 128, FETCHED_HANDLES = 512, FETCHED_DEPTH = 2 };

void mirror_clear(mirror *self)
{
    for (uint32_t i = 0; i < self->by_handle.count; i++)
        version_destroy_chain(&self->blocks, self->by_handle.items[i].oldest);
    array_free(&self->by_handle);
    array_free(&self->lively);
    map_free(&self->handles);
}

void mirror_free(mirror *self)
{
    mirror_clear(self);
    array_free(&self->component_bits);
    pool_free(&self->blocks);
    catalog_free(&self->components);
}

void mirror_begin_tick(mirror *self, uint64_t tick)
{
    self->tick = tick;
    uint32_t handles =
        self->by_handle.count < FETCHED_HANDLES ? self->by_handle.count : FETCHED_HANDLES;
    prefetch(self->by_handle.items, handles * sizeof(mirrored));

    /* Level by level, so that no fetch waits for another. */
    const version *chains[MAX_LIVELY];
    for (uint32_t i = 0; i < self->lively.count; i++) {
        chains[i] = self->by_handle.items[self->lively.items[i]].oldest;
        prefetch(self->by_handle.items[self->lively.items[i]].newest, 3 * CACHE_LINE);
    }
    for (uint32_t depth = 0; depth < FETCHED_DEPTH; depth++)
        for (uint32_t i = 0; i < self->lively.count; i++) {
            if (depth && chains[i])
                chains[i] = chains[i]->next;
            if (chains[i])
                prefetch(chains[i], 3 * CACHE_LINE);
        }
    self->lively.count = 0;
}

/* The server names no version from before the one that it just named, or past its grace. */
static void forget_versions(mirror *self, mirrored *held, const version *named)
{
    while (held->oldest != held->newest &&
           ((named && held->oldest->tick < named->tick) ||
            self->tick - held->oldest->next->tick > VERSION_GRACE_TICKS)) {
        version *spent = held->oldest;
        held->oldest = spent->next;
        version_destroy(&self->blocks, spent);
    }
}

static void keep_version(mirror *self, mirrored *held, record *read)
{
    version *state = read->state;
    bool continues = held->newest && held->newest->audience == state->audience &&
                     held->newest->tick <= state->tick;
    if (!continues) {
        version_destroy_chain(&self->blocks, held->oldest);
        *held = (mirrored){ read->entity, state, state };
        return;
    }
    if (held->newest->tick == state->tick) {
        version_destroy(&self->blocks, state);
        read->state = held->newest;
    } else {
        held->newest->next = state;
        held->newest = state;
    }
    forget_versions(self, held, read->base);
}

bool mirror_apply(mirror *self, uint32_t handle, bit_reader *reader, record *read, error *problem)
{
    if (!array_extend(&self->by_handle, handle + 1) ||
        (self->lively.count < MAX_LIVELY && !array_push(&self->lively, handle)))
        return error_fail(problem, "out of memory");
    mirrored *held = &self->by_handle.items[handle];
    record_sink sink = { &self->components, self->tick, held->oldest, &self->blocks,
                         self->component_bits.items };
    if (!record_get(reader, &sink, read, problem))
        return false;
    if (read->kind != RECORD_FULL) {
        read->entity = held->entity;
    } else if (map_get(&self->handles, read->entity) != (held->newest ? handle : MAP_ABSENT)) {
        version_destroy(&self->blocks, read->state);
        return error_fail(problem, "a record gives an entity the wrong handle");
    }

    if (!read->state) {
        map_remove(&self->handles, held->entity);
        version_destroy_chain(&self->blocks, held->oldest);
        *held = (mirrored){ 0 };
        return true;
    }
    bool is_new = !held->newest;
    keep_version(self, held, read);
    return !is_new || map_put(&self->handles, read->entity, handle) ||
           error_fail(problem, "out of memory");
}

const version *mirror_find(const mirror *self, tw_entity entity)
{
    uint32_t handle = map_get(&self->handles, entity);
    return handle == MAP_ABSENT ? NULL : self->by_handle.items[handle].newest;
}
