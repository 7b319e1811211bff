-- Turns a script's tables into the descriptions that a C game would compile in. Journals hold
-- hashes of these structs' bytes, so the way in which they are laid out cannot change.
local errors = require "tickwire.errors"
local ffi = require "ffi"
local host = require "tickwire.host"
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
    list = options.whole(1, MAX_BYTES),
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

-- Sorts by name, because a table has no order. x, y and z come first, as a position requires.
local function field_names(fields, label)
    for key in pairs(errors.expect(fields, "table", "the fields of " .. label)) do
        errors.expect(key, "string", "the name of a field of " .. label)
    end
    local names = options.sorted_keys(fields)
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

-- By their tables of fields. If all the fields of a struct share one table, at each level, then
-- describing each use would take exponential time.
local inner_structs

local function describe_inner_struct(name, fields, label, depth)
    inner_structs[fields] = inner_structs[fields] or describe_struct(name, fields, {}, label, depth)
    local description = native.keep(ffi.new("tw_component", inner_structs[fields]))
    description.name = native.keep(name)
    return description
end

-- Returns an initialiser for the tw_field, and the field's alignment.
local function describe_field(name, declared, label, depth)
    if type(declared) ~= "table" then
        declared = { declared }
    end
    local field = options.read(declared, FIELD_RULES, label, 1)
    local element
    if type(declared[1]) == "table" then
        field.of = describe_inner_struct(name, declared[1], label, depth + 1)
        element = { type = C.TW_STRUCT, size = field.of.size, alignment = field.of.alignment }
    else
        element = type_named(declared[1], "the type of " .. label)
    end

    if field.list and (field.count or element.type == C.TW_STRING) then
        errors.fail("%s: a list takes no count, and can hold a string only inside a struct", label)
    end
    local count = field.list or field.count or 1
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

-- Places a list's count at or after `offset`, and returns the count's size.
local function place_count(field, name, offset)
    local count = type_named(field.list < 2 ^ 16 and "u16" or "u32")
    field.count_name, field.count_type = native.keep(name .. "_count"), count.type
    field.count_offset = round_up(offset, count.alignment)
    return count.size
end

function describe_struct(name, fields, info, label, depth)
    if depth > C.TW_MAX_NESTING then
        errors.fail("%s is nested more than %d deep", label, C.TW_MAX_NESTING)
    end
    local described, size, alignment = {}, 0, 1
    for i, key in ipairs(field_names(fields, label)) do
        local field, field_alignment = describe_field(key, fields[key], label .. "." .. key, depth)
        if field.list then
            local count_size = place_count(field, key, size)
            size, alignment = field.count_offset + count_size, math.max(alignment, count_size)
        end
        field.offset = round_up(size, field_alignment)
        described[i], size = field, field.offset + field.size
        alignment = math.max(alignment, field_alignment)
    end
    if size > MAX_BYTES then
        errors.fail("%s is larger than %d bytes", label, MAX_BYTES)
    end
    info.name, info.size, info.alignment = native.keep(name), round_up(size, alignment), alignment
    info.fields = native.keep(ffi.new("tw_field[?]", #described))
    for i, field in ipairs(described) do
        info.fields[i - 1] = field
    end
    info.field_count, info.field_stride = #described, ffi.sizeof("tw_field")
    info.description_size = ffi.sizeof("tw_component")
    return native.keep(ffi.new("tw_component", info))
end

local function describe_checked(name, fields, info)
    inner_structs = {} -- the script may change a table between two declarations
    local description = describe_struct(name, fields or {}, info, name, 0)
    local problem = native.text(native.bridge.check_description(description))
    return problem and errors.fail("%s", problem) or description
end

function describe.component(name, fields, declared)
    return describe_checked(name, fields, options.read(declared, COMPONENT_RULES, name))
end

-- Version 1.0 ignores a third argument, so an unknown option cannot be an error.
function describe.event(name, fields, declared)
    declared = type(declared) == "table" and declared or {}
    for _, key in ipairs(options.sorted_keys(declared)) do
        if key ~= "after_state" then
            host.log(("%sthe event %s has no option %s"):format(errors.where(), name, key), true)
        end
    end
    local waits = declared.after_state
    return describe_checked(name, fields,
        { after_state = waits and options.flag(waits, "after_state of " .. name) })
end

function describe.relation(name, declared)
    local info = options.read(declared, RELATION_RULES, name)
    info.name, info.description_size = native.keep(name), ffi.sizeof("tw_relation")
    return native.keep(ffi.new("tw_relation", info))
end

return describe
