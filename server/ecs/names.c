#include "server/ecs/names.h"

#include "common/base/text.h"
#include "server/ecs/ids.h"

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

static uint64_t key_of(const char *name)
{
    return ecs_text_hash(name, strlen(name)) | 1; /* a map has no key 0 */
}

static ecs_name *entry_at(const ecs_names *names, uint32_t number)
{
    return &names->entries.items[number - 1];
}

static uint32_t first_with_key(const ecs_names *names, uint64_t key)
{
    uint32_t number = map_get(&names->by_hash, key);
    return number == MAP_ABSENT ? 0 : number;
}

const char *ecs_names_get(const ecs_names *names, uint32_t index)
{
    uint32_t number = index_map_get(&names->by_index, index);
    return number ? entry_at(names, number)->text : NULL;
}

void ecs_names_remove(ecs_names *names, uint32_t index)
{
    uint32_t number = index_map_get(&names->by_index, index);
    if (!number)
        return;
    ecs_name *old = entry_at(names, number);
    map_cell *first = map_probe(&names->by_hash, key_of(old->text));
    uint32_t *link = &first->value;
    while (*link != number)
        link = &entry_at(names, *link)->next;
    *link = old->next;
    if (!first->value)
        map_remove(&names->by_hash, first->key);
    *index_map_at(&names->by_index, index) = 0;
    old->next = names->first_free;
    names->first_free = number;
}

/* Keeps the old name when memory runs out. `name` may point into an entry, so is copied first. */
static bool give_name(ecs_names *names, uint32_t index, const char *name)
{
    uint64_t key = key_of(name);
    ecs_name added = { .index = index, .next = first_with_key(names, key) };
    memcpy(added.text, name, strlen(name) + 1);
    if (!names->first_free && array_push(&names->entries, (ecs_name){ .next = 0 }))
        names->first_free = names->entries.count;
    uint32_t number = names->first_free;
    if (!number || !index_map_reserve(&names->by_index, index) ||
        !map_put(&names->by_hash, key, number))
        return false;

    names->first_free = entry_at(names, number)->next;
    *entry_at(names, number) = added;
    ecs_names_remove(names, index);
    *index_map_at(&names->by_index, index) = number;
    return true;
}

bool tw_entity_set_name(tw_world *world, tw_entity entity, const char *name)
{
    if (world->job)
        return ecs_fail(world, "cannot name an entity in a parallel system");
    if (!ecs_check_entity(world, "name", "it", entity))
        return false;
    if (!name) {
        ecs_names_remove(&world->storage->names, ecs_index(entity));
        return true;
    }
    size_t length = strlen(name);
    if (!length || length > TW_MAX_NAME || text_valid_length(name, length) != length)
        return ecs_fail(world, "an entity's name is 1 to %d bytes of UTF-8", TW_MAX_NAME);
    tw_entity holder = tw_entity_find(world, name);
    if (holder && holder != entity)
        return ecs_fail(world, "entity %u is named \"%s\" already", ecs_index(holder), name);
    return holder || give_name(&world->storage->names, ecs_index(entity), name) ||
           ecs_out_of_memory(world);
}

const char *tw_entity_name(tw_world *world, tw_entity entity)
{
    if (!ecs_check_entity(world, "get", "a name", entity))
        return NULL;
    return ecs_names_get(&world->storage->names, ecs_index(entity));
}

tw_entity tw_entity_find(const tw_world *world, const char *name)
{
    const ecs_names *names = &world->storage->names;
    uint32_t number = name ? first_with_key(names, key_of(name)) : 0;
    while (number && strcmp(entry_at(names, number)->text, name) != 0)
        number = entry_at(names, number)->next;
    return number ? ecs_id(world->storage, entry_at(names, number)->index) : 0;
}
