/* Calls from Lua into C: the module tickwire.host, and the helpers that the FFI calls. */
#include "common/base/text.h"
#include "protocol/schema/description.h"
#include "server/loader/lua/internal.h"

#include <lauxlib.h>

/* Helpers in the bridge. */

static char *find_value(const tw_bridge *self, tw_entity entity, const tw_component *component,
                        bool to_write)
{
    if (!self->world || !tw_alive(self->world, entity))
        return NULL;
    return to_write ? tw_component_get_mut(self->world, entity, component)
                    : (char *)tw_component_get(self->world, entity, component);
}

typedef struct match_list {
    tw_entity *entities;
    uint32_t capacity, count;
} match_list;

static void list_chunk(tw_chunk *chunk)
{
    match_list *matches = chunk->context;
    for (uint32_t i = 0; i < chunk->count; i++, matches->count++)
        if (matches->count < matches->capacity)
            matches->entities[matches->count] = chunk->entities[i];
}

static uint32_t list_matches(tw_world *world, const tw_term *terms, tw_entity *entities,
                             uint32_t capacity)
{
    match_list matches = { entities, capacity, 0 };
    tw_each(world, .terms = terms, .run = list_chunk, .context = &matches);
    return matches.count;
}

static const char *check_description(const tw_component *component)
{
    static _Thread_local error problem;
    return description_check(component, &problem) ? NULL : problem.text;
}

/* The module tickwire.host. */

static script_vm *vm_of(lua_State *lua)
{
    return lua_touserdata(lua, lua_upvalueindex(1));
}

/* read(path): returns the text, or nil and an error message. A missing file has no message. */
static int module_read(lua_State *lua)
{
    error problem;
    const game_file *file = script_read(vm_of(lua)->source, luaL_checkstring(lua, 1), &problem);
    lua_pushstring(lua, file ? file->bytes : NULL);
    lua_pushstring(lua, problem.text[0] ? problem.text : NULL);
    return 2;
}

/* load_library(name): returns nil, or an error message. */
static int module_load_library(lua_State *lua)
{
    error problem;
    bool loaded = script_load_library(vm_of(lua)->source, luaL_checkstring(lua, 1), &problem);
    lua_pushstring(lua, loaded ? NULL : problem.text);
    return 1;
}

/* For a spawn, stores the new entity in the change. */
static bool apply_change(tw_bridge *bridge)
{
    tw_world *world = bridge->world;
    tw_bridge_change change = bridge->change;
    switch (change.action) {
    case TW_SPAWN:
        bridge->change.entity = tw_entity_spawn(world, change.value);
        return bridge->change.entity != 0;
    case TW_DESPAWN:
        return tw_despawn(world, change.entity);
    case TW_ADD:
        return tw_component_add(world, change.entity, change.subject);
    case TW_SET:
        return tw_component_set(world, change.entity, change.subject, change.value);
    case TW_REMOVE:
        return tw_component_remove(world, change.entity, change.subject);
    case TW_RELATE:
        return tw_pair_add(world, change.entity, change.subject, change.target);
    default:
        return tw_pair_remove(world, change.entity, change.subject, change.target);
    }
}

/* change(...): applies the bridge's change, and returns whether that succeeded. The arguments only
 * protect the change's data from the garbage collector. */
static int module_change(lua_State *lua)
{
    script_vm *self = vm_of(lua);
    lua_State *outer = self->running;
    self->running = lua;
    bool done = apply_change(&self->bridge);
    self->running = outer;
    lua_pushboolean(lua, done);
    return 1;
}

/* log(line, is_warning) */
static int module_log(lua_State *lua)
{
    const script_vm *self = vm_of(lua);
    const char *line = luaL_checkstring(lua, 1);
    if (lua_toboolean(lua, 2))
        vm_warn(self, line);
    else if (self->bridge.world)
        tw_log(self->bridge.world, line);
    else if (self->log)
        self->log(self->log_context, SESSION_INFO, line);
    return 0;
}

/* warn(text): of code that was skipped, after an error. */
static int module_warn(lua_State *lua)
{
    vm_of(lua)->has_skipped_code = true;
    vm_warn(vm_of(lua), luaL_checkstring(lua, 1));
    return 0;
}

void vm_install_host(script_vm *self)
{
    static const luaL_Reg functions[] = {
        { "read", module_read },
        { "load_library", module_load_library },
        { "change", module_change },
        { "log", module_log },
        { "warn", module_warn },
        { "to_json", module_to_json },
        { "from_json", module_from_json },
        { "compile_rules", module_compile_rules },
        { NULL, NULL },
    };
    self->bridge.find_value = find_value;
    self->bridge.list_matches = list_matches;
    self->bridge.check_description = check_description;
    self->bridge.valid_length = text_valid_length;
    self->bridge.observe = session_observe;
    self->bridge.stack_is_full = limits_stack_is_full;

    lua_State *lua = self->main;
    luaL_findtable(lua, LUA_REGISTRYINDEX, "_LOADED", 0);
    lua_newtable(lua);
    lua_pushlightuserdata(lua, self);
    luaL_setfuncs(lua, functions, 1);
    lua_pushlightuserdata(lua, &self->bridge);
    lua_setfield(lua, -2, "bridge");
    lua_pushstring(lua, runtime_declarations);
    lua_setfield(lua, -2, "declarations");
    lua_pushstring(lua, self->source->path);
    lua_setfield(lua, -2, "path");
    lua_setfield(lua, -2, "tickwire.host");
}
