-- Finds the world's components, relations and events by name.
local converters = require "tickwire.converters"
local errors = require "tickwire.errors"
local ffi = require "ffi"
local native = require "tickwire.native"
local references = require "tickwire.references"

local C, world = ffi.C, native.world

local catalog = {
    behaviours = {}, -- each behaviour's methods, by name
    events = {}, -- each event's description, by name
}

local components, events = {}, {}

local function tag_reference()
    return true
end

-- The result's reference(id, 0, stamp) returns what a script gets for that entity's component.
local function cache_component(name)
    local description = type(name) == "string" and C.tw_component_find(world(), name) or nil
    if description == nil then
        errors.fail("there is no component %s", errors.show(name))
    end
    local converter, methods = converters.of(description, name), catalog.behaviours[name]
    local is_tag = converter.size == 0 and not methods
    components[name] = {
        description = description, converter = converter,
        reference = is_tag and tag_reference or references.type_of(converter, description, methods),
    }
    return components[name]
end

function catalog.component(name)
    return components[name] or cache_component(name)
end

function catalog.find_relation(name)
    local description = type(name) == "string" and C.tw_relation_find(world(), name) or nil
    return description ~= nil and description or nil
end

function catalog.relation(name)
    return catalog.find_relation(name) or errors.fail("there is no relation %s", errors.show(name))
end

function catalog.event(name)
    if not events[name] then
        local description = catalog.events[errors.expect(name, "string", "an event's name")]
            or errors.fail("there is no event %s", errors.show(name))
        events[name] = { description = description, converter = converters.of(description, name) }
    end
    return events[name]
end

-- Returns the event's description and its encoded data, which the C functions take.
function catalog.pack_event(name, data)
    local event = catalog.event(name)
    return event.description, converters.encode(event.converter, data or {})
end

return catalog
