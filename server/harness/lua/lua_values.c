#include "server/harness/lua/lua_values.h"

#include "protocol/schema/list.h"
#include "protocol/schema/scalar.h"
#include "protocol/schema/walk.h"

#include <lauxlib.h>

static const tw_field quat_fields[] = { { TW_FIELD(tw_quat, x) },
                                        { TW_FIELD(tw_quat, y) },
                                        { TW_FIELD(tw_quat, z) },
                                        { TW_FIELD(tw_quat, w) } };
static const tw_component quat_description = { TW_COMPONENT(tw_quat, quat_fields) };

static const tw_component *struct_of(const tw_field *element)
{
    return element->type == TW_QUAT ? &quat_description : element->of;
}

static bool is_array(const tw_field *field)
{
    return field->count_type || walk_length(field) > 1;
}

/* To Lua. */

static void push_element(lua_State *lua, tw_field element, const char *data, int entities)
{
    const char *at = data + element.offset;
    tw_value value = { 0 };
    double number = 0;
    if (struct_of(&element)) {
        lua_values_push(lua, struct_of(&element), at, entities);
    } else if (element.type == TW_STRING) {
        lua_pushlstring(lua, at, strnlen(at, element.size));
    } else if (scalar_get(&element, data, &value) && scalar_to_double(&value, &number)) {
        lua_pushnumber(lua, number);
        if (element.as == TW_ENTITY)
            lua_gettable(lua, entities);
    } else {
        lua_pushboolean(lua, value.as.boolean);
    }
}

void lua_values_push(lua_State *lua, const tw_component *description, const void *data,
                     int entities)
{
    luaL_checkstack(lua, LUA_MINSTACK, description->name);
    lua_newtable(lua);
    for (field_walk at = { .owner = description }; walk_next(&at);) {
        if (is_array(&at.field))
            lua_newtable(lua);
        for (uint32_t i = 0; i < list_length(&at.field, data); i++) {
            push_element(lua, walk_element(&at.field, i), data, entities);
            if (is_array(&at.field))
                lua_rawseti(lua, -2, (int)i + 1);
        }
        lua_setfield(lua, -2, at.field.name);
    }
}

/* From Lua. */

static tw_value to_value(lua_State *lua, const tw_field *element)
{
    if (element->as == TW_ENTITY && lua_istable(lua, -1)) {
        lua_rawgeti(lua, -1, 0);
        lua_replace(lua, -2);
    }
    switch (lua_type(lua, -1)) {
    case LUA_TBOOLEAN:
        return (tw_value){ TW_BOOL, .as.boolean = lua_toboolean(lua, -1) };
    case LUA_TNUMBER:
        return (tw_value){ TW_F64, .as.number = lua_tonumber(lua, -1) };
    case LUA_TSTRING:
        return (tw_value){ TW_STRING, .as.text = lua_tostring(lua, -1) };
    default:
        return (tw_value){ 0 };
    }
}

static void pop_element(lua_State *lua, const tw_component *owner, tw_field element, char *data)
{
    if (struct_of(&element)) {
        lua_values_pop(lua, struct_of(&element), data + element.offset);
        return;
    }
    tw_value value = to_value(lua, &element);
    if (!scalar_set(&element, data, &value))
        luaL_error(lua, "%s.%s is of the type %s, and cannot hold this %s", owner->name,
                   element.name, description_type_name(element.type), luaL_typename(lua, -1));
    lua_pop(lua, 1);
}

static void pop_array(lua_State *lua, const tw_component *owner, const tw_field *field, char *data)
{
    uint32_t bound = walk_length(field);
    if (!lua_istable(lua, -1) || lua_objlen(lua, -1) > bound)
        luaL_error(lua, "%s.%s takes a list of up to %d", owner->name, field->name, (int)bound);
    if (field->count_type)
        list_set_count(field, data, (uint32_t)lua_objlen(lua, -1));
    for (uint32_t i = 0; i < bound; i++) {
        lua_rawgeti(lua, -1, (int)i + 1);
        if (lua_isnil(lua, -1))
            lua_pop(lua, 1);
        else
            pop_element(lua, owner, walk_element(field, i), data);
    }
    lua_pop(lua, 1);
}

void lua_values_pop(lua_State *lua, const tw_component *description, void *data)
{
    luaL_checkstack(lua, LUA_MINSTACK, description->name);
    if (!lua_istable(lua, -1))
        luaL_error(lua, "%s takes a table of its fields", description->name);
    for (lua_pushnil(lua); lua_next(lua, -2);) {
        field_walk at = { .owner = description };
        const char *key =
            lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "that is not named";
        if (!walk_find(&at, key))
            luaL_error(lua, "%s has no field %s", description->name, key);
        if (is_array(&at.field))
            pop_array(lua, description, &at.field, data);
        else
            pop_element(lua, description, at.field, data);
    }
    lua_pop(lua, 1);
}
