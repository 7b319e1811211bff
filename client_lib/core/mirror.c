#include "client_lib/core/mirror.h"

#include "common/base/prefetch.h"

#include <assert.h>

enum { MAX_RECENT_HANDLES = 128, PREFETCHED_ENTRIES = 512 };

void mirror_clear(mirror *self)
{
    for (uint32_t i = 0; i < self->entries.count; i++)
        version_destroy_chain(&self->blocks, self->entries.items[i].oldest);
    array_free(&self->entries);
    array_free(&self->recent_handles);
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
    assert((int64_t)(tick - self->tick) > 0);
    self->tick = tick;
    uint32_t count = self->entries.count;
    prefetch(self->entries.items,
             (count < PREFETCHED_ENTRIES ? count : PREFETCHED_ENTRIES) * sizeof(mirror_entry));

    /* Two passes, so that following one list does not wait for memory before the next starts. */
    for (uint32_t i = 0; i < self->recent_handles.count; i++) {
        const mirror_entry *entry = &self->entries.items[self->recent_handles.items[i]];
        prefetch(entry->newest, 3 * CACHE_LINE);
        prefetch(entry->oldest, 3 * CACHE_LINE);
    }
    for (uint32_t i = 0; i < self->recent_handles.count; i++) {
        const mirror_entry *entry = &self->entries.items[self->recent_handles.items[i]];
        if (entry->oldest != entry->newest)
            prefetch(entry->oldest->next, 3 * CACHE_LINE);
    }
    self->recent_handles.count = 0;
}

/* The server never uses a baseline older than the one that it just used, or one that was replaced
 * more than VERSION_GRACE_TICKS ago. The adaptive coding also needs the tick before it. */
static void drop_old_versions(mirror *self, mirror_entry *entry, const version *base)
{
    /* The base itself may be dropped, if its record took long to arrive in fragments. */
    uint64_t base_tick = base ? base->tick : 0;
    while (entry->oldest != entry->newest &&
           (entry->oldest->tick + self->adaptive < base_tick ||
            self->tick - entry->oldest->next->tick > VERSION_GRACE_TICKS)) {
        version *dropped = entry->oldest;
        entry->oldest = dropped->next;
        version_destroy(&self->blocks, dropped);
    }
}

static void add_version(mirror *self, mirror_entry *entry, record *applied)
{
    version *state = applied->state;
    bool continues = entry->newest && entry->newest->audience == state->audience &&
                     entry->newest->tick <= state->tick;
    if (!continues) {
        version_destroy_chain(&self->blocks, entry->oldest);
        *entry = (mirror_entry){ applied->entity, state, state };
        return;
    }
    if (entry->newest->tick == state->tick) { /* it was sent again */
        version_destroy(&self->blocks, state);
        applied->state = entry->newest;
    } else {
        entry->newest->next = state;
        entry->newest = state;
    }
    drop_old_versions(self, entry, applied->base);
}

bool mirror_apply(mirror *self, const snapshot_header *header, uint32_t handle, bit_reader *reader,
                  record *applied, error *problem)
{
    if (!array_extend(&self->entries, handle + 1) ||
        (self->recent_handles.count < MAX_RECENT_HANDLES &&
         !array_push(&self->recent_handles, handle)))
        return error_fail(problem, "out of memory");
    mirror_entry *entry = &self->entries.items[handle];
    record_sink sink = { &self->components,
                         header->tick,
                         entry->oldest,
                         &self->blocks,
                         .component_bits = self->component_bits.items,
                         self->adaptive,
                         header->sequence,
                         header->unacked };
    if (!record_get(reader, &sink, applied, problem))
        return false;
    if (applied->kind == RECORD_FRAGMENT)
        return true;
    bool is_new = !entry->newest;
    if (applied->kind != RECORD_FULL) {
        applied->entity = entry->entity;
    } else if (map_get(&self->handles, applied->entity) != (is_new ? MAP_ABSENT : handle)) {
        version_destroy(&self->blocks, applied->state);
        return error_fail(problem, "a record gives an entity the wrong handle");
    }

    if (!applied->state) {
        map_remove(&self->handles, entry->entity);
        version_destroy_chain(&self->blocks, entry->oldest);
        *entry = (mirror_entry){ 0 };
        return true;
    }
    add_version(self, entry, applied);
    assert(applied->state == entry->newest && applied->entity == entry->entity);
    return !is_new || map_put(&self->handles, applied->entity, handle) ||
           error_fail(problem, "out of memory");
}

const version *mirror_find(const mirror *self, tw_entity entity)
{
    uint32_t handle = map_get(&self->handles, entity);
    return handle == MAP_ABSENT ? NULL : self->entries.items[handle].newest;
}
