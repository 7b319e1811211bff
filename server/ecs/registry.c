#include "server/ecs/registry.h"

#include "protocol/schema/description.h"
#include "server/ecs/catalog.h"
#include "server/ecs/ids.h"

static int compare_names(const void *left, const void *right)
{
    const ecs_component *const *a = left;
    const ecs_component *const *b = right;
    return strcmp((*a)->description->name, (*b)->description->name);
}

/* Where the description is registered, or else the empty slot where it would be. */
static ecs_registration *slot_for(const ecs_store *store, const tw_component *description)
{
    uint32_t at = (uint32_t)((uint64_t)(uintptr_t)description * 0x9e3779b97f4a7c15U >> 40);
    for (;; at++) {
        ecs_registration *slot = &store->registry[at & store->registry_mask];
        if (slot->description == description || !slot->description)
            return slot;
    }
}

static bool allocate(ecs_store *store, uint32_t count)
{
    uint32_t slots = 16;
    while (slots < count * 8)
        slots *= 2;
    store->registry_mask = slots - 1;
    store->registry = calloc(slots, sizeof *store->registry);
    store->components = calloc(count + 1, sizeof *store->components);
    store->by_name = calloc(count + 1, sizeof *store->by_name);
    if (!store->registry || !store->components || !store->by_name)
        return false;
    store->component_count = count;
    return true;
}

static bool enter(ecs_store *store, uint32_t number, const tw_component *description)
{
    ecs_component *component = &store->components[number];
    *component = (ecs_component){
        .description = description,
        .number = number,
        .size = description->size,
    };
    store->by_name[number] = component;
    *slot_for(store, description) = (ecs_registration){ description, component };

    if (description->storage == TW_TABLE) {
        component->hash = ecs_key_hash(number);
        return true;
    }
    component->set = ecs_table_create(store, &(ecs_key){ number }, 1);
    return component->set && array_push(&store->sparse, component);
}

bool ecs_registry_init(ecs_store *store, const tw_component *const *descriptions, error *problem)
{
    uint32_t count = 0;
    for (; descriptions && descriptions[count]; count++) {
        if (count == TW_MAX_COMPONENTS)
            return error_fail(problem, "a world holds at most %d components", TW_MAX_COMPONENTS);
        if (!description_check(descriptions[count], problem))
            return false;
    }
    if (!allocate(store, count))
        return error_fail(problem, "out of memory");
    for (uint32_t i = 0; i < count; i++)
        if (!enter(store, i, descriptions[i]))
            return error_fail(problem, "out of memory");

    qsort(store->by_name, count, sizeof *store->by_name, compare_names);
    for (uint32_t i = 1; i < count; i++) {
        const tw_component *each = store->by_name[i]->description;
        if (each == store->by_name[i - 1]->description)
            return error_fail(problem, "%s is listed twice%s", each->name,
                              strncmp(each->name, "tw_", 3) == 0 ? ": it is built in" : "");
        if (compare_names(&store->by_name[i - 1], &store->by_name[i]) == 0)
            return error_fail(problem, "two components are named %s", each->name);
    }
    return true;
}

void ecs_registry_free(ecs_store *store)
{
    for (uint32_t i = 0; i < store->component_count; i++) {
        ecs_component *component = &store->components[i];
        ecs_table_destroy(component->set);
        index_map_free(&component->set_rows);
        array_free(&component->by_table);
        array_free(&component->watchers);
        array_free(&component->observers);
    }
    array_free(&store->sparse);
    free(store->by_name);
    free(store->components);
    free(store->registry);
}

ecs_component *ecs_component_of(const ecs_store *store, const tw_component *description)
{
    return slot_for(store, description)->component;
}

ecs_component *ecs_component_named(const ecs_store *store, const char *name, size_t length)
{
    uint32_t low = 0;
    uint32_t high = store->component_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        const char *other = store->by_name[middle]->description->name;
        int order = strncmp(name, other, length);
        if (order == 0 && other[length] == '\0')
            return store->by_name[middle];
        if (order > 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

ecs_component *ecs_check_registry(tw_world *world, const char *action,
                                  const tw_component *description)
{
    ecs_component *component = ecs_component_of(world->store, description);
    if (component) {
        if (!world->lane)
            *ecs_shortcut(world, description) = component;
    } else if (description && description->name &&
               ecs_component_named(world->store, description->name, strlen(description->name))) {
        ecs_raise(world, "cannot %s %s: " DESCRIPTION_IS_A_COPY, action, description->name);
    } else if (description && description->name) {
        ecs_raise(world, "cannot %s %s: it is not among the world's components", action,
                  description->name);
    } else {
        ecs_raise(world, "cannot %s a component without its description", action);
    }
    return component;
}

bool ecs_check_unrecorded(tw_world *world, const char *action, const char *subject,
                          tw_entity entity)
{
    if (ecs_ids_claimed(world, entity))
        return true;
    if (!entity)
        return ecs_fail(world, "cannot %s %s: the entity is null", action, subject);
    return ecs_fail(world, "cannot %s %s: entity %u (generation %u) is dead", action, subject,
                    ecs_index(entity), ecs_generation(entity));
}
