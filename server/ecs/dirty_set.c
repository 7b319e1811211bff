#include "server/ecs/dirty_set.h"

static bool cover(ecs_dirty_set *dirty, uint32_t index_bound)
{
    return array_extend(&dirty->summary, index_bound / 4096 + 1) &&
           array_extend(&dirty->words, index_bound / 64 + 1);
}

bool ecs_dirty_init(ecs_storage *storage, ecs_dirty_set *dirty, uint32_t tracks)
{
    dirty->tracks = tracks;
    return cover(dirty, storage->records.capacity) && array_push(&storage->dirty_sets, dirty);
}

static void remove_from(ecs_dirty_set **sets, uint32_t *count, const ecs_dirty_set *dirty)
{
    for (uint32_t i = 0; i < *count; i++)
        if (sets[i] == dirty)
            sets[i] = sets[--*count];
}

void ecs_dirty_release(ecs_storage *storage, ecs_dirty_set *dirty, ecs_component *component)
{
    remove_from(storage->dirty_sets.items, &storage->dirty_sets.count, dirty);
    if (component)
        remove_from(component->dirty_sets.items, &component->dirty_sets.count, dirty);
    array_free(&dirty->words);
    array_free(&dirty->summary);
}

ecs_dirty_set *ecs_dirty_create(ecs_storage *storage, uint32_t tracks)
{
    ecs_dirty_set *dirty = calloc(1, sizeof *dirty);
    if (!dirty || ecs_dirty_init(storage, dirty, tracks))
        return dirty;
    ecs_dirty_release(storage, dirty, NULL);
    free(dirty);
    return NULL;
}

bool ecs_dirty_subscribe(ecs_storage *storage, ecs_dirty_set *dirty, ecs_component *component)
{
    if (!array_push(&component->dirty_sets, dirty))
        return false;
    if (component->holders && dirty->tracks & ECS_WRITE)
        for (uint32_t index = 0; index < storage->records.count; index++)
            if (ecs_value(storage, index, component))
                ecs_dirty_add(dirty, index);
    return true;
}

bool ecs_dirty_sets_cover(ecs_storage *storage, uint32_t index_bound)
{
    for (uint32_t i = 0; i < storage->dirty_sets.count; i++)
        if (!cover(storage->dirty_sets.items[i], index_bound))
            return false;
    return true;
}

void ecs_dirty_sets_free(ecs_storage *storage)
{
    for (uint32_t i = 0; i < storage->dirty_sets.count; i++) {
        array_free(&storage->dirty_sets.items[i]->words);
        array_free(&storage->dirty_sets.items[i]->summary);
        free(storage->dirty_sets.items[i]);
    }
    array_free(&storage->dirty_sets);
}

uint32_t ecs_dirty_next_word(const ecs_dirty_set *dirty, uint32_t word)
{
    uint64_t wanted = UINT64_MAX << word % 64;
    for (uint32_t at = word / 64; at < dirty->summary.count; at++, wanted = UINT64_MAX) {
        uint64_t filled = dirty->summary.items[at] & wanted;
        if (filled) {
            word = at * 64 + (uint32_t)__builtin_ctzll(filled);
            return word * 64 + (uint32_t)__builtin_ctzll(dirty->words.items[word]);
        }
    }
    return ECS_NO_INDEX;
}

void ecs_dirty_clear(ecs_dirty_set *dirty)
{
    for (uint32_t at = 0; at < dirty->summary.count; at++)
        for (uint64_t *filled = &dirty->summary.items[at]; *filled; *filled &= *filled - 1)
            dirty->words.items[at * 64 + (uint32_t)__builtin_ctzll(*filled)] = 0;
}

void ecs_dirty_list_working_set(const ecs_dirty_set *dirty, working_set *lines)
{
    working_set_add(lines, dirty, sizeof *dirty);
    working_set_add_array(lines, &dirty->summary);
    working_set_add(lines, dirty->words.items, sizeof *dirty->words.items);
}

static void add_word(const ecs_component *component, uint32_t word, uint64_t bits, bool shared)
{
    for (uint32_t i = 0; i < component->dirty_sets.count; i++) {
        ecs_dirty_set *dirty = component->dirty_sets.items[i];
        uint64_t *summary = &dirty->summary.items[word / 64];
        uint64_t filled = (uint64_t)1 << word % 64;
        if (!(dirty->tracks & ECS_WRITE))
            continue;
        if (!shared) {
            dirty->words.items[word] |= bits;
            *summary |= filled;
        } else if (!__atomic_fetch_or(&dirty->words.items[word], bits, __ATOMIC_RELAXED)) {
            __atomic_fetch_or(summary, filled, __ATOMIC_RELAXED);
        }
    }
}

void ecs_mark_many(const tw_world *world, const ecs_component *component, const tw_entity *entities,
                   uint32_t count)
{
    for (uint32_t i = 0; i < count;) {
        uint32_t word = ecs_index(entities[i]) / 64;
        uint64_t bits = 0;
        for (; i < count && ecs_index(entities[i]) / 64 == word; i++)
            bits |= (uint64_t)1 << entities[i] % 64;
        add_word(component, word, bits, world->job != NULL);
    }
}
