-- Checked conversions between Lua values and described memory.
--
-- A shape has a `size`, a `label` for messages, read(address) and write(address, value). A struct
-- or an array also has locate(key), which returns a member's shape and offset. Writing one leaves
-- the members that the value lacks as they are, so it is given zeroed memory.
local errors = require "tickwire.errors"
local ffi = require "ffi"
local handles = require "tickwire.handles"
local native = require "tickwire.native"
local reflect = require "tickwire.reflect"

local C, cast, fail, show = ffi.C, ffi.cast, errors.fail, errors.show
local int64, uint64 = ffi.typeof("int64_t"), ffi.typeof("uint64_t")

local shapes = {}

-- For each type of reference, by the FFI's number for it, a function that copies one into a table.
shapes.copiers = {}

local function refuse(label, wanted, value)
    fail("%s must be %s, not %s", label, wanted, show(value))
end

local function scalar(c_type, label, to_lua, from_lua)
    local pointer = ffi.typeof(c_type .. " *")
    return {
        label = label, size = ffi.sizeof(c_type),
        read = function(address) return to_lua(cast(pointer, address)[0]) end,
        write = function(address, value) cast(pointer, address)[0] = from_lua(value) end,
    }
end

local function same(value)
    return value
end

local function real(c_type, label)
    return scalar(c_type, label, same, function(value)
        return type(value) == "number" and value or refuse(label, "a number", value)
    end)
end

local function number_if_exact(value)
    local number = tonumber(value)
    return math.abs(number) < 2 ^ 53 and number or value
end

local function integer(c_type, label)
    local bits, signed = 8 * ffi.sizeof(c_type), c_type:find("^int")
    local low, limit = signed and -2 ^ (bits - 1) or 0, 2 ^ (signed and bits - 1 or bits)
    local wanted = bits < 64 and ("a whole number from %d to %d"):format(low, limit - 1)
        or "a whole number that " .. c_type .. " holds"
    return scalar(c_type, label, bits == 64 and number_if_exact or same, function(value)
        if type(value) == "number" then
            if value >= low and value < limit and value % 1 == 0 then
                return value
            end
        elseif bits == 64 and (ffi.istype(int64, value) or ffi.istype(uint64, value)) then
            return value
        end
        refuse(label, wanted, value)
    end)
end

local function boolean(label)
    return scalar("uint8_t", label, function(byte) return byte ~= 0 end, function(value)
        if type(value) ~= "boolean" then
            refuse(label, "true or false", value)
        end
        return value and 1 or 0
    end)
end

local function entity(label)
    return scalar("tw_entity", label, handles.wrap_if_alive, function(value)
        if value ~= nil and getmetatable(value) ~= handles.Entity then
            refuse(label, "an entity or nil", value)
        end
        return value and handles.id(value) or 0
    end)
end

-- Text often comes from players, so what does not fit is cut off rather than stop the session.
local function text(size, label)
    local valid_length = native.bridge.valid_length
    return {
        label = label, size = size,
        read = function(address) return ffi.string(address, valid_length(address, size)) end,
        write = function(address, value)
            if type(value) ~= "string" then
                refuse(label, "a string", value)
            end
            ffi.fill(address, size)
            ffi.copy(address, value, valid_length(value, math.min(#value, size - 1)))
        end,
    }
end

-- A table as it is, or a copy of what a reference refers to; or else nil.
function shapes.as_table(value)
    if type(value) == "cdata" then
        local copy = shapes.copiers[tonumber(ffi.typeof(value))]
        return copy and copy(value)
    end
    return type(value) == "table" and getmetatable(value) ~= handles.Entity and value or nil
end

-- `shape` has its label, size, locate and refuse_key, and `keys` lists its members.
local function complete(shape, keys, metatable)
    local locate = shape.locate
    function shape.read(address)
        local copy = {}
        for _, key in ipairs(keys) do
            local member, offset = locate(key)
            copy[key] = member.read(address + offset)
        end
        return setmetatable(copy, metatable)
    end
    function shape.write(address, given)
        for key, value in pairs(shapes.as_table(given) or refuse(shape.label, "a table", given)) do
            local member, offset = locate(key)
            if not member then
                shape.refuse_key(key)
            end
            member.write(address + offset, value)
        end
    end
    shape.keys = keys
    return shape
end

local function array(element, count, label)
    local shape, keys, stride = { label = label, size = element.size * count }, {}, element.size
    for index = 1, count do
        keys[index] = index
    end
    function shape.locate(index)
        if keys[index] then
            return element, (index - 1) * stride
        end
    end
    function shape.refuse_key(index)
        fail("%s has elements 1 to %d, not %s", label, count, show(index))
    end
    return complete(shape, keys)
end

local function struct(fields, size, label)
    local shape, keys, members, offsets = { label = label, size = size }, {}, {}, {}
    for i, field in ipairs(fields) do
        keys[i], offsets[field.name] = field.name, field.offset
        members[field.name] = shapes.of_field(field, label .. "." .. field.name)
    end
    function shape.locate(name)
        return members[name], offsets[name]
    end
    function shape.refuse_key(name)
        fail("%s has no field %s", label, show(name))
    end
    return complete(shape, keys, {
        __index = function(_, name) return not members[name] and shape.refuse_key(name) or nil end,
    })
end

local QUAT_FIELDS = {}
for i, name in ipairs { "x", "y", "z", "w" } do
    local offset = ffi.offsetof("tw_quat", name)
    QUAT_FIELDS[i] = { name = name, type = C.TW_F32, c_type = "float", offset = offset, count = 1 }
end

local function element_of(field, label)
    if field.type == C.TW_STRUCT then
        return shapes.of(field.of, label)
    elseif field.type == C.TW_QUAT then
        return struct(QUAT_FIELDS, ffi.sizeof("tw_quat"), label)
    elseif field.type == C.TW_F32 or field.type == C.TW_F64 then
        return real(field.c_type, label)
    elseif field.type == C.TW_BOOL then
        return boolean(label)
    end
    return field.as == C.TW_ENTITY and entity(label) or integer(field.c_type, label)
end

function shapes.of_field(field, label)
    if field.type == C.TW_STRING then
        return text(field.size, label)
    end
    local element = element_of(field, label)
    return field.count > 1 and array(element, field.count, label) or element
end

function shapes.of(description, label)
    return struct(reflect.fields(description), description.size, label)
end

local Bytes = ffi.typeof("char[?]")

function shapes.zeros(shape)
    return Bytes(shape.size)
end

-- New memory that holds the value.
function shapes.encode(shape, value)
    local bytes = Bytes(shape.size)
    shape.write(bytes, value)
    return bytes
end

return shapes
