-- Checked conversions between Lua values and described memory.
--
-- A converter has a `size`, a `label` for messages, read(address) and write(address, value). One
-- for a struct or an array also has locate(key), which returns a member's converter and offset. Its
-- write does not touch members that the value lacks, so callers pass it zeroed memory.
--
-- One for a list also has length(address). Its memory runs from its count to its last element, or
-- the other way round, and in a struct from C other members may lie between the two.
local errors = require "tickwire.errors"
local ffi = require "ffi"
local handles = require "tickwire.handles"
local native = require "tickwire.native"
local reflect = require "tickwire.reflect"

local C, cast, fail, show = ffi.C, ffi.cast, errors.fail, errors.show
local pairs = pairs -- unordered, and so quicker than the one that scripts get
local int64, uint64 = ffi.typeof("int64_t"), ffi.typeof("uint64_t")

local converters = {}

-- Functions that copy a reference's value into a table, by the FFI type id of the reference.
converters.copiers = {}

local function fail_on_value(label, expected, value)
    fail("%s must be %s, not %s", label, expected, show(value))
end

local function scalar(c_type, label, to_lua, from_lua)
    local pointer = ffi.typeof(c_type .. " *")
    return {
        label = label, size = ffi.sizeof(c_type),
        read = function(address) return to_lua(cast(pointer, address)[0]) end,
        write = function(address, value) cast(pointer, address)[0] = from_lua(value) end,
    }
end

local function identity(value)
    return value
end

local function real(c_type, label)
    return scalar(c_type, label, identity, function(value)
        return type(value) == "number" and value or fail_on_value(label, "a number", value)
    end)
end

local function number_if_exact(value)
    local number = tonumber(value)
    return math.abs(number) < 2 ^ 53 and number or value
end

converters.number_if_exact = number_if_exact

local function integer(c_type, label)
    local bits, signed = 8 * ffi.sizeof(c_type), c_type:find("^int")
    local low, limit = signed and -2 ^ (bits - 1) or 0, 2 ^ (signed and bits - 1 or bits)
    local expected = bits < 64 and ("a whole number from %d to %d"):format(low, limit - 1)
        or "a whole number that " .. c_type .. " holds"
    return scalar(c_type, label, bits == 64 and number_if_exact or identity, function(value)
        if type(value) == "number" then
            if value >= low and value < limit and value % 1 == 0 then
                return value
            end
        elseif bits == 64 and (ffi.istype(int64, value) or ffi.istype(uint64, value)) then
            return value
        end
        fail_on_value(label, expected, value)
    end)
end

local function boolean(label)
    return scalar("uint8_t", label, function(byte) return byte ~= 0 end, function(value)
        if type(value) ~= "boolean" then
            fail_on_value(label, "true or false", value)
        end
        return value and 1 or 0
    end)
end

local function entity(label)
    return scalar("tw_entity", label, handles.wrap_if_alive, function(value)
        if value ~= nil and getmetatable(value) ~= handles.Entity then
            fail_on_value(label, "an entity or nil", value)
        end
        return value and handles.id(value) or 0
    end)
end

-- Text often comes from players, so text that is too long is truncated and is not an error.
local function text(size, label)
    local valid_length = native.bridge.valid_length
    return {
        label = label, size = size,
        read = function(address) return ffi.string(address, valid_length(address, size)) end,
        write = function(address, value)
            if type(value) ~= "string" then
                fail_on_value(label, "a string", value)
            end
            ffi.fill(address, size)
            ffi.copy(address, value, valid_length(value, math.min(#value, size - 1)))
        end,
    }
end

-- Returns a table unchanged, a copy of a reference's value, or nil for anything else.
function converters.as_table(value)
    if type(value) == "cdata" then
        local copy = converters.copiers[tonumber(ffi.typeof(value))]
        return copy and copy(value)
    end
    return type(value) == "table" and getmetatable(value) ~= handles.Entity and value or nil
end

-- How many of the converter's keys the value has.
function converters.key_count(converter, address)
    return converter.length and converter.length(address) or #converter.keys
end

-- Makes a list long enough for an element that has been written.
function converters.include(converter, address, key)
    if converter.length and key > converter.length(address) then
        converter.set_length(address, key)
    end
end

-- Adds read and write to a converter that has label, size, locate and fail_on_key.
local function composite(converter, keys, metatable)
    local locate = converter.locate
    function converter.read(address)
        local copy = {}
        for i = 1, converters.key_count(converter, address) do
            local key = keys[i]
            local member, offset = locate(key)
            copy[key] = member.read(address + offset)
        end
        return setmetatable(copy, metatable)
    end
    function converter.write(address, source)
        source = converters.as_table(source) or fail_on_value(converter.label, "a table", source)
        for key, value in pairs(source) do
            local member, offset = locate(key)
            if not member then
                converter.fail_on_key(key)
            end
            member.write(address + offset, value)
            converters.include(converter, address, key)
        end
    end
    converter.keys = keys
    return converter
end

local function array(element, count, label, first)
    local converter, keys, stride = { label = label, size = element.size * count }, {}, element.size
    for index = 1, count do
        keys[index] = index
    end
    function converter.locate(index)
        if keys[index] then
            return element, first + (index - 1) * stride
        end
    end
    function converter.fail_on_key(index)
        fail("%s has elements 1 to %d, not %s", label, count, show(index))
    end
    return composite(converter, keys)
end

local function offset_of(field)
    return math.min(field.offset, (field.counter or field).offset)
end

local function list(element, field, label)
    local counter, start = field.counter, offset_of(field)
    local first, count_at = field.offset - start, counter.offset - start
    local converter = array(element, field.count, label, first)
    local count_pointer = ffi.typeof(counter.c_type .. " *")
    local gap_start = first == 0 and field.size or counter.size
    converter.size = math.max(first + field.size, count_at + counter.size)
    function converter.length(address)
        local count = tonumber(cast(count_pointer, address + count_at)[0])
        return math.max(0, math.min(count, field.count))
    end
    function converter.set_length(address, length)
        cast(count_pointer, address + count_at)[0] = length
    end
    function converter.copy_gap(to, from)
        ffi.copy(to + gap_start, from + gap_start, first + count_at - gap_start)
    end
    function converter.fail_on_key(index)
        fail("%s is a list of at most %d, so it has no element %s", label, field.count, show(index))
    end
    return converter
end

local function struct(fields, size, label)
    local converter, keys, members, offsets = { label = label, size = size }, {}, {}, {}
    for i, field in ipairs(fields) do
        keys[i], offsets[field.name] = field.name, offset_of(field)
        members[field.name] = converters.of_field(field, label .. "." .. field.name)
    end
    function converter.locate(name)
        return members[name], offsets[name]
    end
    function converter.fail_on_key(name)
        fail("%s has no field %s", label, show(name))
    end
    local function check_key(_, name)
        return not members[name] and converter.fail_on_key(name) or nil
    end
    return composite(converter, keys, { __index = check_key })
end

local QUAT_FIELDS = {}
for i, name in ipairs { "x", "y", "z", "w" } do
    local offset = ffi.offsetof("tw_quat", name)
    QUAT_FIELDS[i] = { name = name, type = C.TW_F32, c_type = "float", offset = offset, count = 1 }
end

local function element_of(field, label)
    if field.type == C.TW_STRUCT then
        return converters.of(field.of, label)
    elseif field.type == C.TW_QUAT then
        return struct(QUAT_FIELDS, ffi.sizeof("tw_quat"), label)
    elseif field.type == C.TW_F32 or field.type == C.TW_F64 then
        return real(field.c_type, label)
    elseif field.type == C.TW_BOOL then
        return boolean(label)
    end
    return field.as == C.TW_ENTITY and entity(label) or integer(field.c_type, label)
end

function converters.of_field(field, label)
    if field.type == C.TW_STRING then
        return text(field.size, label)
    end
    local element = element_of(field, label)
    element.is_element = field.count > 1
    if field.counter then
        return list(element, field, label)
    end
    return field.count > 1 and array(element, field.count, label, 0) or element
end

function converters.of(description, label)
    return struct(reflect.fields(description), description.size, label)
end

local Bytes = ffi.typeof("char[?]")

function converters.zeros(converter)
    return Bytes(converter.size)
end

-- Returns new memory that holds the value.
function converters.encode(converter, value)
    local bytes = Bytes(converter.size)
    converter.write(bytes, value)
    return bytes
end

-- Does what to.write(target, from.read(source)) does, but makes no tables.
local function copy(to, target, from, source)
    for i = 1, converters.key_count(from, source) do
        local key = from.keys[i]
        local to_member, to_offset = to.locate(key)
        local from_member, from_offset = from.locate(key)
        if not to_member then
            to.fail_on_key(key)
        elseif to_member.locate and from_member.locate then
            copy(to_member, target + to_offset, from_member, source + from_offset)
        else
            to_member.write(target + to_offset, from_member.read(source + from_offset))
        end
        converters.include(to, target, key)
    end
end

-- Returns new memory that holds the value at `address`, which `source_converter` describes.
function converters.convert(converter, source_converter, address)
    local bytes = Bytes(converter.size)
    copy(converter, bytes, source_converter, address)
    return bytes
end

return converters
