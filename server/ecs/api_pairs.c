/* The public functions that read and change pairs. */
#include "server/ecs/ids.h"
#include "server/ecs/pair.h"
#include "server/ecs/sync.h"

/* The relation if it is registered and the entity is alive. Otherwise NULL and an error. */
static ecs_relation *check(tw_world *world, const char *action, tw_entity entity,
                           const tw_relation *description)
{
    ecs_relation *relation = ecs_check_relation(world, action, description);
    return relation && ecs_check_entity(world, action, description->name, entity) ? relation : NULL;
}

ECS_INLINE bool change_pair(tw_world *world, enum ecs_command_kind kind, tw_entity source,
                            ecs_relation *relation, tw_entity target)
{
    if (world->depth)
        return ecs_defer(world, kind, source, relation->number, &target, sizeof target);
    ecs_defer_begin(world);
    bool done = kind == ECS_PAIR_ADD ? ecs_pair_add(world, source, relation, target)
                                     : ecs_pair_remove(world, source, relation, target);
    ecs_defer_end(world);
    return done;
}

bool tw_pair_add(tw_world *world, tw_entity source, const tw_relation *relation, tw_entity target)
{
    ecs_relation *known = check(world, "add", source, relation);
    return known && ecs_check_entity(world, "add a target of", relation->name, target) &&
           change_pair(world, ECS_PAIR_ADD, source, known, target);
}

bool tw_pair_remove(tw_world *world, tw_entity source, const tw_relation *relation,
                    tw_entity target)
{
    ecs_relation *known = check(world, "remove", source, relation);
    return known &&
           (!target || ecs_check_entity(world, "remove a target of", relation->name, target)) &&
           change_pair(world, ECS_PAIR_REMOVE, source, known, target);
}

bool tw_pair_has(tw_world *world, tw_entity source, const tw_relation *relation, tw_entity target)
{
    const ecs_relation *known = ecs_check_relation(world, "look for", relation);
    if (!known || !ecs_alive(world, source))
        return false;
    if (!target)
        return ecs_link_first(known, ECS_SOURCE, ecs_index(source));
    return ecs_alive(world, target) && ecs_link_find(known, ecs_index(source), ecs_index(target));
}

tw_entity tw_pair_target(tw_world *world, tw_entity source, const tw_relation *relation)
{
    const ecs_relation *known = check(world, "follow", source, relation);
    uint32_t link = known ? ecs_link_first(known, ECS_SOURCE, ecs_index(source)) : 0;
    return link ? ecs_id(world->storage, ecs_link_end(known, ECS_TARGET, link)) : 0;
}

static uint32_t list_others(tw_world *world, const tw_relation *description, enum ecs_end end,
                            tw_entity entity, tw_entity *others, uint32_t capacity)
{
    const ecs_relation *relation = check(world, "list", entity, description);
    enum ecs_end other_end = end == ECS_SOURCE ? ECS_TARGET : ECS_SOURCE;
    uint32_t count = 0;
    for (uint32_t link = relation ? ecs_link_first(relation, end, ecs_index(entity)) : 0; link;
         link = ecs_link_next(relation, end, link), count++)
        if (count < capacity)
            others[count] = ecs_id(world->storage, ecs_link_end(relation, other_end, link));
    return count;
}

uint32_t tw_pair_targets(tw_world *world, tw_entity source, const tw_relation *relation,
                         tw_entity *targets, uint32_t capacity)
{
    return list_others(world, relation, ECS_SOURCE, source, targets, capacity);
}

uint32_t tw_pair_sources(tw_world *world, const tw_relation *relation, tw_entity target,
                         tw_entity *sources, uint32_t capacity)
{
    return list_others(world, relation, ECS_TARGET, target, sources, capacity);
}
