-- Finds the world's components, relations and events by name.
local errors = require "tickwire.errors"
local ffi = require "ffi"
local native = require "tickwire.native"
local references = require "tickwire.references"
local shapes = require "tickwire.shapes"

local C, world = ffi.C, native.world

local catalog = {
    behaviours = {}, -- their methods, by name
    events = {}, -- their descriptions, by name
}

local components, events = {}, {}

local function tag_view()
    return true
end

-- Its `view` takes an id and 0, and gives what a script sees of that entity's component.
local function learn_component(name)
    local description = type(name) == "string" and C.tw_component_find(world(), name) or nil
    if description == nil then
        errors.fail("there is no component %s", errors.show(name))
    end
    local shape, methods = shapes.of(description, name), catalog.behaviours[name]
    local is_tag = shape.size == 0 and not methods
    components[name] = {
        description = description, shape = shape,
        view = is_tag and tag_view or references.type_of(shape, description, methods),
    }
    return components[name]
end

function catalog.component(name)
    return components[name] or learn_component(name)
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
        local description = catalog.events[name]
            or errors.fail("there is no event %s", errors.show(name))
        events[name] = { description = description, shape = shapes.of(description, name) }
    end
    return events[name]
end

-- Returns the arguments with which C sends the event: its description and its data.
function catalog.pack_event(name, data)
    local event = catalog.event(name)
    return event.description, shapes.encode(event.shape, data or {})
end

return catalog
