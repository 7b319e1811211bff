-- The way into C: the bridge, the world, and the conventions of the public API.
local errors = require "tickwire.errors"
local ffi = require "ffi"
local host = require "tickwire.host"

ffi.cdef(host.declarations)

local C = ffi.C
local bridge = ffi.cast("tw_bridge *", host.bridge)

local native = { bridge = bridge, handlers = {} }

function native.world()
    local world = bridge.world
    if world == nil then
        errors.fail("there is no world yet: do this in game.start, a callback or a system")
    end
    return world
end

function native.text(pointer)
    return pointer ~= nil and ffi.string(pointer) or nil
end

-- Raises the world's error, if it has one.
function native.check_world()
    local message = native.text(C.tw_world_error(bridge.world))
    if message then
        errors.fail("%s", message)
    end
end

function native.check(succeeded)
    if not succeeded then
        native.check_world()
        errors.fail("the change was refused")
    end
end

-- `owner` is whatever keeps the memory behind `value` from the collector.
function native.change(action, id, subject, target, value, owner)
    local change = bridge.change
    change.action, change.entity, change.target = action, id, target
    change.subject, change.value = subject, value
    native.check(host.change(value, owner))
    return change.entity
end

-- Calls a function that lists, with room for all that it has. Returns the array and its length.
function native.list(array_type, fill)
    local count = 16
    local capacity, items
    repeat
        capacity, items = count, array_type(count)
        count = fill(items, capacity)
    until count <= capacity
    native.check_world()
    return items, count
end

local kept = {}

-- For what C goes on pointing to.
function native.keep(value)
    kept[#kept + 1] = value
    return value
end

local next_handler = C.TW_FIRST_FREE_HANDLER

-- Returns the context with which a system or an observer calls the handler.
function native.add_handler(handler)
    native.handlers[next_handler] = handler
    next_handler = next_handler + 1
    return ffi.cast("void *", next_handler - 1)
end

return native
