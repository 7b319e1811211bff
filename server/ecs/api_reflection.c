/* The public functions that find components and their fields by name. */
#include "protocol/schema/path.h"
#include "server/ecs/component.h"
#include "server/ecs/host.h"
#include "server/ecs/ids.h"
#include "server/ecs/sync.h"

const tw_component *tw_component_find(const tw_world *world, const char *name)
{
    const ecs_component *found =
        name ? ecs_component_named(world->storage, name, strlen(name)) : NULL;
    return found ? found->description : NULL;
}

uint32_t tw_entity_components(tw_world *world, tw_entity entity, const tw_component **components,
                              uint32_t capacity)
{
    if (!ecs_check_entity(world, "list", "components", entity))
        return 0;
    uint32_t numbers[TW_MAX_COMPONENTS];
    uint32_t count = ecs_components_of(world, entity, numbers, TW_MAX_COMPONENTS);
    for (uint32_t i = 0; i < count && i < capacity; i++)
        components[i] = ecs_component_at(world, numbers[i]);
    return count;
}

/* The component that a path starts with, if the entity has it. `field` gets the rest. */
static const ecs_component *resolve_path(tw_world *world, const char *action, tw_entity entity,
                                         const char *path, const char **field)
{
    if (!path)
        path = "";
    size_t length = strcspn(path, ".");
    const ecs_component *component = ecs_component_named(world->storage, path, length);
    *field = path + length + (path[length] == '.');
    if (!component) {
        ecs_raise(world, "cannot %s %s: there is no such component", action, path);
        return NULL;
    }
    if (!ecs_check_entity(world, action, path, entity))
        return NULL;
    if (ecs_get(world, entity, component->number))
        return component;
    ecs_raise(world, "cannot %s %s: entity %u has no %s", action, path, ecs_index(entity),
              component->description->name);
    return NULL;
}

static bool is_past_a_list(const tw_component *description, const void *data, const char *field)
{
    path_target found;
    return path_locate(description, field, &found) && !path_is_in_use(&found, data);
}

bool tw_entity_get_field(tw_world *world, tw_entity entity, const char *path, tw_value *value)
{
    const char *field;
    const ecs_component *component = resolve_path(world, "get", entity, path, &field);
    const void *data = component ? tw_component_get(world, entity, component->description) : NULL;
    return data && (tw_field_get(component->description, data, field, value) ||
                    ecs_fail(world, "cannot get %s: %s", path,
                             is_past_a_list(component->description, data, field)
                                 ? "its list is not that long"
                                 : "there is no such field"));
}

bool tw_entity_set_field(tw_world *world, tw_entity entity, const char *path, const tw_value *value)
{
    const char *field;
    const ecs_component *component = resolve_path(world, "set", entity, path, &field);
    if (!component)
        return false;
    if (world->job)
        return ecs_fail(world, "cannot set %s in a parallel system: use tw_write or tw_set", path);

    void *data = ecs_value(world->storage, ecs_index(entity), component);
    if (!tw_field_set(component->description, data, field, value)) {
        path_target found;
        bool exists = path_locate(component->description, field, &found);
        return ecs_fail(world, "cannot set %s: %s", path,
                        exists ? "it cannot hold that value" : "there is no such field");
    }
    ecs_defer_begin(world);
    ecs_component_notify_set(world, entity, component);
    ecs_defer_end(world);
    return true;
}
