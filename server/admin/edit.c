/* The routes that change entities. The whole request is validated before anything changes. Changes
 * use the public API, so observers and clients see them like the game's own changes. */
#include "server/admin/routes.h"
#include "server/admin/values.h"
#include "server/ecs/host.h"

typedef struct entity_changes {
    tw_part parts[TW_MAX_PARTS + 1]; /* a NULL value removes the component */
    uint32_t count;
    bool has_name, has_parent;
    const char *name;
    tw_entity parent;
} entity_changes;

static bool read_part(call *self, tw_world *world, const char *name, json_t *fields, tw_part *part)
{
    const tw_component *component = tw_component_find(world, name);
    if (!component)
        return call_refuse(self, HTTP_BAD_REQUEST, "the game has no component '%.64s'", name);
    if (component == &tw_player_component || component == &tw_away_component)
        return call_refuse(self, HTTP_BAD_REQUEST, "only the session changes %s", name);
    *part = (tw_part){ component, NULL };
    if (json_is_null(fields) && self->entity)
        return true;

    void *value = calloc(1, (size_t)component->size + 1);
    part->value = value;
    if (!value)
        return call_out_of_memory(self);
    const void *current = ecs_get(world, self->entity, ecs_number(world, component));
    if (current)
        memcpy(value, current, component->size);
    return values_from_json(self, component, value, fields);
}

static bool read_parts(call *self, tw_world *world, entity_changes *edit)
{
    json_t *components = json_object_get(self->arguments, "components"), *fields;
    if (components && (!json_is_object(components) || json_object_size(components) > TW_MAX_PARTS))
        return call_refuse(self, HTTP_BAD_REQUEST, "'components' must be an object of up to %d",
                           TW_MAX_PARTS);
    const char *name;
    json_object_foreach (components, name, fields)
        if (!read_part(self, world, name, fields, &edit->parts[edit->count++]))
            return false;
    return true;
}

static bool read_changes(call *self, tw_world *world, entity_changes *edit)
{
    edit->has_name = json_object_get(self->arguments, "name");
    edit->has_parent = json_object_get(self->arguments, "parent");
    if (!call_text(self, "name", &edit->name) || !call_entity(self, "parent", &edit->parent) ||
        (edit->parent && !entity_check(self, world, edit->parent)))
        return false;
    if (edit->name && (!*edit->name || strlen(edit->name) > TW_MAX_NAME))
        return call_refuse(self, HTTP_BAD_REQUEST, "a name is 1 to %d bytes", TW_MAX_NAME);
    tw_entity named = tw_entity_find(world, edit->name);
    if (named && named != self->entity)
        return call_refuse(self, HTTP_CONFLICT, "another entity is named '%s'", edit->name);
    return read_parts(self, world, edit);
}

/* A dead id that the component holds already may stay. */
static bool check_new_ids(call *self, const tw_world *world, const tw_part *part,
                          const void *current)
{
    json_t *before = json_object(), *after = json_object(), *unused;
    values_find_dead(world, part->component, current, before);
    values_find_dead(world, part->component, part->value, after);
    bool passed = (before && after) || call_out_of_memory(self);
    const char *id;
    json_object_foreach (after, id, unused)
        if (passed && !json_object_get(before, id))
            passed = call_refuse(self, HTTP_CONFLICT, "there is no entity %s", id);
    json_decref(before);
    json_decref(after);
    return passed;
}

/* A strict edit is for a caller who looked at the world a moment ago. It must not bring back a
 * component that the game has since removed, nor refer to an entity that is not there. */
static bool check_if_strict(call *self, const tw_world *world, const entity_changes *edit)
{
    bool is_strict = false;
    if (!call_flag(self, "strict", &is_strict))
        return false;
    for (const tw_part *part = edit->parts; is_strict && part->component; part++) {
        const void *current = ecs_get(world, self->entity, ecs_number(world, part->component));
        if (!current)
            return call_refuse(self, HTTP_CONFLICT, "the entity has no %s", part->component->name);
        if (part->value && !check_new_ids(self, world, part, current))
            return false;
    }
    return true;
}

static bool set_parent_and_name(tw_world *world, tw_entity entity, const entity_changes *edit)
{
    if (edit->parent ? !tw_set_parent(world, entity, edit->parent)
                     : edit->has_parent && !tw_pair_remove(world, entity, &tw_child_of, 0))
        return false;
    return !edit->has_name || tw_entity_set_name(world, entity, edit->name);
}

/* The parent is set first, because a cycle is the only error that read_changes cannot find. */
static bool apply_edit(call *self, tw_world *world, const entity_changes *edit)
{
    bool done = set_parent_and_name(world, self->entity, edit);
    for (const tw_part *part = edit->parts; done && part->component; part++)
        done = part->value ? tw_component_set(world, self->entity, part->component, part->value)
                           : tw_component_remove(world, self->entity, part->component);
    return done;
}

static bool apply_spawn(call *self, tw_world *world, const entity_changes *edit)
{
    self->status = HTTP_CREATED;
    self->entity = tw_entity_spawn(world, edit->parts);
    if (self->entity && set_parent_and_name(world, self->entity, edit))
        return true;
    if (tw_alive(world, self->entity))
        tw_despawn(world, self->entity);
    return false;
}

static void refuse_with_world_error(call *self, tw_world *world)
{
    const char *cause = tw_world_error(world);
    call_set_refusal(self, HTTP_CONFLICT, "%s", cause ? cause : "the world refused it");
}

/* A POST spawns an entity, and a PATCH edits one. */
bool entity_write(call *self, session *game)
{
    tw_world *world = session_world(game);
    bool is_spawn = strcmp(self->route->method, "POST") == 0;
    entity_changes edit = { 0 };
    tw_world_error(world); /* clears any earlier error of the game's */
    if ((is_spawn || entity_check(self, world, self->entity)) && read_changes(self, world, &edit) &&
        check_if_strict(self, world, &edit)) {
        if (is_spawn ? apply_spawn(self, world, &edit) : apply_edit(self, world, &edit))
            entity_get(self, game);
        else
            refuse_with_world_error(self, world);
    }
    for (uint32_t i = 0; i < edit.count; i++)
        free((void *)edit.parts[i].value);
    return true;
}

bool entity_despawn(call *self, session *game)
{
    tw_world *world = session_world(game);
    tw_world_error(world);
    if (entity_check(self, world, self->entity) && !tw_despawn(world, self->entity))
        refuse_with_world_error(self, world);
    return true;
}
