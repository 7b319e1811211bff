#include "server/replication/views/subtrees.h"

static void add_descendants(interest_pass *pass, tw_entity entity)
{
    const tw_world *world = pass->entities->types->world;
    for (tw_entity child = ecs_first_child(world, entity); child;
         child = ecs_next_sibling(world, child)) {
        relevancy_add_candidate(pass, slot_of(child));
        add_descendants(pass, child);
    }
}

void subtrees_enter(interest_pass *pass, uint32_t anchor)
{
    const replicated_entities *entities = pass->entities;
    if (!entities->child_count ||
        !ecs_first_child(entities->types->world, entities_at(entities, anchor)) ||
        map_get(&pass->viewer->subtrees, anchor) == SUBTREE_COMPLETE)
        return;
    pass->out_of_memory |= !map_put(&pass->viewer->subtrees, anchor, SUBTREE_COMPLETE);
    add_descendants(pass, entities_at(entities, anchor));
}

static void check_departure(interest_pass *pass, uint32_t anchor)
{
    const replicated_entities *entities = pass->entities;
    /* When an entity stops being an anchor, all of its descendants get DIRTY_RELEVANCY. */
    if (entities_is_anchor(entities, anchor)) {
        if (relevancy_is_within(pass, entities->slots.items[anchor].position, pass->leave_radius))
            return;
        add_descendants(pass, entities_at(entities, anchor));
    }
    pass->out_of_memory |= !array_push(&pass->departed, anchor);
}

void subtrees_find_departed(interest_pass *pass, bool among_all)
{
    const replicated_entities *entities = pass->entities;
    hash_map *subtrees = &pass->viewer->subtrees;
    if (!subtrees->count)
        return;
    if (!among_all && entities->moved.count < subtrees->capacity) {
        for (uint32_t i = 0; i < entities->moved.count; i++)
            if (map_get(subtrees, entities->moved.items[i].slot) != MAP_ABSENT)
                check_departure(pass, entities->moved.items[i].slot);
    } else {
        for (uint32_t i = 0; i < subtrees->capacity; i++) {
            uint32_t anchor = (uint32_t)subtrees->cells[i].key;
            if (anchor && (among_all ||
                           (entities->dirty_flags.items[anchor] & (DIRTY_MOVED | DIRTY_RELEVANCY))))
                check_departure(pass, anchor);
        }
    }
    while (pass->departed.count)
        map_remove(subtrees, pass->departed.items[--pass->departed.count]);
}

void subtrees_add_changed(interest_pass *pass)
{
    for (uint32_t i = 0; i < pass->entities->attached.count; i++) {
        const attached_slot *changed = &pass->entities->attached.items[i];
        if (relevancy_is_within(pass, changed->position, pass->leave_radius) ||
            map_get(&pass->viewer->subtrees, changed->anchor) != MAP_ABSENT)
            relevancy_add_candidate(pass, changed->slot);
    }
}
