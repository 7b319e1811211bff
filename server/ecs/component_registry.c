#include "server/ecs/component_registry.h"

#include "protocol/schema/description.h"

static int compare_names(const void *left, const void *right)
{
    const ecs_component *const *a = left;
    const ecs_component *const *b = right;
    return strcmp((*a)->description->name, (*b)->description->name);
}

static bool register_one(ecs_storage *storage, uint32_t number, const tw_component *description)
{
    ecs_component *component = &storage->components[number];
    *component = (ecs_component){
        .description = description,
        .number = number,
        .size = description->size,
        .hash = description->storage == TW_TABLE ? ecs_key_hash(number) : 0,
    };
    storage->by_name[number] = component;
    if (!map_put(&storage->numbers, (uintptr_t)description, number))
        return false;

    if (description->storage == TW_TABLE)
        return true;
    component->set = ecs_table_create(storage, &(ecs_key){ number }, 1);
    return component->set && array_push(&storage->sparse, component);
}

bool ecs_registry_init(ecs_storage *storage, const tw_component *const *descriptions,
                       error *problem)
{
    uint32_t count = 0;
    for (; descriptions && descriptions[count]; count++) {
        if (count == TW_MAX_COMPONENTS)
            return error_fail(problem, "a world holds at most %d components", TW_MAX_COMPONENTS);
        if (!description_check(descriptions[count], problem))
            return false;
    }
    storage->components = calloc(count + 1, sizeof *storage->components);
    storage->by_name = calloc(count + 1, sizeof *storage->by_name);
    if (!storage->components || !storage->by_name)
        return error_fail(problem, "out of memory");
    storage->component_count = count;
    for (uint32_t i = 0; i < count; i++)
        if (!register_one(storage, i, descriptions[i]))
            return error_fail(problem, "out of memory");

    qsort(storage->by_name, count, sizeof *storage->by_name, compare_names);
    for (uint32_t i = 1; i < count; i++) {
        const tw_component *each = storage->by_name[i]->description;
        if (each == storage->by_name[i - 1]->description)
            return error_fail(problem, "%s is listed twice%s", each->name,
                              strncmp(each->name, "tw_", 3) == 0 ? ": it is built in" : "");
        if (compare_names(&storage->by_name[i - 1], &storage->by_name[i]) == 0)
            return error_fail(problem, "two components are named %s", each->name);
    }
    return true;
}

void ecs_registry_free(ecs_storage *storage)
{
    for (uint32_t i = 0; i < storage->component_count; i++) {
        ecs_component *component = &storage->components[i];
        ecs_table_destroy(component->set);
        index_map_free(&component->set_rows);
        array_free(&component->by_table);
        array_free(&component->dirty_sets);
        array_free(&component->observers);
    }
    array_free(&storage->sparse);
    free(storage->by_name);
    free(storage->components);
    map_free(&storage->numbers);
}

ecs_component *ecs_component_of(const ecs_storage *storage, const tw_component *description)
{
    uint32_t number = map_get(&storage->numbers, (uintptr_t)description);
    return number == MAP_ABSENT ? NULL : &storage->components[number];
}

ecs_component *ecs_component_named(const ecs_storage *storage, const char *name, size_t length)
{
    uint32_t low = 0;
    uint32_t high = storage->component_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        const char *other = storage->by_name[middle]->description->name;
        int order = strncmp(name, other, length);
        if (order == 0 && other[length] == '\0')
            return storage->by_name[middle];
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
    ecs_component *component = ecs_component_of(world->storage, description);
    if (component) {
        if (!world->job)
            *ecs_cache_slot(world, description) = component;
    } else if (description && description->name &&
               ecs_component_named(world->storage, description->name, strlen(description->name))) {
        ecs_raise(world, "cannot %s %s: " DESCRIPTION_IS_A_COPY, action, description->name);
    } else if (description && description->name) {
        ecs_raise(world, "cannot %s %s: it is not among the world's components", action,
                  description->name);
    } else {
        ecs_raise(world, "cannot %s a component without its description", action);
    }
    return component;
}
