-- Access to C: the bridge, the world, and helpers for the conventions of the public API.
local errors = require "tickwire.errors"
local ffi = require "ffi"
local host = require "tickwire.host"

ffi.cdef(host.declarations)

local C = ffi.C
local bridge = ffi.cast("tw_bridge *", host.bridge)

local native = { bridge = bridge, handlers = {} }

-- new_table(0, keys) is for code that runs often. The runtime is loaded as bytecode, in which a
-- constructor reserves no room for keys, so its table would be rehashed as each is added.
native.new_table = require "table.new"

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

-- Returns a table from the value of each constant to its word, which is given in lower case.
function native.enum_words(prefix, words)
    local by_value = {}
    for word in words:gmatch("%S+") do
        by_value[C[prefix .. word:upper()]] = word
    end
    return by_value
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

-- Calls a tw_*_sized function with the world, a new struct and the struct's size.
function native.call_sized(c_function, c_type, fields)
    local struct = ffi.new(c_type, fields)
    native.check(c_function(native.world(), struct, ffi.sizeof(struct)))
end

-- `owner` protects the memory that `value` points to from the garbage collector.
function native.change(action, id, subject, target, value, owner)
    local change = bridge.change
    change.action, change.entity, change.target = action, id, target
    change.subject, change.value = subject, value
    native.check(host.change(value, owner))
    return change.entity
end

-- Calls fill(array, capacity), which returns the total count, until the array is large enough.
-- Returns the array and the count.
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

-- Keeps a value alive as long as the VM, because C holds a pointer to it.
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
