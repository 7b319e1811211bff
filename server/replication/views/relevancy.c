#include "server/replication/views/relevancy.h"

#include <math.h>

static bool admits(const schema *types, tw_entity entity, const viewer *client_viewer)
{
    const tw_only_player *player = ecs_get(types->world, entity, types->only_player);
    const tw_only_teams *teams = ecs_get(types->world, entity, types->only_teams);
    const tw_only_room *room = ecs_get(types->world, entity, types->only_room);
    return (!player || player->player == client_viewer->player) &&
           (!teams || (teams->teams & client_viewer->teams)) &&
           (!room || room->room == client_viewer->room);
}

static bool may_see(const interest_pass *pass, tw_entity entity)
{
    const schema *types = pass->entities->types;
    bool own = false;
    bool anywhere = isinf(pass->viewer->radius);
    uint32_t anchor = 0;
    for (tw_entity ancestor = entity; ancestor; ancestor = ecs_parent(types->world, ancestor)) {
        const tw_visibility *rules = schema_visibility(types, ancestor);
        own |= schema_owner(types, ancestor) == pass->viewer->player;
        if (rules->scope == TW_HIDDEN || !(own || admits(types, ancestor, pass->viewer)))
            return false;
        anywhere |= rules->scope == TW_ALWAYS;
        if (pass->entities->slots.items[slot_of(ancestor)].positioned)
            anchor = slot_of(ancestor);
    }
    if (own || anywhere || !anchor)
        return true;

    const double *position = pass->entities->slots.items[anchor].position;
    return relevancy_is_within(pass, position, pass->enter_radius) ||
           (relevancy_is_within(pass, position, pass->leave_radius) &&
            (relevancy_is_visible(pass, anchor) || relevancy_is_visible(pass, slot_of(entity))));
}

/* An entity that is evaluated at the edge or beyond may stay out, unlike its siblings. */
static void track_subtree(interest_pass *pass, uint32_t anchor)
{
    const double *position = pass->entities->slots.items[anchor].position;
    hash_map *subtrees = &pass->viewer->subtrees;
    bool changes = map_get(subtrees, anchor) == MAP_ABSENT
                       ? relevancy_is_within(pass, position, pass->leave_radius)
                       : !relevancy_is_within(pass, position, pass->enter_radius);
    pass->out_of_memory |= changes && !map_put(subtrees, anchor, SUBTREE_PARTIAL);
}

void relevancy_evaluate(interest_pass *pass, uint32_t slot, tw_entity entity)
{
    const schema *types = pass->entities->types;
    const slot_state *state = &pass->entities->slots.items[slot];
    bool owned = entity && schema_owner(types, entity) == pass->viewer->player;
    audience to = schema_audience(types, owned);
    if (state->attached && !isinf(pass->viewer->radius))
        track_subtree(pass, entities_anchor(pass->entities, entity));
    if (!state->synced[to] || !may_see(pass, entity)) {
        uint32_t handle = view_find_visible(pass->view, slot);
        if (handle != VIEW_NO_HANDLE)
            view_remove(pass->view, handle, ENTRY_LEAVING);
        return;
    }

    uint32_t handle = view_add(pass->view, slot, owned, entities_is_anchor(pass->entities, slot));
    pass->out_of_memory |= handle == VIEW_NO_HANDLE ||
                           (!state->replicas[to] && !array_push(&pass->uncaptured, 2 * slot + to));
}
