-- Reads component descriptions, from a script or from a C library.
local ffi = require "ffi"

local C = ffi.C

local reflect = {}

local C_TYPES = {
    [C.TW_BOOL] = "bool", [C.TW_F32] = "float", [C.TW_F64] = "double",
    [C.TW_I8] = "int8_t", [C.TW_I16] = "int16_t", [C.TW_I32] = "int32_t", [C.TW_I64] = "int64_t",
    [C.TW_U8] = "uint8_t", [C.TW_U16] = "uint16_t", [C.TW_U32] = "uint32_t",
    [C.TW_U64] = "uint64_t", [C.TW_QUAT] = "tw_quat", [C.TW_STRING] = "char",
}

-- The field that holds a list's length, or nil. A library from before lists has shorter fields.
local function counter_of(field, stride)
    if stride > ffi.offsetof("tw_field", "count_offset") and field.count_type ~= 0 then
        local c_type = C_TYPES[field.count_type]
        return {
            name = ffi.string(field.count_name), c_type = c_type, offset = field.count_offset,
            size = ffi.sizeof(c_type), count = 1,
        }
    end
end

-- Returns the fields in the order of the description.
function reflect.fields(description)
    local fields, bytes = {}, ffi.cast("const char *", description.fields)
    for i = 1, description.field_count do
        local field = ffi.cast("const tw_field *", bytes + (i - 1) * description.field_stride)
        local c_type = C_TYPES[field.type]
        fields[i] = {
            name = ffi.string(field.name), type = field.type, as = field.as, of = field.of,
            offset = field.offset, c_type = c_type, size = field.size,
            count = field.size / (c_type and ffi.sizeof(c_type) or field.of.size),
            counter = counter_of(field, description.field_stride),
        }
    end
    return fields
end

-- Returns the FFI type of the struct. Bytes that no field describes become padding.
function reflect.struct_type(description)
    local fields = reflect.fields(description)
    for i = 1, #fields do
        fields[#fields + 1] = fields[i].counter
    end
    table.sort(fields, function(a, b) return a.offset < b.offset end)
    local members, parameters, size = {}, {}, 0
    local function add(element, name, count)
        members[#members + 1] = count and ("$ $[%d];"):format(count) or "$ $;"
        parameters[#parameters + 1] = ffi.typeof(element)
        parameters[#parameters + 1] = name
    end
    local function pad_to(offset)
        if offset > size then
            add("char", "@" .. size, offset - size)
        end
    end
    for _, field in ipairs(fields) do
        pad_to(field.offset)
        add(field.c_type or reflect.struct_type(field.of), field.name,
            (field.count > 1 or field.counter) and field.count)
        size = field.offset + field.size
    end
    pad_to(description.size)
    local source = "struct __attribute__((packed)) { " .. table.concat(members) .. " }"
    return ffi.typeof(source, unpack(parameters))
end

return reflect
