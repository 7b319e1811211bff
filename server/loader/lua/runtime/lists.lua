-- References to lists. A list is an array whose length changes. The functions of `table` take no
-- reference, so it has insert and remove as methods.
local converters = require "tickwire.converters"
local errors = require "tickwire.errors"
local ffi = require "ffi"

local lists = {}

---@alias AddressOf fun(list: ffi.cdata*, writes: boolean): ffi.cdata*

---@param converter table
---@param index any
---@param last integer
local function check_index(converter, index, last)
    if type(index) ~= "number" or index % 1 ~= 0 or index < 1 or index > last then
        errors.fail("%s takes an index from 1 to %d here, not %s", converter.label, last,
            errors.show(index))
    end
end

---@param converter table
---@param address ffi.cdata*
---@param index integer
---@param added string the bytes of a new element, or "" to remove the one at the index
local function splice(converter, address, index, added)
    local element, offset = converter.locate(index)
    local count, size = converter.length(address), element.size
    local tail = ffi.string(address + offset, (count - index + 1) * size)
    tail = added == "" and tail:sub(size + 1) .. ("\0"):rep(size) or added .. tail
    ffi.copy(address + offset, tail, #tail)
    converter.set_length(address, added == "" and count - 1 or count + 1)
end

---@param converter table
---@param address_of AddressOf
---@return table<string, function>
local function make_methods(converter, address_of)
    local element, methods = converter.locate(1), {}

    function methods.insert(list, ...)
        local has_index = select("#", ...) > 1
        local bytes = converters.encode(element, (select(has_index and 2 or 1, ...)))
        local count = #list
        local index = has_index and ... or count + 1
        check_index(converter, index, count + 1)
        if count == #converter.keys then
            errors.fail("%s is full: it is a list of at most %d", converter.label, count)
        end
        splice(converter, address_of(list, true), index, ffi.string(bytes, element.size))
    end

    function methods.remove(list, index)
        if index == nil and #list == 0 then
            return nil
        end
        index = index or #list
        check_index(converter, index, #list)
        local address = address_of(list, true)
        local removed = element.read(address + select(2, converter.locate(index)))
        splice(converter, address, index, "")
        return removed
    end

    return methods
end

-- Turns the metatable of an array into that of a list.
---@param metatable table
---@param converter table
---@param address_of AddressOf
function lists.adapt(metatable, converter, address_of)
    local get, set = metatable.__index, metatable.__newindex
    local methods = make_methods(converter, address_of)

    function metatable.__len(list)
        return converter.length(address_of(list, false))
    end

    function metatable.__index(list, key)
        if type(key) == "number" and (key < 1 or key > #list) then
            return nil
        end
        return methods[key] or get(list, key)
    end

    function metatable.__newindex(list, index, value)
        local count = #list
        check_index(converter, index, count + 1)
        if value == nil and index == count then
            methods.remove(list)
        elseif index <= count then
            set(list, index, value)
        elseif value ~= nil then
            methods.insert(list, value)
        end
    end

    function metatable.__pairs(list)
        local i = 0
        return function()
            i = i + 1
            if i <= #list then
                return i, get(list, i)
            end
        end
    end

    metatable.__ipairs = metatable.__pairs
end

return lists
