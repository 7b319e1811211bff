#include "server/ecs/pair.h"

#include "server/ecs/catalog.h"
#include "server/ecs/commands.h"
#include "server/ecs/entity.h"
#include "server/ecs/observer.h"

static uint32_t parent_of(const ecs_relation *child_of, uint32_t child)
{
    uint32_t link = ecs_link_first(child_of, ECS_SOURCE, child);
    return link ? ecs_link_end(child_of, ECS_TARGET, link) : ECS_NO_INDEX;
}

static uint32_t generations_below(const ecs_relation *child_of, uint32_t parent)
{
    uint32_t most = 0;
    for (uint32_t link = ecs_link_first(child_of, ECS_TARGET, parent); link;
         link = ecs_link_next(child_of, ECS_TARGET, link)) {
        uint32_t below = 1 + generations_below(child_of, ecs_link_end(child_of, ECS_SOURCE, link));
        most = below > most ? below : most;
    }
    return most;
}

static bool check_parent(tw_world *world, const ecs_relation *child_of, uint32_t child,
                         uint32_t parent)
{
    uint32_t depth = 0;
    for (uint32_t above = parent; above != ECS_NO_INDEX; above = parent_of(child_of, above)) {
        if (above == child)
            return ecs_fail(world, "cannot make entity %u a child of %u: that would be a cycle",
                            child, parent);
        depth++;
    }
    if (depth + generations_below(child_of, child) > TW_MAX_DEPTH)
        return ecs_fail(world, "cannot make entity %u a child of %u: that nests more than %d deep",
                        child, parent, TW_MAX_DEPTH);
    return true;
}

static ecs_key key_of(const ecs_relation *relation, uint32_t link)
{
    return link ? ecs_pair_key(relation->number, ecs_link_end(relation, ECS_TARGET, link))
                : ECS_NO_KEY;
}

static void end_link(tw_world *world, ecs_relation *relation, uint32_t link)
{
    ecs_notify_pair(world, ECS_ON_REMOVE, relation, ecs_link_end(relation, ECS_SOURCE, link),
                    ecs_link_end(relation, ECS_TARGET, link));
    ecs_link_remove(world->store, relation, link);
}

/* Where a source goes when it loses a link, if any, and gains a key, if any. */
static ecs_table *next_table(tw_world *world, const ecs_relation *relation, uint32_t source,
                             uint32_t lost, ecs_key gained)
{
    const ecs_table *from = ecs_catalog_table_of(world->store, source);
    if (!lost && from->key_count - from->column_count == TW_MAX_FRAGMENTING) {
        ecs_raise(world, "cannot add %s: entity %u has %d fragmenting pairs already",
                  relation->description->name, source, TW_MAX_FRAGMENTING);
        return NULL;
    }
    ecs_table *to = ecs_catalog_neighbour(world->store, from, key_of(relation, lost), gained);
    if (!to)
        ecs_raise(world, "out of memory");
    return to;
}

bool ecs_pair_add(tw_world *world, tw_entity source, ecs_relation *relation, tw_entity target)
{
    uint32_t from = ecs_index(source);
    uint32_t to = ecs_index(target);
    uint32_t old = relation->exclusive ? ecs_link_first(relation, ECS_SOURCE, from)
                                       : ecs_link_find(relation, from, to);
    if (old && ecs_link_end(relation, ECS_TARGET, old) == to)
        return true;
    if (relation->number == ECS_CHILD_OF && !check_parent(world, relation, from, to))
        return false;
    if (!ecs_link_reserve(relation, from, to))
        return ecs_out_of_memory(world);
    ecs_table *table = NULL;
    if (relation->fragmenting) {
        table = next_table(world, relation, from, old, ecs_pair_key(relation->number, to));
        if (!table)
            return false;
    }

    if (old)
        end_link(world, relation, old);
    if (table)
        ecs_catalog_move(world->store, from, table);
    ecs_link_add(world->store, relation, from, to);
    ecs_notify_pair(world, ECS_ON_ADD, relation, from, to);
    return true;
}

static bool remove_link(tw_world *world, ecs_relation *relation, uint32_t link)
{
    uint32_t source = ecs_link_end(relation, ECS_SOURCE, link);
    ecs_table *table = NULL;
    if (relation->fragmenting) {
        table = next_table(world, relation, source, link, ECS_NO_KEY);
        if (!table)
            return false;
    }
    end_link(world, relation, link);
    if (table)
        ecs_catalog_move(world->store, source, table);
    return true;
}

static bool remove_links(tw_world *world, ecs_relation *relation, enum ecs_end end, uint32_t index)
{
    for (uint32_t link; (link = ecs_link_first(relation, end, index));)
        if (!remove_link(world, relation, link))
            return false;
    return true;
}

bool ecs_pair_remove(tw_world *world, tw_entity source, ecs_relation *relation, tw_entity target)
{
    if (!target)
        return remove_links(world, relation, ECS_SOURCE, ecs_index(source));
    uint32_t link = ecs_link_find(relation, ecs_index(source), ecs_index(target));
    return !link || remove_link(world, relation, link);
}

bool ecs_pairs_release_sources(tw_world *world, uint32_t target)
{
    ecs_store *store = world->store;
    const ecs_relation *child_of = &store->relations[ECS_CHILD_OF];
    for (uint32_t link; (link = ecs_link_first(child_of, ECS_TARGET, target));)
        if (!ecs_despawn(world, ecs_id(store, ecs_link_end(child_of, ECS_SOURCE, link))))
            return false;
    for (uint32_t i = ECS_CHILD_OF + 1; i < store->relation_count; i++)
        if (!remove_links(world, &store->relations[i], ECS_TARGET, target))
            return false;
    return true;
}

void ecs_pairs_release_targets(tw_world *world, uint32_t source)
{
    for (uint32_t i = 0; i < world->store->relation_count; i++) {
        ecs_relation *relation = &world->store->relations[i];
        for (uint32_t link; (link = ecs_link_first(relation, ECS_SOURCE, source));)
            end_link(world, relation, link);
    }
}

/* The relation, if both it and the entity are good. */
static ecs_relation *check(tw_world *world, const char *action, tw_entity entity,
                           const tw_relation *description)
{
    ecs_relation *relation = ecs_check_relation(world, action, description);
    return relation && ecs_check_entity(world, action, description->name, entity) ? relation : NULL;
}

bool tw_pair_add(tw_world *world, tw_entity source, const tw_relation *relation, tw_entity target)
{
    ecs_relation *known = check(world, "add", source, relation);
    if (!known || !ecs_check_entity(world, "add a target of", relation->name, target))
        return false;
    if (world->depth)
        return ecs_defer(world, ECS_PAIR_ADD, source, known->number, &target, sizeof target);
    ecs_enter(world);
    bool done = ecs_pair_add(world, source, known, target);
    ecs_leave(world);
    return done;
}

bool tw_pair_remove(tw_world *world, tw_entity source, const tw_relation *relation,
                    tw_entity target)
{
    ecs_relation *known = check(world, "remove", source, relation);
    if (!known ||
        (target && !ecs_check_entity(world, "remove a target of", relation->name, target)))
        return false;
    if (world->depth)
        return ecs_defer(world, ECS_PAIR_REMOVE, source, known->number, &target, sizeof target);
    ecs_enter(world);
    bool done = ecs_pair_remove(world, source, known, target);
    ecs_leave(world);
    return done;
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
    return link ? ecs_id(world->store, ecs_link_end(known, ECS_TARGET, link)) : 0;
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
            others[count] = ecs_id(world->store, ecs_link_end(relation, other_end, link));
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
