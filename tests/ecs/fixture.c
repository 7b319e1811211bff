#include "tests/ecs/fixture.h"

static const tw_field position_fields[] = { { TW_FIELD(Position, x) }, { TW_FIELD(Position, y) } };
static const tw_field health_fields[] = { { TW_FIELD(Health, points) } };
static const tw_field poison_fields[] = { { TW_FIELD(Poison, points) } };
static const tw_field wide_fields[] = { { TW_FIELD(Wide, points) }, { TW_FIELD(Wide, label) } };

const tw_component Position_component = { TW_COMPONENT(Position, position_fields) };
const tw_component Health_component = { TW_COMPONENT(Health, health_fields) };
const tw_component Poison_component = { TW_COMPONENT(Poison, poison_fields), .storage = TW_SPARSE };
const tw_component Wide_component = { TW_COMPONENT(Wide, wide_fields) };
const tw_component Enemy_component = { TW_TAG(Enemy) };
const tw_component Stunned_component = { TW_TAG(Stunned), .storage = TW_SPARSE };

const tw_relation Follows = { TW_RELATION(Follows), .exclusive = 1 };
const tw_relation Likes = { TW_RELATION(Likes) };
const tw_relation InCell = { TW_RELATION(InCell), .exclusive = 1, .fragmenting = 1 };
const tw_relation InTeam = { TW_RELATION(InTeam), .fragmenting = 1 };

tw_world *fixture_world(tw_world_options options)
{
    static const tw_component *const components[] = {
        &Health_component,
        &Poison_component,
        &Wide_component,
        &Enemy_component,
        &Stunned_component,
        &Position_component,
        NULL,
    };
    static const tw_relation *const relations[] = { &Follows, &Likes, &InCell, &InTeam, NULL };
    options.components = components;
    options.relations = relations;
    return tw_world_create(&options, NULL, 0);
}
