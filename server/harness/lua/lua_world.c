#include "server/harness/lua/lua_world.h"

#include "protocol/schema/description.h"
#include "server/ecs/host.h"
#include "server/harness/lua/lua_values.h"
#include "server/harness/test_server.h"

static session *check_session(lua_State *lua)
{
    session *found = test_server_session(luaL_checkstring(lua, 1));
    if (!found)
        luaL_error(lua, "no session named %s is running", lua_tostring(lua, 1));
    return found;
}

static tw_world *check_world(lua_State *lua)
{
    return session_world(check_session(lua));
}

static tw_entity check_entity(lua_State *lua, int index)
{
    double id = luaL_checknumber(lua, index);
    luaL_argcheck(lua, id >= 0 && id < 0x1p63, index, "not an entity's id");
    return (tw_entity)id;
}

static const tw_component *check_component(lua_State *lua, const tw_world *world, int index)
{
    const tw_component *found = tw_component_find(world, luaL_checkstring(lua, index));
    if (!found)
        luaL_error(lua, "the game has no component %s", lua_tostring(lua, index));
    assert(found); /* luaL_error does not return */
    return found;
}

/* Zeroed and aligned. It is left on the stack, for the collector. */
static void *push_buffer(lua_State *lua, const tw_component *description)
{
    char *bytes = lua_newuserdata(lua, description->size + DESCRIPTION_MAX_ALIGNMENT);
    return memset(bytes + -(uintptr_t)bytes % DESCRIPTION_MAX_ALIGNMENT, 0, description->size);
}

static void *read_value(lua_State *lua, const tw_component *description, int index)
{
    void *data = push_buffer(lua, description);
    lua_pushvalue(lua, index);
    lua_values_pop(lua, description, data);
    return data;
}

static int raise_unless(lua_State *lua, tw_world *world, bool succeeded)
{
    return succeeded ? 0 : luaL_error(lua, "%s", tw_world_error(world));
}

/* is_running(session) */
static int is_running(lua_State *lua)
{
    lua_pushboolean(lua, test_server_session(luaL_checkstring(lua, 1)) != NULL);
    return 1;
}

/* tick(session) */
static int tick(lua_State *lua)
{
    lua_pushnumber(lua, (double)tw_world_tick(check_world(lua)));
    return 1;
}

/* list(session, component): the ids of the entities that have it. */
static int list(lua_State *lua)
{
    tw_world *world = check_world(lua);
    const tw_component *component = check_component(lua, world, 2);
    int count = 0;
    lua_newtable(lua);
    for (uint32_t index = 0; index < ecs_index_bound(world); index++) {
        tw_entity entity = ecs_entity_at(world, index);
        if (entity && tw_component_has(world, entity, component)) {
            lua_pushnumber(lua, (double)entity);
            lua_rawseti(lua, -2, ++count);
        }
    }
    return 1;
}

/* get(session, id, component, entities): a table, true for a tag, or nil. */
static int get(lua_State *lua)
{
    tw_world *world = check_world(lua);
    const tw_component *component = check_component(lua, world, 3);
    const void *data = ecs_get(world, check_entity(lua, 2), ecs_number(world, component));
    if (!data)
        lua_pushnil(lua);
    else if (!component->size)
        lua_pushboolean(lua, true);
    else
        lua_values_push(lua, component, data, 4);
    return 1;
}

/* set(session, id, component, value): true only adds it, and nil removes it. */
static int set(lua_State *lua)
{
    tw_world *world = check_world(lua);
    tw_entity entity = check_entity(lua, 2);
    const tw_component *component = check_component(lua, world, 3);
    if (!lua_toboolean(lua, 4))
        return raise_unless(lua, world, tw_component_remove(world, entity, component));
    if (lua_isboolean(lua, 4))
        return raise_unless(lua, world, tw_component_add(world, entity, component));
    return raise_unless(lua, world,
                        tw_component_set(world, entity, component, read_value(lua, component, 4)));
}

/* spawn(session, names, values): the id of an entity that has all those components from the start.
 */
static int spawn(lua_State *lua)
{
    tw_world *world = check_world(lua);
    int count = (int)lua_objlen(lua, 2);
    luaL_checkstack(lua, 3 * count + LUA_MINSTACK, "components");
    tw_part *parts = lua_newuserdata(lua, ((size_t)count + 1) * sizeof *parts);
    for (int i = 0; i < count; i++) {
        lua_rawgeti(lua, 2, i + 1);
        parts[i] = (tw_part){ .component = check_component(lua, world, -1) };
        lua_gettable(lua, 3);
        if (!lua_isboolean(lua, -1))
            parts[i].value = read_value(lua, parts[i].component, lua_gettop(lua));
    }
    parts[count] = (tw_part){ 0 };
    tw_entity spawned = tw_entity_spawn(world, parts);
    raise_unless(lua, world, spawned);
    lua_pushnumber(lua, (double)spawned);
    return 1;
}

/* despawn(session, id) */
static int despawn(lua_State *lua)
{
    tw_world *world = check_world(lua);
    return raise_unless(lua, world, tw_despawn(world, check_entity(lua, 2)));
}

/* alive(session, id) */
static int alive(lua_State *lua)
{
    lua_pushboolean(lua, tw_alive(check_world(lua), check_entity(lua, 2)));
    return 1;
}

/* parent(session, id): its parent's id, or zero. */
static int parent(lua_State *lua)
{
    lua_pushnumber(lua, (double)ecs_parent(check_world(lua), check_entity(lua, 2)));
    return 1;
}

/* set_parent(session, id, parent's id) */
static int set_parent(lua_State *lua)
{
    tw_world *world = check_world(lua);
    return raise_unless(lua, world,
                        tw_set_parent(world, check_entity(lua, 2), check_entity(lua, 3)));
}

/* message(session, kind, value) */
static int send_message(lua_State *lua)
{
    const tw_component *kind = session_message_kind(check_session(lua), luaL_checkstring(lua, 2));
    if (!kind)
        return luaL_error(lua, "the game has no message %s", lua_tostring(lua, 2));
    tw_test_message_send(lua_tostring(lua, 1), kind, read_value(lua, kind, 3));
    return 0;
}

const luaL_Reg lua_world_functions[] = {
    { "is_running", is_running },
    { "tick", tick },
    { "list", list },
    { "get", get },
    { "set", set },
    { "spawn", spawn },
    { "despawn", despawn },
    { "alive", alive },
    { "parent", parent },
    { "set_parent", set_parent },
    { "message", send_message },
    { NULL, NULL },
};
