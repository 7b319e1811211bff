-- What game.migrate can read of the save.
local converters = require "tickwire.converters"
local entities = require "tickwire.entities"
local errors = require "tickwire.errors"
local ffi = require "ffi"
local handles = require "tickwire.handles"
local native = require "tickwire.native"

local C, world = ffi.C, native.world

local migration = {}

-- Each reads the union of a tw_value of that type.
local READERS = {
    [C.TW_BOOL] = function(as) return as.boolean end,
    [C.TW_I64] = function(as) return converters.number_if_exact(as.integer) end,
    [C.TW_U64] = function(as) return converters.number_if_exact(as.natural) end,
    [C.TW_F64] = function(as) return as.number end,
    [C.TW_STRING] = function(as) return ffi.string(as.text) end,
    [C.TW_QUAT] = function(as)
        return { x = as.quat.x, y = as.quat.y, z = as.quat.z, w = as.quat.w }
    end,
}

---@param index string
---@return string
local function from_zero(index)
    return ("[%d]"):format(index - 1)
end

---@param entity table
---@param path string such as "Bag.items[1].count", where an array's first index is 1
---@param meaning? "entity" since a save does not tell an entity from a number
---@return any value nil if the save has none
function migration.take_saved(entity, path, meaning)
    if meaning ~= nil and meaning ~= "entity" then
        errors.fail('the third argument can only be "entity", not %s', errors.show(meaning))
    end
    local c_path = errors.expect(path, "string", "a path"):gsub("%[(%d+)%]", from_zero)
    local value = ffi.new("tw_value")
    local found = C.tw_saved_take(world(), handles.id(entity), c_path, value)
    native.check_world()
    if not found then
        return nil
    elseif not meaning then
        return READERS[value.type](value.as)
    elseif value.type ~= C.TW_U64 then
        errors.fail("%s was not saved as an entity", path)
    end
    return handles.wrap_if_alive(value.as.natural)
end

---@param name string
---@return table[] entities
function migration.saved_entities(name)
    errors.expect(name, "string", "a component's name")
    return entities.list(function(ids, capacity)
        return C.tw_saved_entities(world(), name, ids, capacity)
    end)
end

return migration
