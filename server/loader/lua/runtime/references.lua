-- A reference is a script's handle to a component, or to a struct or an array inside one. It stores
-- an entity id and an offset, not an address, so it stays safe when the entity moves or dies.
local converters = require "tickwire.converters"
local errors = require "tickwire.errors"
local ffi = require "ffi"
local handles = require "tickwire.handles"
local lists = require "tickwire.lists"
local native = require "tickwire.native"
local swaps = require "tickwire.swaps"

local bridge, find_value, check_alive = native.bridge, native.bridge.find_value, handles.check_alive

local ID, OFFSET, STAMP = "@id", "@offset", "@stamp" -- no field can have these names
local READ, WRITE = false, true
local cast, new_table = ffi.cast, native.new_table
local char_pointer, uintptr = ffi.typeof("const char *"), ffi.typeof("uintptr_t")

local references = {}

local kinds = {} -- the converter and the description, by the FFI type id of the reference

local function address_of(reference, description, access)
    local address = find_value(bridge, reference[ID], description, access)
    if address == nil then
        local entity = handles.wrap(check_alive(reference[ID]))
        errors.fail("%s has no %s", entity, ffi.string(description.name))
    end
    return address + reference[OFFSET]
end

-- Copying.

-- A place is as swaps.lua describes it.
local function make_place(address, converter, id, clock)
    local place = new_table(0, 5)
    place.address, place.key = address, tonumber(cast(uintptr, address))
    place.converter, place.id, place.clock = converter, id, clock
    return place
end

local function place_of(reference, kind)
    local address = address_of(reference, kind.description, READ)
    return make_place(address, kind.converter, reference[ID], swaps.clock_at(reference[STAMP]))
end

-- The address of the bytes that a copy from `source` gets. `target` is optional.
local function address_to_copy(source, target)
    local replaced = swaps.replaced_bytes(source, target) -- swaps.lua keeps the string alive
    return replaced and cast(char_pointer, replaced) or source.address
end

-- Returns new memory that holds the value, for the struct or array at `offset` in a component.
function references.encode_for(id, description, offset, converter, value)
    local kind = type(value) == "cdata" and kinds[tonumber(ffi.typeof(value))]
    local component = kind and find_value(bridge, id, description, READ)
    if not kind or component == nil then
        return converters.encode(converter, value)
    end
    local source, target = place_of(value, kind), make_place(component + offset, converter, id)
    local bytes = converters.convert(converter, kind.converter, address_to_copy(source, target))
    swaps.record(target, source, bytes)
    return bytes
end

-- Metatables.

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
            return Member(reference[ID], reference[OFFSET] + offset, bridge.stamp)
        end
        return member.read(address_of(reference, description, READ) + offset)
    end

    function metatable.__newindex(reference, key, value)
        local member, offset = locate(key)
        if not member then
            converter.fail_on_key(key)
        elseif member.locate then
            local bytes = references.encode_for(
                reference[ID], description, reference[OFFSET] + offset, member, value)
            local address = address_of(reference, description, WRITE) + offset
            if member.copy_gap then
                member.copy_gap(bytes, address)
            end
            ffi.copy(address, bytes, member.size)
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

-- This is apart from type_of, because the JIT cannot compile a function that makes closures.
local function make_type(converter, description, methods)
    local struct = ffi.typeof("struct { tw_entity $; int32_t $; uint32_t $; }", ID, OFFSET, STAMP)
    local kind = { converter = converter, description = description }
    kinds[tonumber(struct)] = kind
    converters.copiers[tonumber(struct)] = function(reference)
        return converter.read(address_to_copy(place_of(reference, kind)))
    end
    local metatable = make_metatable(converter, description, methods)
    if converter.length then
        lists.adapt(metatable, converter, function(list, writes)
            return address_of(list, description, writes)
        end)
    end
    return ffi.metatype(struct, metatable)
end

-- Returns the FFI type, whose constructor takes an id, an offset and the bridge's stamp. Behaviours
-- pass `methods`.
function references.type_of(converter, description, methods)
    if not converter.Reference then
        converter.Reference = make_type(converter, description, methods)
    end
    return converter.Reference
end

return references
