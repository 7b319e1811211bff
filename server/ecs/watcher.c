#include "server/ecs/watcher.h"

static bool cover(ecs_watcher *watcher, uint32_t index_bound)
{
    return array_extend(&watcher->summary, index_bound / 4096 + 1) &&
           array_extend(&watcher->words, index_bound / 64 + 1);
}

static void destroy(ecs_watcher *watcher)
{
    array_free(&watcher->words);
    array_free(&watcher->summary);
    free(watcher);
}

ecs_watcher *ecs_watcher_create(ecs_store *store, uint32_t hears)
{
    ecs_watcher *watcher = calloc(1, sizeof *watcher);
    if (!watcher)
        return NULL;
    watcher->hears = hears;
    if (cover(watcher, store->records.capacity) && array_push(&store->watchers, watcher))
        return watcher;
    destroy(watcher);
    return NULL;
}

bool ecs_watcher_subscribe(ecs_store *store, ecs_watcher *watcher, ecs_component *component)
{
    if (!array_push(&component->watchers, watcher))
        return false;
    if (component->holders && watcher->hears & ECS_WRITE)
        for (uint32_t index = 0; index < store->records.count; index++)
            if (ecs_value(store, index, component))
                ecs_watcher_add(watcher, index);
    return true;
}

bool ecs_watchers_cover(ecs_store *store, uint32_t index_bound)
{
    for (uint32_t i = 0; i < store->watchers.count; i++)
        if (!cover(store->watchers.items[i], index_bound))
            return false;
    return true;
}

void ecs_watchers_free(ecs_store *store)
{
    for (uint32_t i = 0; i < store->watchers.count; i++)
        destroy(store->watchers.items[i]);
    array_free(&store->watchers);
}

uint32_t ecs_watcher_next_word(const ecs_watcher *watcher, uint32_t word)
{
    uint64_t wanted = UINT64_MAX << word % 64;
    for (uint32_t at = word / 64; at < watcher->summary.count; at++, wanted = UINT64_MAX) {
        uint64_t filled = watcher->summary.items[at] & wanted;
        if (filled) {
            word = at * 64 + (uint32_t)__builtin_ctzll(filled);
            return word * 64 + (uint32_t)__builtin_ctzll(watcher->words.items[word]);
        }
    }
    return ECS_NO_INDEX;
}

void ecs_watcher_clear(ecs_watcher *watcher)
{
    for (uint32_t at = 0; at < watcher->summary.count; at++)
        for (uint64_t *filled = &watcher->summary.items[at]; *filled; *filled &= *filled - 1)
            watcher->words.items[at * 64 + (uint32_t)__builtin_ctzll(*filled)] = 0;
}

static void add_word(const ecs_component *component, uint32_t word, uint64_t bits, bool shared)
{
    for (uint32_t i = 0; i < component->watchers.count; i++) {
        ecs_watcher *watcher = component->watchers.items[i];
        uint64_t *summary = &watcher->summary.items[word / 64];
        uint64_t filled = (uint64_t)1 << word % 64;
        if (!(watcher->hears & ECS_WRITE))
            continue;
        if (!shared) {
            watcher->words.items[word] |= bits;
            *summary |= filled;
        } else if (!__atomic_fetch_or(&watcher->words.items[word], bits, __ATOMIC_RELAXED)) {
            __atomic_fetch_or(summary, filled, __ATOMIC_RELAXED);
        }
    }
}

void ecs_mark_many(const tw_world *world, const ecs_component *component, const tw_entity *entities,
                   uint32_t count)
{
    if (!component->watchers.count)
        return;
    for (uint32_t i = 0; i < count;) {
        uint32_t word = ecs_index(entities[i]) / 64;
        uint64_t bits = 0;
        for (; i < count && ecs_index(entities[i]) / 64 == word; i++)
            bits |= (uint64_t)1 << entities[i] % 64;
        add_word(component, word, bits, world->lane != NULL);
    }
}
