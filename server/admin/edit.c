/* Changing entities. The whole request is checked before anything is changed, and the changes go
 * through the public API, so observers and clients hear of them as of the game's own. */
#include "server/admin/routes.h"
#include "server/admin/values.h"
#include "server/ecs/host.h"

/* NULL values stand for removals. */
typedef struct changes {
    tw_part parts[TW_MAX_PARTS + 1];
    uint32_t count;
    bool has_name, has_parent;
    const char *name;
    tw_entity parent;
} changes;

static bool read_part(call *self, tw_world *world, const char *name, json_t *given, tw_part *part)
{
    const tw_component *component = tw_component_find(world, name);
    if (!component)
        return call_refuse(self, HTTP_BAD_REQUEST, "the game has no component '%.64s'", name);
    if (component == &tw_player_component || component == &tw_away_component)
        return call_refuse(self, HTTP_BAD_REQUEST, "only the session changes %s", name);
    *part = (tw_part){ component, NULL };
    if (json_is_null(given) && self->entity)
        return true;

    void *value = calloc(1, (size_t)component->size + 1);
    part->value = value;
    if (!value)
        return call_out_of_memory(self);
    const void *present = ecs_get(world, self->entity, ecs_number(world, component));
    if (present)
        memcpy(value, present, component->size);
    return values_from_json(self, component, value, given);
}

static bool read_parts(call *self, tw_world *world, changes *wanted)
{
    json_t *components = json_object_get(self->arguments, "components"), *given;
    if (components && (!json_is_object(components) || json_object_size(components) > TW_MAX_PARTS))
        return call_refuse(self, HTTP_BAD_REQUEST, "'components' must be an object of up to %d",
                           TW_MAX_PARTS);
    const char *name;
    json_object_foreach (components, name, given)
        if (!read_part(self, world, name, given, &wanted->parts[wanted->count++]))
            return false;
    return true;
}

static bool read_changes(call *self, tw_world *world, changes *wanted)
{
    wanted->has_name = json_object_get(self->arguments, "name");
    wanted->has_parent = json_object_get(self->arguments, "parent");
    if (!call_text(self, "name", &wanted->name) || !call_entity(self, "parent", &wanted->parent) ||
        (wanted->parent && !entity_check(self, world, wanted->parent)))
        return false;
    if (wanted->name && (!*wanted->name || strlen(wanted->name) > TW_MAX_NAME))
        return call_refuse(self, HTTP_BAD_REQUEST, "a name is 1 to %d bytes", TW_MAX_NAME);
    tw_entity holder = tw_entity_find(world, wanted->name);
    if (holder && holder != self->entity)
        return call_refuse(self, HTTP_CONFLICT, "another entity is named '%s'", wanted->name);
    return read_parts(self, world, wanted);
}

static bool set_parent_and_name(tw_world *world, tw_entity entity, const changes *wanted)
{
    if (wanted->parent ? !tw_set_parent(world, entity, wanted->parent)
                       : wanted->has_parent && !tw_pair_remove(world, entity, &tw_child_of, 0))
        return false;
    return !wanted->has_name || tw_entity_set_name(world, entity, wanted->name);
}

/* The parent comes first: a cycle is the one thing that is left to refuse. */
static bool apply_edit(call *self, tw_world *world, const changes *wanted)
{
    bool done = set_parent_and_name(world, self->entity, wanted);
    for (const tw_part *part = wanted->parts; done && part->component; part++)
        done = part->value ? tw_component_set(world, self->entity, part->component, part->value)
                           : tw_component_remove(world, self->entity, part->component);
    return done;
}

static bool apply_spawn(call *self, tw_world *world, const changes *wanted)
{
    self->status = HTTP_CREATED;
    self->entity = tw_entity_spawn(world, wanted->parts);
    if (self->entity && set_parent_and_name(world, self->entity, wanted))
        return true;
    if (tw_alive(world, self->entity))
        tw_despawn(world, self->entity);
    return false;
}

static void blame_world(call *self, tw_world *world)
{
    const char *cause = tw_world_error(world);
    call_set_refusal(self, HTTP_CONFLICT, "%s", cause ? cause : "the world refused it");
}

static void change(call *self, session_host *item,
                   bool (*apply)(call *, tw_world *, const changes *))
{
    tw_world *world = session_world(host_session(item));
    changes wanted = { 0 };
    tw_world_error(world); /* an earlier error of the game's is not this call's */
    if (read_changes(self, world, &wanted)) {
        if (apply(self, world, &wanted))
            entity_get(self, item);
        else
            blame_world(self, world);
    }
    for (uint32_t i = 0; i < wanted.count; i++)
        free((void *)wanted.parts[i].value);
}

bool entity_spawn(call *self, session_host *item)
{
    change(self, item, apply_spawn);
    return true;
}

bool entity_edit(call *self, session_host *item)
{
    if (entity_check(self, session_world(host_session(item)), self->entity))
        change(self, item, apply_edit);
    return true;
}

bool entity_despawn(call *self, session_host *item)
{
    tw_world *world = session_world(host_session(item));
    tw_world_error(world);
    if (entity_check(self, world, self->entity) && !tw_despawn(world, self->entity))
        blame_world(self, world);
    return true;
}
