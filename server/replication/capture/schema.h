/* What replication knows about a world's components: which are synced, and the ECS numbers of the
 * built-in ones that control replication. */
#ifndef SERVER_REPLICATION_CAPTURE_SCHEMA_H
#define SERVER_REPLICATION_CAPTURE_SCHEMA_H

#include "protocol/codec/version.h"
#include "server/ecs/host.h"
#include "server/replication/replication.h"

#include <tickwire/interest.h>

#define SCHEMA_NOT_SYNCED UINT32_MAX

typedef struct schema {
    tw_world *world;
    catalog components;
    ARRAY(const ecs_component *) sources; /* by wire number */
    ARRAY(uint32_t) wire_numbers;         /* by ECS number; SCHEMA_NOT_SYNCED for the rest */
    uint32_t owner, only_player, only_teams, only_room, visibility, view;
    uint32_t position, input; /* ECS_NO_NUMBER if the game has none */
} schema;

/* The caller frees the schema, whether this fails or not. */
bool schema_init(schema *self, const replication_config *config, error *problem);
void schema_free(schema *self);

static inline const layout *schema_layout(const schema *self, uint32_t wire_number, audience to)
{
    return &self->components.components.items[wire_number].layouts[to];
}

/* The entity must be alive. NULL if it lacks the component. */
static inline const void *schema_value(const schema *self, tw_entity entity, uint32_t wire_number)
{
    return ecs_value_of(self->world, entity, self->sources.items[wire_number]);
}

static inline tw_entity schema_owner(const schema *self, tw_entity entity)
{
    const tw_owner *owner = ecs_get(self->world, entity, self->owner);
    return owner ? owner->player : 0;
}

/* An entity is predicted only if it gets input: otherwise the prediction would be wrong. */
static inline bool schema_gets_input(const schema *self, tw_entity entity, audience to)
{
    return version_has_input_flag(&self->components, to) &&
           (self->input == ECS_NO_NUMBER || ecs_get(self->world, entity, self->input));
}

static inline const tw_visibility *schema_visibility(const schema *self, tw_entity entity)
{
    static const tw_visibility defaults = { 0 };
    const tw_visibility *rules = ecs_get(self->world, entity, self->visibility);
    return rules ? rules : &defaults;
}

/* Whether the component is one that decides who sees its entity. */
static inline bool schema_is_rule(const schema *self, uint32_t number)
{
    return number == self->owner || number == self->only_player || number == self->only_teams ||
           number == self->only_room || number == self->visibility;
}

/* If no field is private, owners share their versions and encodings with everyone else. */
static inline audience schema_audience(const schema *self, bool owned)
{
    return owned && self->components.has_private ? AUDIENCE_OWNER : AUDIENCE_EVERYONE;
}

#endif
