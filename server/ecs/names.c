#include "server/ecs/names.h"

#include "common/base/random.h"
#include "common/base/text.h"
#include "server/ecs/registry.h"

/* Entries go by 1 + their position, so that 0 is none. */
typedef struct entry {
    char text[TW_MAX_NAME + 1];
    uint32_t index;
    uint32_t next; /* in its bucket, or among the free */
} entry;

struct ecs_names {
    ARRAY(entry) entries;
    ARRAY(uint32_t) buckets;
    index_map by_index;
    uint32_t first_free;
};

uint64_t ecs_text_hash(const char *text, size_t length)
{
    uint64_t hash = length;
    for (size_t at = 0; at < length; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, text + at, length - at < sizeof word ? length - at : sizeof word);
        hash = random_mix(hash + word);
    }
    return hash;
}

static entry *entry_at(const ecs_names *names, uint32_t number)
{
    return &names->entries.items[number - 1];
}

/* The link that leads to this name, or else the 0 that ends its bucket. */
static uint32_t *link_to(const ecs_names *names, const char *name)
{
    uint64_t hash = ecs_text_hash(name, strlen(name));
    uint32_t *link = &names->buckets.items[hash % names->buckets.count];
    while (*link && strcmp(entry_at(names, *link)->text, name) != 0)
        link = &entry_at(names, *link)->next;
    return link;
}

/* Every entry is in use. */
static bool double_buckets(ecs_names *names)
{
    uint32_t count = names->buckets.count * 2 + 8;
    if (!array_extend(&names->buckets, count))
        return false;
    memset(names->buckets.items, 0, count * sizeof(uint32_t));
    for (uint32_t number = 1; number <= names->entries.count; number++) {
        entry_at(names, number)->next = 0;
        *link_to(names, entry_at(names, number)->text) = number;
    }
    return true;
}

static bool reserve(ecs_store *store, uint32_t index)
{
    if (!store->names)
        store->names = calloc(1, sizeof *store->names);
    ecs_names *names = store->names;
    if (!names || !index_map_reserve(&names->by_index, index))
        return false;
    if (names->first_free)
        return true;
    if ((names->entries.count >= names->buckets.count && !double_buckets(names)) ||
        !array_push(&names->entries, (entry){ .next = 0 }))
        return false;
    names->first_free = names->entries.count;
    return true;
}

const char *ecs_names_get(const ecs_names *names, uint32_t index)
{
    uint32_t number = names ? index_map_get(&names->by_index, index) : 0;
    return number ? entry_at(names, number)->text : NULL;
}

void ecs_names_forget(ecs_names *names, uint32_t index)
{
    uint32_t number = names ? index_map_get(&names->by_index, index) : 0;
    if (!number)
        return;
    entry *old = entry_at(names, number);
    *link_to(names, old->text) = old->next;
    *index_map_at(&names->by_index, index) = 0;
    old->next = names->first_free;
    names->first_free = number;
}

void ecs_names_free(ecs_names *names)
{
    if (!names)
        return;
    array_free(&names->entries);
    array_free(&names->buckets);
    index_map_free(&names->by_index);
    free(names);
}

static bool give_name(tw_world *world, uint32_t index, const char *name)
{
    entry fresh = { .index = index };
    memcpy(fresh.text, name, strlen(name) + 1);
    if (!reserve(world->store, index))
        return ecs_out_of_memory(world);

    ecs_names *names = world->store->names;
    ecs_names_forget(names, index);
    uint32_t number = names->first_free;
    names->first_free = entry_at(names, number)->next;
    *entry_at(names, number) = fresh;
    *link_to(names, fresh.text) = number;
    *index_map_at(&names->by_index, index) = number;
    return true;
}

bool tw_entity_set_name(tw_world *world, tw_entity entity, const char *name)
{
    if (world->lane)
        return ecs_fail(world, "cannot name an entity in a parallel system");
    if (!ecs_check_entity(world, "name", "it", entity))
        return false;
    if (!name) {
        ecs_names_forget(world->store->names, ecs_index(entity));
        return true;
    }
    size_t length = strlen(name);
    if (!length || length > TW_MAX_NAME || text_valid_length(name, length) != length)
        return ecs_fail(world, "an entity's name is 1 to %d bytes of UTF-8", TW_MAX_NAME);
    tw_entity holder = tw_entity_find(world, name);
    if (holder && holder != entity)
        return ecs_fail(world, "entity %u is named \"%s\" already", ecs_index(holder), name);
    return holder || give_name(world, ecs_index(entity), name);
}

const char *tw_entity_name(tw_world *world, tw_entity entity)
{
    if (!ecs_check_entity(world, "get", "a name", entity))
        return NULL;
    return ecs_names_get(world->store->names, ecs_index(entity));
}

tw_entity tw_entity_find(const tw_world *world, const char *name)
{
    const ecs_names *names = world->store->names;
    uint32_t number = name && names && names->buckets.count ? *link_to(names, name) : 0;
    return number ? ecs_id(world->store, entry_at(names, number)->index) : 0;
}
