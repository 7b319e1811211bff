-- Entity handles. Each id has one Lua object, so handles compare with == and work as table keys.
local errors = require "tickwire.errors"
local ffi = require "ffi"
local native = require "tickwire.native"

local C, world = ffi.C, native.world
local uint32 = ffi.typeof("uint32_t")

local ID = {} -- a private key
local Entity = {} -- the metatable, which entities.lua completes
local by_index = {}

local handles = { Entity = Entity }

local function index_of(id)
    return tonumber(ffi.cast(uint32, id))
end

function Entity:__tostring()
    return "entity " .. index_of(self[ID])
end

-- The id must be alive.
function handles.wrap(id)
    local index = index_of(id)
    local entity = by_index[index]
    if not entity or entity[ID] ~= id then
        entity = setmetatable({ [ID] = id }, Entity)
        by_index[index] = entity
    end
    return entity
end

function handles.wrap_if_alive(id)
    return C.tw_alive(world(), id) and handles.wrap(id) or nil
end

function handles.id(entity)
    if getmetatable(entity) ~= Entity then
        errors.fail("expected an entity, not %s", errors.show(entity))
    end
    return entity[ID]
end

function handles.check_alive(id)
    if not C.tw_alive(world(), id) then
        errors.fail("entity %d is dead", index_of(id))
    end
    return id
end

function handles.live_id(entity)
    return handles.check_alive(handles.id(entity))
end

return handles
