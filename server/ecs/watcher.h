/* A set of entity indices that writes add to: one bit each, under a summary with one bit a word.
 * Every watcher covers every index, so that a write can never fail. */
#ifndef SERVER_ECS_WATCHER_H
#define SERVER_ECS_WATCHER_H

#include "server/ecs/world.h"

enum ecs_write { ECS_WRITE = 1, ECS_LOAN = 2 };

struct ecs_watcher {
    ARRAY(uint64_t) words;
    ARRAY(uint64_t) summary;
    uint32_t hears; /* bits of enum ecs_write */
};

/* The store owns it. NULL when memory runs out. */
ecs_watcher *ecs_watcher_create(ecs_store *store, uint32_t hears);

/* Makes it hear of the component, whose present holders count as written. */
bool ecs_watcher_subscribe(ecs_store *store, ecs_watcher *watcher, ecs_component *component);

bool ecs_watchers_cover(ecs_store *store, uint32_t index_bound);
void ecs_watchers_free(ecs_store *store);

static inline void ecs_watcher_add(ecs_watcher *watcher, uint32_t index)
{
    watcher->words.items[index / 64] |= (uint64_t)1 << index % 64;
    watcher->summary.items[index / 4096] |= (uint64_t)1 << index / 64 % 64;
}

static inline bool ecs_watcher_has(const ecs_watcher *watcher, uint32_t index)
{
    return watcher->words.items[index / 64] >> index % 64 & 1;
}

uint32_t ecs_watcher_next_word(const ecs_watcher *watcher, uint32_t word);

/* The lowest member from `index` on, or ECS_NO_INDEX. */
static inline uint32_t ecs_watcher_next(const ecs_watcher *watcher, uint32_t index)
{
    uint32_t word = index / 64;
    uint64_t rest = word < watcher->words.count ? watcher->words.items[word] >> index % 64 : 0;
    return rest ? index + (uint32_t)__builtin_ctzll(rest)
                : ecs_watcher_next_word(watcher, word + 1);
}

void ecs_watcher_clear(ecs_watcher *watcher);

/* Tells a component's watchers of one write, on the owning thread. */
static inline void ecs_mark(const ecs_component *component, uint32_t index, uint32_t kinds)
{
    for (uint32_t i = 0; i < component->watchers.count; i++)
        if (component->watchers.items[i]->hears & kinds)
            ecs_watcher_add(component->watchers.items[i], index);
}

/* Tells them of many, from any lane. */
void ecs_mark_many(const tw_world *world, const ecs_component *component, const tw_entity *entities,
                   uint32_t count);

#endif
