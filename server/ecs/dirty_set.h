/* A dirty set holds the indices of the entities that were written: one bit for each, and a summary
 * with one bit for each word. Every set has capacity for every index, so marking cannot fail. */
#ifndef SERVER_ECS_DIRTY_SET_H
#define SERVER_ECS_DIRTY_SET_H

#include "common/base/working_set.h"
#include "server/ecs/world.h"

enum ecs_write { ECS_WRITE = 1, ECS_BORROW = 2 };

struct ecs_dirty_set {
    ARRAY(uint64_t) words;
    ARRAY(uint64_t) summary;
    uint32_t tracks; /* bits of enum ecs_write */
};

/* The storage owns it. NULL when memory runs out. */
ecs_dirty_set *ecs_dirty_create(ecs_storage *storage, uint32_t tracks);

/* For a zeroed set that the caller owns. It must release the set, whether this fails or not, and
 * name the component, if any, that the set tracks. */
bool ecs_dirty_init(ecs_storage *storage, ecs_dirty_set *dirty, uint32_t tracks);
void ecs_dirty_release(ecs_storage *storage, ecs_dirty_set *dirty, ecs_component *component);

/* Makes the set track a component. Entities that already have the component count as written. */
bool ecs_dirty_subscribe(ecs_storage *storage, ecs_dirty_set *dirty, ecs_component *component);

bool ecs_dirty_sets_cover(ecs_storage *storage, uint32_t index_bound);
void ecs_dirty_sets_free(ecs_storage *storage);

static inline void ecs_dirty_add(ecs_dirty_set *dirty, uint32_t index)
{
    dirty->words.items[index / 64] |= (uint64_t)1 << index % 64;
    dirty->summary.items[index / 4096] |= (uint64_t)1 << index / 64 % 64;
}

static inline bool ecs_dirty_has(const ecs_dirty_set *dirty, uint32_t index)
{
    return dirty->words.items[index / 64] >> index % 64 & 1;
}

uint32_t ecs_dirty_next_word(const ecs_dirty_set *dirty, uint32_t word);

/* The lowest member from `index` on, or ECS_NO_INDEX. */
static inline uint32_t ecs_dirty_next(const ecs_dirty_set *dirty, uint32_t index)
{
    uint32_t word = index / 64;
    uint64_t rest = word < dirty->words.count ? dirty->words.items[word] >> index % 64 : 0;
    return rest ? index + (uint32_t)__builtin_ctzll(rest) : ecs_dirty_next_word(dirty, word + 1);
}

void ecs_dirty_clear(ecs_dirty_set *dirty);
void ecs_dirty_list_working_set(const ecs_dirty_set *dirty, working_set *lines);

/* Marks one entity in the component's dirty sets. Only for the owning thread. */
static inline void ecs_mark(const ecs_component *component, uint32_t index, uint32_t kinds)
{
    for (uint32_t i = 0; i < component->dirty_sets.count; i++)
        if (component->dirty_sets.items[i]->tracks & kinds)
            ecs_dirty_add(component->dirty_sets.items[i], index);
}

/* Marks many entities. Parallel jobs may call it too. */
void ecs_mark_many(const tw_world *world, const ecs_component *component, const tw_entity *entities,
                   uint32_t count);

#endif
