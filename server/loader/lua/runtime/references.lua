-- A reference is what a script holds of a component, or of a struct or an array within one. It
-- has an id and an offset, never an address, so it is safe to keep whatever becomes of the entity.
local errors = require "tickwire.errors"
local ffi = require "ffi"
local handles = require "tickwire.handles"
local native = require "tickwire.native"
local shapes = require "tickwire.shapes"

local bridge, find_value, check_alive = native.bridge, native.bridge.find_value, handles.check_alive

local ID, OFFSET = "@id", "@offset" -- no field can have these names
local READ, WRITE = false, true

local references = {}

local function address_of(reference, description, purpose)
    local address = find_value(bridge, reference[ID], description, purpose)
    if address == nil then
        local entity = handles.wrap(check_alive(reference[ID]))
        errors.fail("%s has no %s", entity, ffi.string(description.name))
    end
    return address + reference[OFFSET]
end

local function make_metatable(shape, description, methods)
    local locate, keys = shape.locate, shape.keys
    local metatable = {}

    function metatable.__index(reference, key)
        local member, offset = locate(key)
        if not member then
            if methods and key == "entity" then
                return handles.wrap(check_alive(reference[ID]))
            end
            return methods and methods[key] or shape.refuse_key(key)
        elseif member.locate then
            local Member = references.type_of(member, description)
            return Member(reference[ID], reference[OFFSET] + offset)
        end
        return member.read(address_of(reference, description, READ) + offset)
    end

    function metatable.__newindex(reference, key, value)
        local member, offset = locate(key)
        if not member then
            shape.refuse_key(key)
        elseif member.locate then
            local bytes = shapes.encode(member, value)
            ffi.copy(address_of(reference, description, WRITE) + offset, bytes, member.size)
        else
            member.write(address_of(reference, description, WRITE) + offset, value)
        end
    end

    function metatable.__pairs(reference)
        local i = 0
        return function()
            i = i + 1
            return keys[i], keys[i] and reference[keys[i]]
        end
    end

    metatable.__ipairs = metatable.__pairs
    metatable.__len = function() return #keys end
    metatable.__tostring = function() return shape.label end
    return metatable
end

-- The type whose constructor takes an id and an offset. A behaviour has `methods`.
function references.type_of(shape, description, methods)
    if not shape.Reference then
        local struct = ffi.typeof("struct { tw_entity $; int32_t $; }", ID, OFFSET)
        shape.Reference = ffi.metatype(struct, make_metatable(shape, description, methods))
        shapes.copiers[tonumber(struct)] = function(reference)
            return shape.read(address_of(reference, description, READ))
        end
    end
    return shape.Reference
end

return references
