/* The routes that change entities. The whole request is validated before anything changes. */
#include "server/admin/routes.h"
#include "server/admin/values.h"
#include "server/ecs/host.h"

static bool read_part(api_call *self, tw_world *world, const char *name, json_t *fields,
                      tw_part *part)
{
    const tw_component *component = tw_component_find(world, name);
    if (!component)
        return api_refuse(self, HTTP_BAD_REQUEST, "the game has no component '%.64s'", name);
    if (component == &tw_player_component || component == &tw_away_component)
        return api_refuse(self, HTTP_BAD_REQUEST, "only the session changes %s", name);
    *part = (tw_part){ component, NULL };
    if (json_is_null(fields) && self->entity)
        return true;

    void *value = calloc(1, (size_t)component->size + 1);
    part->value = value;
    if (!value)
        return api_out_of_memory(self);
    const void *current = ecs_get(world, self->entity, ecs_number(world, component));
    if (current)
        memcpy(value, current, component->size);
    return values_from_json(self, component, value, fields);
}

static bool read_parts(api_call *self, tw_world *world, edit *change)
{
    json_t *components = json_object_get(self->arguments, "components"), *fields;
    if (components && (!json_is_object(components) || json_object_size(components) > TW_MAX_PARTS))
        return api_refuse(self, HTTP_BAD_REQUEST, "'components' must be an object of up to %d",
                          TW_MAX_PARTS);
    const char *name;
    tw_part *next = change->parts;
    json_object_foreach (components, name, fields)
        if (!read_part(self, world, name, fields, next++))
            return false;
    return true;
}

static bool read_changes(api_call *self, tw_world *world, edit *change)
{
    change->has_name = json_object_get(self->arguments, "name");
    change->has_parent = json_object_get(self->arguments, "parent");
    if (!argument_text(self, "name", &change->text) ||
        !argument_entity(self, "parent", &change->parent) ||
        (change->parent && !entity_check(self, world, change->parent)))
        return false;
    if (change->text && (!*change->text || strlen(change->text) > TW_MAX_NAME))
        return api_refuse(self, HTTP_BAD_REQUEST, "a name is 1 to %d bytes", TW_MAX_NAME);
    tw_entity named = tw_entity_find(world, change->text);
    if (named && named != self->entity)
        return api_refuse(self, HTTP_CONFLICT, "another entity is named '%s'", change->text);
    return read_parts(self, world, change);
}

/* A dead id that the component holds already may stay. */
static bool check_new_ids(api_call *self, const tw_world *world, const tw_part *part,
                          const void *current)
{
    json_t *before = json_object(), *after = json_object(), *unused;
    values_find_dead(world, part->component, current, before);
    values_find_dead(world, part->component, part->value, after);
    bool passed = (before && after) || api_out_of_memory(self);
    const char *id;
    json_object_foreach (after, id, unused)
        if (passed && !json_object_get(before, id))
            passed = api_refuse(self, HTTP_CONFLICT, "there is no entity %s", id);
    json_decref(before);
    json_decref(after);
    return passed;
}

/* A strict edit is for a caller who looked at the world a moment ago. It must not bring back a
 * component that the game has since removed, nor refer to an entity that is not there. */
static bool check_if_strict(api_call *self, const tw_world *world, const edit *change)
{
    bool is_strict = false;
    if (!argument_flag(self, "strict", &is_strict))
        return false;
    for (const tw_part *part = change->parts; is_strict && part->component; part++) {
        const void *current = ecs_get(world, self->entity, ecs_number(world, part->component));
        if (!current)
            return api_refuse(self, HTTP_CONFLICT, "the entity has no %s", part->component->name);
        if (part->value && !check_new_ids(self, world, part, current))
            return false;
    }
    return true;
}

/* A POST spawns an entity, and a PATCH edits one. */
bool entity_write(api_call *self, session *game)
{
    tw_world *world = session_world(game);
    bool is_spawn = strcmp(self->route->method, "POST") == 0;
    edit change = { is_spawn ? EDIT_SPAWN : EDIT_CHANGE, .entity = self->entity };
    if ((is_spawn || entity_check(self, world, self->entity)) &&
        read_changes(self, world, &change) && check_if_strict(self, world, &change) &&
        api_edit(self, game, &change)) {
        self->entity = change.entity;
        if (is_spawn)
            self->status = HTTP_CREATED;
        entity_get(self, game);
    }
    for (const tw_part *part = change.parts; part->component; part++)
        free((void *)part->value);
    return true;
}

bool entity_despawn(api_call *self, session *game)
{
    if (entity_check(self, session_world(game), self->entity))
        api_edit(self, game, &(edit){ EDIT_DESPAWN, .entity = self->entity });
    return true;
}
