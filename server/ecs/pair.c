#include "server/ecs/pair.h"

#include "server/ecs/observer.h"
#include "server/ecs/table_index.h"

static uint32_t parent_of(const ecs_relation *child_of, uint32_t child)
{
    uint32_t link = ecs_link_first(child_of, ECS_SOURCE, child);
    return link ? ecs_link_end(child_of, ECS_TARGET, link) : ECS_NO_INDEX;
}

static uint32_t subtree_depth(const ecs_relation *child_of, uint32_t parent)
{
    uint32_t most = 0;
    for (uint32_t link = ecs_link_first(child_of, ECS_TARGET, parent); link;
         link = ecs_link_next(child_of, ECS_TARGET, link)) {
        uint32_t below = 1 + subtree_depth(child_of, ecs_link_end(child_of, ECS_SOURCE, link));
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
    if (depth + subtree_depth(child_of, child) > TW_MAX_DEPTH)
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
    ecs_link_remove(world->storage, relation, link);
}

/* The table for a source that loses a link (unless 0) and gains a key (unless ECS_NO_KEY). */
static ecs_table *next_table(tw_world *world, const ecs_relation *relation, uint32_t source,
                             uint32_t lost, ecs_key gained)
{
    const ecs_table *from = ecs_table_of(world->storage, source);
    if (!lost && from->key_count - from->column_count == TW_MAX_FRAGMENTING) {
        ecs_raise(world, "cannot add %s: entity %u has %d fragmenting pairs already",
                  relation->description->name, source, TW_MAX_FRAGMENTING);
        return NULL;
    }
    ecs_table *to = ecs_tables_variant(world->storage, from, key_of(relation, lost), gained);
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
        ecs_tables_move(world->storage, from, table);
    ecs_link_add(world->storage, relation, from, to);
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
        ecs_tables_move(world->storage, source, table);
    return true;
}

bool ecs_pairs_remove_all(tw_world *world, ecs_relation *relation, enum ecs_end end, uint32_t index)
{
    for (uint32_t link; (link = ecs_link_first(relation, end, index));)
        if (!remove_link(world, relation, link))
            return false;
    return true;
}

bool ecs_pair_remove(tw_world *world, tw_entity source, ecs_relation *relation, tw_entity target)
{
    if (!target)
        return ecs_pairs_remove_all(world, relation, ECS_SOURCE, ecs_index(source));
    uint32_t link = ecs_link_find(relation, ecs_index(source), ecs_index(target));
    return !link || remove_link(world, relation, link);
}

void ecs_pairs_release_targets(tw_world *world, uint32_t source)
{
    for (uint32_t i = 0; i < world->storage->relation_count; i++) {
        ecs_relation *relation = &world->storage->relations[i];
        for (uint32_t link; (link = ecs_link_first(relation, ECS_SOURCE, source));)
            end_link(world, relation, link);
    }
}
