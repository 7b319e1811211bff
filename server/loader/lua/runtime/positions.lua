-- Where entities are, by whichever component the game has as its position.
local errors = require "tickwire.errors"
local ffi = require "ffi"
local handles = require "tickwire.handles"
local native = require "tickwire.native"
local reflect = require "tickwire.reflect"

local positions = {}

local component, x, y, z -- their names; z is nil in two dimensions

local function find_axes()
    local description = native.bridge.game.position
    if description == nil then
        errors.fail("the game has no position")
    end
    local fields = reflect.fields(description)
    local third = fields[3] or {}
    component, x, y = ffi.string(description.name), fields[1].name, fields[2].name
    z = (third.type == ffi.C.TW_F32 or third.type == ffi.C.TW_F64) and third.name or nil
end

---@param entity table
---@return ffi.cdata* reference
local function position_of(entity)
    handles.id(entity)
    if not component then
        find_axes()
    end
    return entity[component] or errors.fail("%s has no %s", entity, component)
end

---@param entity table
---@return number[]
function positions.of(entity)
    local at = position_of(entity)
    return { at[x], at[y], z and at[z] or 0 }
end

---@return number dx, number dy, number dz, number length
local function offset(from, to)
    local dx, dy, dz = to[x] - from[x], to[y] - from[y], z and to[z] - from[z] or 0
    return dx, dy, dz, math.sqrt(dx * dx + dy * dy + dz * dz)
end

---@param a table
---@param b table
---@return number
function positions.distance(a, b)
    local _, _, _, length = offset(position_of(a), position_of(b))
    return length
end

---@param entity table
---@param target table
---@param step number a negative one moves away
function positions.move_toward(entity, target, step)
    local at = position_of(entity)
    local dx, dy, dz, length = offset(at, position_of(target))
    if length > 0 then
        local fraction = math.min(errors.expect(step, "number", "a distance") / length, 1)
        at[x], at[y] = at[x] + dx * fraction, at[y] + dy * fraction
        if z then
            at[z] = at[z] + dz * fraction
        end
    end
end

return positions
