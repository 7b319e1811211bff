#include "client_lib/core/mirror.h"

#include "protocol/base/prefetch.h"

enum { MAX_LIVELY = 128, FETCHED_HANDLES = 512, FETCHED_DEPTH = 4 };

void mirror_clear(mirror *self)
{
    for (uint32_t i = 0; i < self->by_handle.count; i++)
        version_destroy_chain(&self->blocks, self->by_handle.items[i].newest);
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
    for (uint32_t i = 0; i < self->lively.count; i++)
        chains[i] = self->by_handle.items[self->lively.items[i]].newest;
    for (uint32_t depth = 0; depth < FETCHED_DEPTH; depth++)
        for (uint32_t i = 0; i < self->lively.count; i++) {
            if (depth && chains[i])
                chains[i] = chains[i]->older;
            if (chains[i])
                prefetch(chains[i], 3 * CACHE_LINE);
        }
    self->lively.count = 0;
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

bool mirror_apply(mirror *self, uint32_t handle, bit_reader *reader, record *read, error *problem)
{
    if (!array_extend(&self->by_handle, handle + 1) ||
        (self->lively.count < MAX_LIVELY && !array_push(&self->lively, handle)))
        return error_fail(problem, "out of memory");
    mirrored *held = &self->by_handle.items[handle];
    record_sink sink = { &self->components, self->tick, held->newest, &self->blocks,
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
        version_destroy_chain(&self->blocks, held->newest);
        *held = (mirrored){ 0 };
        return true;
    }
    bool is_new = !held->newest;
    read->state->older = held->newest;
    *held = (mirrored){ read->entity, read->state };
    forget_versions(self, read->state, read->base);
    return !is_new || map_put(&self->handles, read->entity, handle) ||
           error_fail(problem, "out of memory");
}

const version *mirror_find(const mirror *self, tw_entity entity)
{
    uint32_t handle = map_get(&self->handles, entity);
    return handle == MAP_ABSENT ? NULL : self->by_handle.items[handle].newest;
}
