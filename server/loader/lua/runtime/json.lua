-- Lua values to and from JSON. This checks a value and makes it plain, and json.c writes it.
local converters = require "tickwire.converters"
local errors = require "tickwire.errors"
local ffi = require "ffi"
local host = require "tickwire.host"

local MAX_DEPTH, MAX_VALUES = 64, 1000000
local LIST = {} -- the metatable that tells an empty array from an empty object

local json = {}
local plain
local values_left = 0

---@param source table
---@return integer? length nil if it is an object
local function length_of(source)
    local count, last, has_names = 0, 0, false
    for key in pairs(source) do
        if type(key) == "string" then
            has_names = true
        elseif type(key) == "number" and key >= 1 and key % 1 == 0 then
            count, last = count + 1, math.max(last, key)
        else
            errors.fail("JSON cannot have %s as a key", errors.show(key))
        end
    end
    local is_marked = getmetatable(source) == LIST
    if has_names and count > 0 or last > count and not is_marked then
        errors.fail("a table in JSON must be a list with no gaps, or have only strings as keys")
    end
    return not has_names and (count > 0 or is_marked) and last or nil
end

---@param source table
---@param depth integer
---@return table copy which, for a list, has its length at index 0
local function plain_table(source, depth)
    if depth > MAX_DEPTH then
        errors.fail("JSON can be nested %d deep, and a table cannot contain itself", MAX_DEPTH)
    end
    local copy = { [0] = length_of(source) }
    values_left = values_left - 1 - (copy[0] or 0)
    for key, value in pairs(source) do
        values_left = values_left - (copy[0] and 0 or 1)
        if values_left < 0 then
            errors.fail("JSON can hold up to %d values", MAX_VALUES)
        end
        copy[key] = plain(value, depth + 1)
    end
    return copy
end

---@param value any
---@param depth integer
---@return any
function plain(value, depth)
    local kind = type(value)
    if kind == "string" or kind == "boolean" or value == nil
        or kind == "number" and math.abs(value) < math.huge then
        return value
    elseif ffi.istype("int64_t", value) or ffi.istype("uint64_t", value) then
        local number = converters.number_if_exact(value)
        return type(number) == "number" and number or tostring(value):match("^%-?%d+")
    end
    return plain_table(converters.as_table(value)
        or errors.fail("JSON cannot hold %s", errors.show(value)), depth)
end

---@param value any
---@return string? # nil if a text in the value is not UTF-8
function json.try_encode(value)
    values_left = MAX_VALUES
    return host.to_json(plain(value, 1))
end

---@param value any
---@return string
function json.encode(value)
    return json.try_encode(value) or errors.fail("text in JSON must be UTF-8")
end

---@param text string
---@return any value
---@return string? problem
function json.decode(text)
    return host.from_json(errors.expect(text, "string", "JSON"), LIST)
end

---@param items? table
---@return table
function json.list(items)
    return setmetatable(errors.expect(items or {}, "table", "a list"), LIST)
end

return json
