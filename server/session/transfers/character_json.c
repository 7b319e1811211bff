#include "server/session/transfers/character_json.h"

#include "protocol/schema/list.h"
#include "protocol/schema/walk.h"
#include "server/ecs/host.h"
#include "server/json/document.h"
#include "server/json/struct_json.h"
#include "server/session/calls/calls.h"
#include "server/session/timers.h"

#include <inttypes.h>

/* A character's entities, in the order of their numbers. */
typedef struct character {
    session *session;
    ARRAY(tw_entity) entities;
    hash_map numbers;  /* by entity; only for writing */
    ARRAY(char) value; /* one component */
    json_conversion conversion;
} character;

static void character_free(character *self)
{
    array_free(&self->entities);
    map_free(&self->numbers);
    array_free(&self->value);
}

typedef tw_entity entity_mapping(const character *self, tw_entity given);

static void map_entity_fields(const character *self, const tw_component *description, char *data,
                              entity_mapping *mapping)
{
    for (field_walk at = { .owner = description }; walk_next(&at);) {
        if (!at.field.of && at.field.as != TW_ENTITY)
            continue;
        for (uint32_t i = 0; i < list_length(&at.field, data); i++) {
            char *element = data + walk_element(&at.field, i).offset;
            tw_entity id;
            if (at.field.of) {
                map_entity_fields(self, at.field.of, element, mapping);
                continue;
            }
            memcpy(&id, element, sizeof id);
            id = id ? mapping(self, id) : 0;
            memcpy(element, &id, sizeof id);
        }
    }
}

/* Zeroed. NULL when memory runs out. */
static char *space_for(character *self, const tw_component *description)
{
    self->value.count = 0;
    return array_extend(&self->value, description->size + 1) ? self->value.items : NULL;
}

/* Writing. */

static bool has_listed_component(const session *game_session, tw_entity entity)
{
    for (const tw_component *const *each = game_session->game.character; *each; each++)
        if (tw_component_has(game_session->world, entity, *each))
            return true;
    return false;
}

/* One that has nothing to carry is still listed if a descendant of it has. A call stays behind,
 * since its reply comes to this session. */
static bool list_with_descendants(character *self, tw_entity entity)
{
    tw_world *world = self->session->world;
    uint32_t earlier = self->entities.count;
    if (self->session->game.reply && tw_has(world, entity, tw_call))
        return true;
    if (!array_push(&self->entities, entity))
        return false;
    for (tw_entity child = ecs_first_child(world, entity); child;
         child = ecs_next_sibling(world, child))
        if (!tw_has(world, child, tw_player) && !list_with_descendants(self, child))
            return false;
    if (!earlier || self->entities.count > earlier + 1 ||
        has_listed_component(self->session, entity))
        return map_put(&self->numbers, entity, earlier + 1);
    self->entities.count--;
    return true;
}

static tw_entity number_of(const character *self, tw_entity entity)
{
    uint32_t number = map_get(&self->numbers, entity);
    return number == MAP_ABSENT ? 0 : number;
}

static json_t *write_component(character *self, tw_entity entity, const tw_component *description)
{
    char *value = space_for(self, description);
    if (!value)
        return NULL;
    if (description->size)
        memcpy(value, tw_component_get(self->session->world, entity, description),
               description->size);
    map_entity_fields(self, description, value, number_of);
    return struct_to_json(&self->conversion, description, value);
}

static json_t *write_entity(character *self, tw_entity entity)
{
    session *game_session = self->session;
    json_t *object = json_object(), *components = json_object();
    int failed = 0;
    for (const tw_component *const *each = game_session->game.character; *each; each++)
        if (tw_component_has(game_session->world, entity, *each))
            failed |= json_object_set_new(components, (*each)->name,
                                          write_component(self, entity, *each));
    if (entity != self->entities.items[0]) {
        json_int_t parent = (json_int_t)number_of(self, ecs_parent(game_session->world, entity));
        failed |= json_object_set_new(object, "parent", json_integer(parent));
        const tw_owner *owner = tw_get(game_session->world, entity, tw_owner);
        if (owner && owner->player == self->entities.items[0])
            failed |= json_object_set_new(object, "owned", json_true());
    }
    if (game_session->game.timer && tw_has(game_session->world, entity, tw_timer))
        failed |= json_object_set_new(object, "timer",
                                      json_real(tw_timer_remaining(game_session->world, entity)));
    failed |= json_object_set_new(object, "components", components);
    if (failed)
        json_decref(object);
    return failed ? NULL : object;
}

char *character_json_write(session *self, tw_entity player)
{
    character written = { self, .conversion.is_lenient = true };
    json_t *entities = json_array();
    bool is_whole = list_with_descendants(&written, player);
    for (uint32_t i = 0; is_whole && i < written.entities.count; i++)
        is_whole =
            !json_array_append_new(entities, write_entity(&written, written.entities.items[i]));
    json_t *root =
        json_pack("{sI so}", "version", (json_int_t)self->game.version, "entities", entities);
    char *text = is_whole ? document_write(root, 0) : NULL;
    json_decref(root);
    character_free(&written);
    return text;
}

/* Reading. */

static tw_entity entity_numbered(const character *self, tw_entity number)
{
    return number - 1 < self->entities.count ? self->entities.items[number - 1] : 0;
}

static const tw_component *find_listed(const session *game_session, const char *name)
{
    const tw_component *best = NULL;
    uint32_t best_match = 0;
    for (const tw_component *const *each = game_session->game.character; each && *each; each++) {
        uint32_t match = description_match(name, (*each)->name, (*each)->was);
        best = match > best_match ? *each : best;
        best_match = match > best_match ? match : best_match;
    }
    return best;
}

static bool read_component(character *self, tw_entity entity, const char *name, json_t *fields)
{
    error *problem = &self->conversion.problem;
    const tw_component *description = find_listed(self->session, name);
    if (!description)
        return self->conversion.skips_unknown ||
               error_fail(problem, "%.63s is not a component of the game's character", name);
    char *value = space_for(self, description);
    if (!value || !struct_from_json(&self->conversion, description, value, fields))
        return false;
    map_entity_fields(self, description, value, entity_numbered);
    /* An observer may have despawned it. */
    return !tw_alive(self->session->world, entity) ||
           tw_component_set(self->session->world, entity, description, value);
}

static bool read_entity(character *self, tw_entity entity, json_t *object)
{
    const char *name;
    json_t *fields, *seconds = json_object_get(object, "timer");
    if (seconds && !self->session->game.timer && !self->conversion.skips_unknown)
        return error_fail(&self->conversion.problem, "it has a timer, and the game has none");
    if (seconds && self->session->game.timer && tw_alive(self->session->world, entity))
        timers_attach(self->session, entity, json_number_value(seconds));
    if (json_object_get(object, "owned") && tw_alive(self->session->world, entity) &&
        !tw_set(self->session->world, entity, tw_owner, self->entities.items[0]))
        return false;
    json_object_foreach (json_object_get(object, "components"), name, fields)
        if (!read_component(self, entity, name, fields))
            return false;
    return true;
}

/* All of them first, since a field may name a later one. */
static bool spawn_descendants(character *self, json_t *entities, tw_entity player)
{
    tw_world *world = self->session->world;
    if (!array_push(&self->entities, player))
        return false;
    for (size_t i = 1; i < json_array_size(entities); i++) {
        json_int_t parent =
            json_integer_value(json_object_get(json_array_get(entities, i), "parent"));
        if (parent < 1 || (size_t)parent > i)
            return error_fail(&self->conversion.problem, "its entity %zu has no parent", i + 1);
        tw_entity child = player ? tw_entity_spawn(world, NULL) : 0;
        if (player && !child)
            return error_fail(&self->conversion.problem,
                              "the session has no room for its entities");
        if (player && !tw_set_parent(world, child, self->entities.items[parent - 1])) {
            tw_despawn(world, child);
            return error_fail(&self->conversion.problem, "its entity %zu has no place", i + 1);
        }
        if (!array_push(&self->entities, child))
            return false;
    }
    return true;
}

static bool read_root(character *self, json_t *root, tw_entity player)
{
    json_t *entities = json_object_get(root, "entities");
    uint64_t version = (uint64_t)json_integer_value(json_object_get(root, "version"));
    if (!json_array_size(entities))
        return error_fail(&self->conversion.problem, "it has no entities");
    if (version > self->session->game.version)
        return error_fail(&self->conversion.problem,
                          "it is of the game's version %" PRIu64 ", and this is version %" PRIu64,
                          version, self->session->game.version);
    self->conversion.skips_unknown = version < self->session->game.version;
    bool is_read = spawn_descendants(self, entities, player);
    for (uint32_t i = 0; is_read && i < self->entities.count; i++)
        is_read = read_entity(self, self->entities.items[i], json_array_get(entities, i));
    return is_read;
}

bool character_json_read(session *self, const char *text, tw_entity player, error *problem)
{
    if (!*text)
        return true;
    character read = { self, .conversion = { .is_saved = true, .problem = *ERROR_OUT_OF_MEMORY } };
    json_t *root = document_read(text, strlen(text), &read.conversion.problem);
    bool is_read = root && read_root(&read, root, player);
    json_decref(root);
    character_free(&read);
    return is_read ||
           error_fail(problem, "the character cannot be loaded: %s", read.conversion.problem.text);
}
