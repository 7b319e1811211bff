-- A reference is a script's handle to a component, or to a struct or an array inside one. It stores
-- an entity id and an offset, not an address, so it stays safe when the entity moves or dies.
local errors = require "tickwire.errors"
local ffi = require "ffi"
local handles = require "tickwire.handles"
local native = require "tickwire.native"
local converters = require "tickwire.converters"

local bridge, find_value, check_alive = native.bridge, native.bridge.find_value, handles.check_alive

local ID, OFFSET = "@id", "@offset" -- no field can have these names
local READ, WRITE = false, true

local references = {}

local function address_of(reference, description, access)
    local address = find_value(bridge, reference[ID], description, access)
    if address == nil then
        local entity = handles.wrap(check_alive(reference[ID]))
        errors.fail("%s has no %s", entity, ffi.string(description.name))
    end
    return address + reference[OFFSET]
end

local function make_metatable(converter, description, methods)
    local locate, keys = converter.locate, converter.keys
    local metatable = {}

    function metatable.__index(reference, key)
        local member, offset = locate(key)
        if not member then
            if methods and key == "entity" then
                return handles.wrap(check_alive(reference[ID]))
            end
            return methods and methods[key] or converter.fail_on_key(key)
        elseif member.locate then
            local Member = references.type_of(member, description)
            return Member(reference[ID], reference[OFFSET] + offset)
        end
        return member.read(address_of(reference, description, READ) + offset)
    end

    function metatable.__newindex(reference, key, value)
        local member, offset = locate(key)
        if not member then
            converter.fail_on_key(key)
        elseif member.locate then
            local bytes = converters.encode(member, value)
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
    metatable.__tostring = function() return converter.label end
    return metatable
end

-- Returns the FFI type, whose constructor takes an id and an offset. Behaviours pass `methods`.
function references.type_of(converter, description, methods)
    if not converter.Reference then
        local struct = ffi.typeof("struct { tw_entity $; int32_t $; }", ID, OFFSET)
        converter.Reference = ffi.metatype(struct, make_metatable(converter, description, methods))
        converters.copiers[tonumber(struct)] = function(reference)
            return converter.read(address_of(reference, description, READ))
        end
    end
    return converter.Reference
end

return references
