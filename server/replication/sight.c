#include "server/replication/sight.h"

#include <math.h>

static bool admits(const schema *types, tw_entity entity, const viewer *eye)
{
    const tw_only_player *player = ecs_get(types->world, entity, types->only_player);
    const tw_only_teams *teams = ecs_get(types->world, entity, types->only_teams);
    const tw_only_room *room = ecs_get(types->world, entity, types->only_room);
    return (!player || player->player == eye->player) && (!teams || (teams->teams & eye->teams)) &&
           (!room || room->room == eye->room);
}

static bool may_see(const interest_pass *pass, tw_entity entity)
{
    const schema *types = pass->entities->types;
    bool own = false;
    bool anywhere = isinf(pass->eye->radius);
    uint32_t anchor = 0;
    for (tw_entity at = entity; at; at = ecs_parent(types->world, at)) {
        const tw_visibility *rules = schema_visibility(types, at);
        own |= schema_owner(types, at) == pass->eye->player;
        if (rules->scope == TW_HIDDEN || !(own || admits(types, at, pass->eye)))
            return false;
        anywhere |= rules->scope == TW_ALWAYS;
        if (pass->entities->slots.items[roster_slot_of(at)].positioned)
            anchor = roster_slot_of(at);
    }
    if (own || anywhere || !anchor)
        return true;

    const double *position = pass->entities->slots.items[anchor].position;
    return sight_is_within(pass, position, sight_entering_radius(pass)) ||
           (sight_is_within(pass, position, sight_leaving_radius(pass)) &&
            (sight_is_shown(pass, anchor) || sight_is_shown(pass, roster_slot_of(entity))));
}

void sight_consider(interest_pass *pass, uint32_t number, tw_entity entity)
{
    const schema *types = pass->entities->types;
    const slot *at = &pass->entities->slots.items[number];
    bool owned = entity && schema_owner(types, entity) == pass->eye->player;
    audience to = schema_audience(types, owned);
    if (!at->synced[to] || !may_see(pass, entity)) {
        uint32_t handle = view_find_shown(pass->shown, number);
        if (handle != VIEW_NO_HANDLE)
            view_remove(pass->shown, handle, ENTRY_LEAVING);
        return;
    }

    uint32_t handle = view_show(pass->shown, number, owned);
    if (handle == VIEW_NO_HANDLE ||
        (!at->replicas[to] && !array_push(pass->uncaptured, 2 * number + to)))
        pass->out_of_memory = true;
    else
        view_entry(pass->shown, handle)->has_parent = ecs_parent(types->world, entity) != 0;
}
