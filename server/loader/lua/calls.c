/* Calls across the bridge: the session's into Lua, and Lua's into C. */
#include "common/base/text.h"
#include "protocol/schema/description.h"
#include "server/loader/lua/state.h"

enum { MAX_HEAP_MIB = 512 };

/* Into Lua. */

static bool heap_fits(lua_State *lua, error *problem)
{
    return lua_gc(lua, LUA_GCCOUNT, 0) >> 10 < MAX_HEAP_MIB ||
           error_fail(problem, "the script holds more than %d MiB", MAX_HEAP_MIB);
}

/* Finalizers may raise errors, so collecting is a protected call. */
static int collect_garbage(lua_State *lua)
{
    return lua_gc(lua, LUA_GCCOLLECT, 0);
}

static bool check_heap(machine *self, error *problem)
{
    if (heap_fits(self->running, problem))
        return true;
    lua_pushcfunction(self->running, collect_garbage);
    return machine_call(self, problem) && heap_fits(self->running, problem);
}

static void call(tw_world *world, uintptr_t handler, const void *argument)
{
    machine *self = session_game_context(world);
    if (self->broken)
        return;
    /* What C code did wrong earlier is in the log already, and is not the script's doing. */
    if (!self->depth)
        tw_world_error(world);
    self->bridge.world = world;
    self->bridge.argument = argument;
    lua_rawgeti(self->running, LUA_REGISTRYINDEX, self->handlers);
    lua_rawgeti(self->running, -1, (int)handler);
    lua_remove(self->running, -2);

    error problem;
    self->depth++;
    if (!machine_call(self, &problem) || !check_heap(self, &problem)) {
        self->broken = true;
        session_break(world, problem.text);
    }
    self->depth--;
}

static void run_system(tw_chunk *chunk)
{
    call(chunk->world, (uintptr_t)chunk->context, chunk);
}

static void notify(const tw_notice *notice)
{
    call(notice->world, (uintptr_t)notice->context, notice);
}

/* The game's callbacks. Each goes to the library first, but for `stop`. */

static tw_bridge *bridge_of(tw_world *world)
{
    return &((machine *)session_game_context(world))->bridge;
}

static void tell(tw_world *world, void (*native)(tw_world *), uintptr_t handler)
{
    if (native)
        native(world);
    call(world, handler, NULL);
}

static void tell_of(tw_world *world, tw_entity player, void (*native)(tw_world *, tw_entity),
                    uintptr_t handler)
{
    if (native)
        native(world, player);
    if (tw_alive(world, player))
        call(world, handler, &player);
}

static void on_setup(tw_world *world)
{
    tell(world, bridge_of(world)->library->setup, TW_ON_SETUP);
}

static void on_start(tw_world *world)
{
    tell(world, bridge_of(world)->library->start, TW_ON_START);
}

static void on_restore(tw_world *world)
{
    tell(world, bridge_of(world)->library->restore, TW_ON_RESTORE);
}

static void on_stop(tw_world *world)
{
    call(world, TW_ON_STOP, NULL);
    if (bridge_of(world)->library->stop)
        bridge_of(world)->library->stop(world);
}

static const char *on_admit(tw_world *world, const tw_player *who)
{
    tw_bridge *bridge = bridge_of(world);
    const char *refusal = bridge->library->admit ? bridge->library->admit(world, who) : NULL;
    if (refusal)
        return refusal;
    bridge->refusal = "the session failed";
    call(world, TW_ON_ADMIT, who);
    return bridge->refusal;
}

static void on_join(tw_world *world, tw_entity player)
{
    tell_of(world, player, bridge_of(world)->library->join, TW_ON_JOIN);
}

static void on_away(tw_world *world, tw_entity player)
{
    tell_of(world, player, bridge_of(world)->library->away, TW_ON_AWAY);
}

static void on_back(tw_world *world, tw_entity player)
{
    tell_of(world, player, bridge_of(world)->library->back, TW_ON_BACK);
}

static void on_leave(tw_world *world, tw_entity player)
{
    tell_of(world, player, bridge_of(world)->library->leave, TW_ON_LEAVE);
}

static void on_event(tw_world *world, const tw_event *heard)
{
    const tw_game *library = bridge_of(world)->library;
    if (library->event)
        library->event(world, heard);
    if (!heard->player || tw_alive(world, heard->player))
        call(world, TW_ON_EVENT, heard);
}

/* Into C. */

bool calls_change(tw_bridge *bridge)
{
    tw_world *world = bridge->world;
    tw_bridge_change asked = bridge->change;
    switch (asked.action) {
    case TW_SPAWN:
        bridge->change.entity = tw_entity_spawn(world, asked.value);
        return bridge->change.entity != 0;
    case TW_DESPAWN:
        return tw_despawn(world, asked.entity);
    case TW_ADD:
        return tw_component_add(world, asked.entity, asked.subject);
    case TW_SET:
        return tw_component_set(world, asked.entity, asked.subject, asked.value);
    case TW_REMOVE:
        return tw_component_remove(world, asked.entity, asked.subject);
    case TW_RELATE:
        return tw_pair_add(world, asked.entity, asked.subject, asked.target);
    default:
        return tw_pair_remove(world, asked.entity, asked.subject, asked.target);
    }
}

static char *find_value(const tw_bridge *self, tw_entity entity, const tw_component *component,
                        bool to_write)
{
    if (!self->world || !tw_alive(self->world, entity))
        return NULL;
    return to_write ? tw_component_get_mut(self->world, entity, component)
                    : (char *)tw_component_get(self->world, entity, component);
}

typedef struct listing {
    tw_entity *entities;
    uint32_t capacity, count;
} listing;

static void list_chunk(tw_chunk *chunk)
{
    listing *found = chunk->context;
    for (uint32_t i = 0; i < chunk->count; i++, found->count++)
        if (found->count < found->capacity)
            found->entities[found->count] = chunk->entities[i];
}

static uint32_t list_matches(tw_world *world, const tw_term *terms, tw_entity *entities,
                             uint32_t capacity)
{
    listing found = { entities, capacity, 0 };
    tw_each(world, .terms = terms, .run = list_chunk, .context = &found);
    return found.count;
}

static const char *find_fault(const tw_component *component)
{
    static _Thread_local error fault;
    return description_check(component, &fault) ? NULL : fault.text;
}

void calls_connect(tw_bridge *bridge)
{
    bridge->game = (tw_game){ .description_size = sizeof(tw_game),
                              .setup = on_setup,
                              .start = on_start,
                              .restore = on_restore,
                              .stop = on_stop,
                              .admit = on_admit,
                              .join = on_join,
                              .away = on_away,
                              .back = on_back,
                              .leave = on_leave,
                              .event = on_event };
    bridge->run_system = run_system;
    bridge->notify = notify;
    bridge->find_value = find_value;
    bridge->list_matches = list_matches;
    bridge->find_fault = find_fault;
    bridge->valid_length = text_valid_length;
}
