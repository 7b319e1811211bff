-- Turns a script's tables into the descriptions that a C game would compile in.
local errors = require "tickwire.errors"
local ffi = require "ffi"
local native = require "tickwire.native"
local options = require "tickwire.options"

local C = ffi.C

local MAX_BYTES = 2 ^ 20
local MAX_FIELDS = 1024

local function scalar(type, size, as)
    return { type = type, size = size, alignment = math.min(size, 8), as = as }
end

local type_named = options.one_of {
    bool = scalar(C.TW_BOOL, 1),
    i8 = scalar(C.TW_I8, 1), i16 = scalar(C.TW_I16, 2),
    i32 = scalar(C.TW_I32, 4), i64 = scalar(C.TW_I64, 8),
    u8 = scalar(C.TW_U8, 1), u16 = scalar(C.TW_U16, 2),
    u32 = scalar(C.TW_U32, 4), u64 = scalar(C.TW_U64, 8),
    float = scalar(C.TW_F32, 4), double = scalar(C.TW_F64, 8),
    angle = scalar(C.TW_F32, 4, C.TW_ANGLE),
    entity = scalar(C.TW_U64, 8, C.TW_ENTITY),
    quat = scalar(C.TW_QUAT, 16),
    string = scalar(C.TW_STRING, 1),
}

local sync = options.one_of { all = C.TW_SYNC_ALL, owner = C.TW_SYNC_OWNER, none = C.TW_SYNC_NONE }

local FIELD_RULES = {
    count = options.whole(2, MAX_BYTES), bytes = options.whole(1, MAX_BYTES),
    precision = options.number, min = options.number, max = options.number,
    motion = options.one_of { step = C.TW_STEP, linear = C.TW_LINEAR },
    sync = sync, was = options.joined_names,
}

local COMPONENT_RULES = {
    sync = sync, storage = options.one_of { table = C.TW_TABLE, sparse = C.TW_SPARSE },
    transient = options.flag, predicted = options.flag, rewound = options.flag,
    was = options.joined_names,
}

local RELATION_RULES = {
    exclusive = options.flag, fragmenting = options.flag, was = options.joined_names,
}

local describe = {}

-- A table has no order, and the first fields of a position are its coordinates.
local function field_names(fields, label)
    for key in pairs(errors.expect(fields, "table", "the fields of " .. label)) do
        errors.expect(key, "string", "the name of a field of " .. label)
    end
    local names = options.names_in(fields)
    if #names > MAX_FIELDS then
        errors.fail("%s has more than %d fields", label, MAX_FIELDS)
    end
    local function rank(name)
        return name:find("^[xyz]$") and " " .. name or name
    end
    table.sort(names, function(a, b) return rank(a) < rank(b) end)
    return names
end

local function round_up(size, alignment)
    return math.ceil(size / alignment) * alignment
end

local describe_struct

-- Returns an initialiser for the tw_field, and the field's alignment.
local function describe_field(name, given, label, depth)
    if type(given) ~= "table" then
        given = { given }
    end
    local field = options.read(given, FIELD_RULES, label, 1)
    local element
    if type(given[1]) == "table" then
        field.of = describe_struct(name, given[1], {}, label, depth + 1)
        element = { type = C.TW_STRUCT, size = field.of.size, alignment = field.of.alignment }
    else
        element = type_named(given[1], "the type of " .. label)
    end

    local count = field.count or 1
    if element.type == C.TW_STRING then
        count = (field.bytes or C.TW_MAX_NAME) + 1
    end
    if field[element.type == C.TW_STRING and "count" or "bytes"] then
        errors.fail("%s: a string takes bytes, and any other type a count", label)
    end
    field.name, field.type, field.as = native.keep(name), element.type, element.as
    field.size = element.size * count
    return field, element.alignment
end

function describe_struct(name, fields, made, label, depth)
    if depth > C.TW_MAX_NESTING then
        errors.fail("%s is nested more than %d deep", label, C.TW_MAX_NESTING)
    end
    local described, size, alignment = {}, 0, 1
    for i, key in ipairs(field_names(fields, label)) do
        local field, needs = describe_field(key, fields[key], label .. "." .. key, depth)
        field.offset = round_up(size, needs)
        described[i], size = field, field.offset + field.size
        alignment = math.max(alignment, needs)
    end
    if size > MAX_BYTES then
        errors.fail("%s is larger than %d bytes", label, MAX_BYTES)
    end
    made.name, made.size, made.alignment = native.keep(name), round_up(size, alignment), alignment
    made.fields = native.keep(ffi.new("tw_field[?]", #described))
    for i, field in ipairs(described) do
        made.fields[i - 1] = field
    end
    made.field_count, made.field_stride = #described, ffi.sizeof("tw_field")
    made.description_size = ffi.sizeof("tw_component")
    return native.keep(ffi.new("tw_component", made))
end

function describe.component(name, fields, given)
    local made = options.read(given, COMPONENT_RULES, name)
    local description = describe_struct(name, fields or {}, made, name, 0)
    local fault = native.text(native.bridge.find_fault(description))
    return fault and errors.fail("%s", fault) or description
end

function describe.relation(name, given)
    local made = options.read(given, RELATION_RULES, name)
    made.name, made.description_size = native.keep(name), ffi.sizeof("tw_relation")
    return native.keep(ffi.new("tw_relation", made))
end

return describe
