-- An entity's methods, and access to its components by name.
local catalog = require "tickwire.catalog"
local converters = require "tickwire.converters"
local errors = require "tickwire.errors"
local ffi = require "ffi"
local handles = require "tickwire.handles"
local native = require "tickwire.native"
local options = require "tickwire.options"
local references = require "tickwire.references"

local C, world, check, change = ffi.C, native.world, native.check, native.change
local bridge, Entity, live_id = native.bridge, handles.Entity, handles.live_id
local Ids, Parts = ffi.typeof("tw_entity[?]"), ffi.typeof("tw_part[?]")

local methods = {}
local entities = { methods = methods }

function Entity:__index(name)
    if methods[name] then
        return methods[name]
    end
    local component, id = catalog.component(name), live_id(self)
    local has = C.tw_component_has(world(), id, component.description)
    return has and component.reference(id, 0, bridge.stamp) or nil
end

function Entity:__newindex(name, value)
    local component, id = catalog.component(name), live_id(self)
    if not value then
        change(C.TW_REMOVE, id, component.description, 0)
    elseif value == true then
        change(C.TW_ADD, id, component.description, 0)
    else
        local bytes =
            references.encode_for(id, component.description, 0, component.converter, value)
        change(C.TW_SET, id, component.description, 0, bytes)
    end
end

function entities.spawn(components)
    components = errors.expect(components or {}, "table", "what an entity is spawned with")
    if components[1] ~= nil then
        errors.fail("spawn takes components by name, as in { Coin = true }")
    end
    local names = options.sorted_keys(components)
    local parts, values, count = Parts(#names + 1), {}, 0
    for _, name in ipairs(names) do
        local component, value = catalog.component(name), components[name]
        if value then
            values[name] = value ~= true and converters.encode(component.converter, value) or nil
            parts[count].component, parts[count].value = component.description, values[name]
            count = count + 1
        end
    end
    parts[count].component = nil
    world()
    return handles.wrap_if_alive(change(C.TW_SPAWN, 0, nil, 0, parts, values))
end

function methods:alive()
    return C.tw_alive(world(), handles.id(self))
end

function methods:despawn()
    change(C.TW_DESPAWN, live_id(self), nil, 0)
end

function methods:teleport()
    check(C.tw_teleport(world(), live_id(self)))
end

function methods:name()
    return native.text(C.tw_entity_name(world(), live_id(self)))
end

function methods:set_name(name)
    check(C.tw_entity_set_name(world(), live_id(self), name))
end

-- Relations.

function methods:relate(relation, target)
    change(C.TW_RELATE, live_id(self), catalog.relation(relation), live_id(target))
end

function methods:unrelate(relation, target)
    local target_id = target and live_id(target) or 0
    change(C.TW_UNRELATE, live_id(self), catalog.relation(relation), target_id)
end

function methods:target(relation)
    local id = C.tw_pair_target(world(), live_id(self), catalog.relation(relation))
    return handles.wrap_if_alive(id)
end

-- Returns a list of entities. `fill` is as for native.list.
function entities.list(fill)
    local ids, count = native.list(Ids, fill)
    local list = {}
    for i = 1, count do
        list[i] = handles.wrap(ids[i - 1])
    end
    return list
end

function methods:targets(relation)
    return entities.list(function(ids, capacity)
        return C.tw_pair_targets(world(), live_id(self), catalog.relation(relation), ids, capacity)
    end)
end

function methods:sources(relation)
    return entities.list(function(ids, capacity)
        return C.tw_pair_sources(world(), catalog.relation(relation), live_id(self), ids, capacity)
    end)
end

-- Players and events.

function methods:send(event, data)
    check(C.tw_event_send(world(), live_id(self), catalog.pack_event(event, data)))
end

function methods:send_seen(event, data)
    check(C.tw_event_send_seen(world(), handles.id(self), catalog.pack_event(event, data)))
end

function methods:kick(reason)
    check(C.tw_kick(world(), live_id(self), reason))
end

function methods:connection()
    local link = C.tw_player_connection(world(), live_id(self))
    if link == nil then
        return nil
    end
    local copy = native.new_table(0, 5)
    copy.round_trip_ms, copy.loss_percent = link.round_trip_ms, link.loss_percent
    copy.late_inputs, copy.input_missing = tonumber(link.late_inputs), link.input_missing ~= 0
    copy.bytes_per_second = link.bytes_per_second
    return copy
end

function methods:saw(entity, name)
    local component = catalog.component(name)
    local bytes = converters.zeros(component.converter)
    if C.tw_rewind_get(world(), live_id(self), live_id(entity), component.description, bytes) then
        return component.converter.read(bytes)
    end
    native.check_world()
    return nil
end

return entities
