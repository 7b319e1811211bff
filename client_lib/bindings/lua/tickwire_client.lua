-- Tickwire's client for LuaJIT and LÖVE, over libtickwire_client. See docs/lua-client.md.
-- It is one file, so that a program can copy it. Each of its six parts uses only those before it:
-- the library, values, predicted values, entities, JSON, and the client.
local ffi = require "ffi"

-- 1. The library.

-- From <tickwire/client.h> and what it includes, word for word.
ffi.cdef [[
typedef uint64_t tw_entity;
typedef struct tw_quat { float x, y, z, w; } tw_quat;
enum tw_type {
    TW_BOOL = 1, TW_I8, TW_I16, TW_I32, TW_I64, TW_U8, TW_U16, TW_U32, TW_U64, TW_F32, TW_F64,
    TW_QUAT, TW_STRING, TW_STRUCT
};
enum tw_meaning { TW_ANGLE = 1, TW_ENTITY };
typedef struct tw_component tw_component;
typedef struct tw_field {
    const char *name; const tw_component *of; uint32_t type; uint32_t offset; uint32_t size;
    uint32_t as; double precision; double min, max; uint32_t motion; uint32_t sync; const char *was;
    const char *count_name; uint32_t count_type; uint32_t count_offset;
} tw_field;
struct tw_component {
    const char *name; const tw_field *fields; uint32_t field_count; uint32_t field_stride;
    uint32_t description_size; uint32_t size; uint32_t alignment; uint32_t sync; uint32_t storage;
    uint32_t transient; uint32_t predicted; uint32_t rewound; const char *was;
    uint32_t after_state; uint32_t reserved;
};
typedef struct tw_part { const tw_component *component; const void *value; } tw_part;
typedef struct tw_value {
    uint32_t type; uint32_t reserved;
    union {
        bool boolean; int64_t integer; uint64_t natural; double number; tw_quat quat;
        const char *text;
    } as;
} tw_value;
bool tw_field_get(const tw_component *component, const void *data, const char *path,
                  tw_value *value);
bool tw_field_set(const tw_component *component, void *data, const char *path,
                  const tw_value *value);

enum tw_cause {
    TW_CAUSE_OTHER, TW_CAUSE_UNREACHABLE, TW_CAUSE_UNAVAILABLE, TW_CAUSE_INCOMPATIBLE,
    TW_CAUSE_TICKET, TW_CAUSE_REFUSED, TW_CAUSE_KICKED, TW_CAUSE_REPLACED, TW_CAUSE_ENDED,
    TW_CAUSE_NOT_FOUND, TW_CAUSE_LISTED
};

typedef struct tw_client tw_client;
typedef struct tw_client_options {
    const char *address; const char *session; const char *name; const char *ticket;
    const char *guest_key; const tw_component *const *components; uint32_t lenient;
    uint32_t reserved; uint32_t timeout_ms;
    uint32_t verify; uint32_t latency_ms; uint32_t jitter_ms; double loss_percent; uint64_t seed;
    const char *client_version; const char *token; const char *find;
} tw_client_options;
enum tw_client_state { TW_CONNECTING, TW_CONNECTED, TW_RESUMING, TW_CLOSED };
tw_client *tw_client_connect_sized(const tw_client_options *options, size_t size);
void tw_client_destroy(tw_client *client);
uint32_t tw_client_poll(tw_client *client, double now_seconds);
const char *tw_client_error(const tw_client *client);
bool tw_client_send_input(tw_client *client, const tw_component *component, const void *data);
bool tw_client_send_event(tw_client *client, const tw_component *kind, const void *data);
uint32_t tw_client_send_request(tw_client *client, const tw_component *kind, const void *data);
const void *tw_client_get_component(tw_client *client, tw_entity entity,
                                    const tw_component *component);
typedef struct tw_column {
    const tw_entity *entities; const void *values; uint32_t count; uint32_t reserved;
} tw_column;
bool tw_client_column(tw_client *client, const tw_component *component, tw_column *found);
bool tw_client_read_newest(tw_client *client, tw_entity entity, const tw_component *component,
                           void *value);
tw_entity tw_client_parent(const tw_client *client, tw_entity entity);
bool tw_client_owns(const tw_client *client, tw_entity entity);
const tw_component *tw_client_component_named(const tw_client *client, const char *name);
const tw_component *tw_client_component_at(const tw_client *client, uint32_t index);
const tw_component *tw_client_event_named(const tw_client *client, const char *name);
enum tw_change_kind {
    TW_SPAWNED = 1, TW_ADDED, TW_CHANGED, TW_REMOVED, TW_REPARENTED, TW_TELEPORTED, TW_DESPAWNED,
    TW_LEFT_VIEW, TW_EVENT, TW_ANSWERED, TW_REFUSED, TW_UNANSWERED, TW_PROGRESS, TW_PAYLOAD,
    TW_CONFIRMED, TW_WITHDRAWN, TW_TRANSFERRED
};
typedef struct tw_payload {
    const char *name; const void *bytes; uint32_t size, received;
} tw_payload;
typedef struct tw_change {
    tw_entity entity; uint64_t tick; uint32_t kind; uint32_t request;
    const tw_component *component; const void *data;
} tw_change;
const tw_change *tw_client_next_change(tw_client *client);
enum tw_mode { TW_INTERPOLATE = 1, TW_PREDICT = 2 };
void tw_client_set_mode(tw_client *client, uint32_t mode);
typedef struct tw_step {
    tw_entity entity; uint64_t tick; const void *input; float dt; uint32_t replay;
} tw_step;
const tw_step *tw_client_next_step(tw_client *client);
void *tw_client_predicted_component(tw_client *client, tw_entity entity,
                                    const tw_component *component);
tw_entity tw_client_predict_spawn(tw_client *client, uint32_t key, const tw_part *parts);
typedef struct tw_client_status {
    const char *game; const tw_component *input; const tw_component *position;
    const char *mismatch; tw_entity player; uint64_t tick; double drawn_tick; uint64_t input_tick;
    uint32_t tick_rate; uint32_t complete; uint32_t welcomes; uint32_t schemas;
    uint32_t cause; uint32_t reserved;
    double round_trip_ms; double jitter_ms; double delay_ms; double lead_ms;
    uint64_t bytes_received, bytes_sent; uint64_t snapshots_received, snapshots_lost;
    uint64_t inputs_sent, late_inputs; uint64_t predicted, corrections;
    uint64_t events_waiting; uint64_t verified, mismatches; const char *waiting;
    uint64_t misfits; const char *misfit;
    const char *session; uint64_t transfers; const char *found;
} tw_client_status;
const tw_client_status *tw_client_get_status(const tw_client *client);
uint64_t tw_client_bytes_of(const tw_client *client, const char *name);
int64_t tw_client_socket(const tw_client *client);
double tw_client_next_poll_seconds(const tw_client *client);
]]

local TW = ffi.C -- the constants
local library -- the functions; loaded by the first connect

-- Some versions of LuaJIT skip keys in a hot loop whose iterator is `next` itself.
local function next_pair(map, key)
    return next(map, key)
end

-- The same versions can crash in a compiled call of `next`: LuaJIT's issue 829.
if jit.arch == "x64" and jit.version_num < 20199 then
    jit.off(next_pair)
end

local function pairs(map)
    return next_pair, map, nil
end

-- Raises an error at the first caller outside this file.
local function fail(format, ...)
    local level, here = 2, debug.getinfo(1, "S").source
    while (debug.getinfo(level, "S") or {}).source == here do
        level = level + 1
    end
    error(format:format(...), level)
end

local function text_of(pointer)
    return pointer ~= nil and ffi.string(pointer) or nil
end

local function handle_of(client)
    if type(client) ~= "table" or not client.layouts then
        fail("call a client's methods with a colon, as in client:poll(seconds)")
    end
    return client.handle or fail("the client has been closed")
end

-- 2. Values.

local Bytes = ffi.typeof("char[?]")
local value = ffi.new("tw_value")
local SIZES = { 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 16 } -- by enum tw_type, up to TW_QUAT

local ID, CLIENT = {}, {} -- private keys, which cannot clash with a component's name
local Entity = {}

-- There is one object for each id, so that entities can be compared and used as keys.
local function entity_of(client, id)
    if id == 0 then
        return nil
    end
    local key = id < 2 ^ 53 and tonumber(id) or tostring(id)
    local entity = client.entities[key] or setmetatable({ [ID] = id, [CLIENT] = client }, Entity)
    client.entities[key] = entity
    return entity
end

-- In a layout, a leaf has the `path` of its value, and a struct or an array has `members`. A list
-- also has the leaf of its `count`, and a struct has its fields' `new_names`, by their former ones.
local function new_struct(label)
    local members, new_names = {}, {}
    local function check_member(copy, key)
        if not members[key] then
            return rawget(copy, new_names[key] or fail("%s has no field %s", label, tostring(key)))
        end
    end
    return { members = members, new_names = new_names, strict = { __index = check_member } }
end

local struct_layout

local function element_layout(root, field, path)
    local label = ffi.string(root.name) .. "." .. path
    if field.type == TW.TW_STRUCT then
        return struct_layout(root, field.of, path .. ".", label)
    elseif field.type ~= TW.TW_QUAT then
        local is_entity = field.as == TW.TW_ENTITY
        return { root = root, path = path, label = label, size = field.size, is_entity = is_entity }
    end
    local quat = new_struct(label)
    for part in ("xyzw"):gmatch(".") do
        quat.members[part] = { root = root, path = path, label = label, part = part }
    end
    return quat
end

function struct_layout(root, description, prefix, label)
    local struct, fields = new_struct(label), ffi.cast("const char *", description.fields)
    for i = 0, description.field_count - 1 do
        local field = ffi.cast("const tw_field *", fields + i * description.field_stride)
        local name = ffi.string(field.name)
        local path = prefix .. name
        local element_size = field.of ~= nil and field.of.size or SIZES[field.type] or field.size
        local count = field.size / element_size
        local is_list = description.field_stride >= ffi.sizeof("tw_field") and field.count_type ~= 0
        local is_array = is_list or count > 1
        local layout = is_array and { members = {} } or element_layout(root, field, path)
        for k = 1, is_array and count or 0 do
            layout.members[k] = element_layout(root, field, ("%s[%d]"):format(path, k - 1))
        end
        layout.count = is_list and { root = root, path = prefix .. ffi.string(field.count_name) }
        for former in (text_of(field.was) or ""):gmatch("%S+") do
            struct.new_names[former] = name
        end
        struct.members[name] = layout
    end
    return struct
end

local function layout_of(client, description)
    local key = tonumber(ffi.cast("uintptr_t", description))
    client.layouts[key] = client.layouts[key]
        or struct_layout(description, description, "", ffi.string(description.name))
    return client.layouts[key]
end

local function member_of(layout, key)
    return layout.members[key] or layout.new_names and layout.members[layout.new_names[key]]
        or layout.strict and layout.strict.__index(layout, key)
        or fail("an array of %d has no element %s", #layout.members, tostring(key))
end

local function read_leaf(client, leaf, data)
    library.tw_field_get(leaf.root, data, leaf.path, value)
    local kind, as = value.type, value.as
    if kind == TW.TW_F64 then
        return as.number
    elseif kind == TW.TW_BOOL then
        return as.boolean
    elseif kind == TW.TW_STRING then
        return ffi.string(as.text)
    elseif kind == TW.TW_QUAT then
        return as.quat[leaf.part]
    elseif leaf.is_entity then
        return entity_of(client, as.natural)
    end
    local integer = kind == TW.TW_I64 and as.integer or as.natural
    return math.abs(tonumber(integer)) < 2 ^ 53 and tonumber(integer) or integer
end

local function read(client, layout, data)
    if layout.path then
        return read_leaf(client, layout, data)
    end
    local copy = {}
    if layout.count then
        for i = 1, read_leaf(client, layout.count, data) do
            copy[i] = read(client, layout.members[i], data)
        end
        return copy
    end
    for key, member in pairs(layout.members) do
        copy[key] = read(client, member, data)
    end
    return setmetatable(copy, layout.strict)
end

-- Truncates to the longest prefix that fits and is UTF-8, as on the server.
local function write_text(leaf, data, text)
    for length = math.min(#text, leaf.size - 1), 0, -1 do
        local prefix = text:sub(1, length)
        value.type, value.as.text = TW.TW_STRING, prefix
        if library.tw_field_set(leaf.root, data, leaf.path, value) then
            return prefix -- this use keeps it from being collected during the call
        end
    end
end

local function write_leaf(leaf, data, given)
    if leaf.is_entity then
        if given ~= nil and getmetatable(given) ~= Entity then
            return false
        end
        value.type, value.as.natural = TW.TW_U64, given and given[ID] or 0
    elseif type(given) == "number" and leaf.part then
        library.tw_field_get(leaf.root, data, leaf.path, value)
        value.as.quat[leaf.part] = given
    elseif type(given) == "number" then
        value.type, value.as.number = TW.TW_F64, given
    elseif type(given) == "boolean" then
        value.type, value.as.boolean = TW.TW_BOOL, given
    elseif type(given) == "string" and not leaf.part then
        return write_text(leaf, data, given)
    elseif ffi.istype("int64_t", given) or ffi.istype("uint64_t", given) then
        value.type, value.as.natural = given < 0 and TW.TW_I64 or TW.TW_U64, given
    else
        return false
    end
    return library.tw_field_set(leaf.root, data, leaf.path, value)
end

local function write(layout, data, given)
    if layout.path then
        return write_leaf(layout, data, given)
            or fail("%s cannot hold %s", layout.label, tostring(given))
    elseif type(given) ~= "table" then
        fail("expected a table of fields, not %s", tostring(given))
    end
    for key, member in pairs(given) do
        local member_layout = member_of(layout, key)
        if layout.count and key > read_leaf(nil, layout.count, data) then
            write_leaf(layout.count, data, key)
        end
        write(member_layout, data, member)
    end
end

local function decode(client, description, data)
    return read(client, layout_of(client, description), data)
end

local function encode(client, description, given)
    local data = Bytes(description.size + 1)
    write(layout_of(client, description), data, given or {})
    return data
end

-- 3. Predicted values. Every read and write goes to the library's struct, so that a float is
-- rounded just where the server rounds it.

local LAYOUT, GET_DATA = {}, {}
local Predicted = {}
local predicted_list

local function predicted(layout, client, get_data)
    local made =
        setmetatable({ [LAYOUT] = layout, [CLIENT] = client, [GET_DATA] = get_data }, Predicted)
    return layout.count and predicted_list(made) or made
end

function Predicted:__index(key)
    local member = member_of(self[LAYOUT], key)
    if member.path then
        return read_leaf(self[CLIENT], member, self[GET_DATA]())
    end
    return predicted(member, self[CLIENT], self[GET_DATA])
end

local function copy_if_predicted(given)
    given = type(given) == "userdata" and (getmetatable(given) or {}).array or given
    if getmetatable(given) == Predicted then
        return read(given[CLIENT], given[LAYOUT], given[GET_DATA]())
    end
    return given
end

-- Fields that the table omits become zero, as on the server.
local function overwrite(client, layout, data, given)
    given = copy_if_predicted(given)
    local function clear(part)
        if part.count then
            return write_leaf(part.count, data, 0)
        end
        for _, member in pairs(part.members or {}) do
            clear(member)
        end
        return part.path and write_leaf(part, data, read_leaf(client, part, Bytes(part.root.size)))
    end
    clear(layout)
    write(layout, data, given)
end

function Predicted:__newindex(key, given)
    local member = member_of(self[LAYOUT], key)
    if member.path then
        write(member, self[GET_DATA](), given)
    else
        overwrite(self[CLIENT], member, self[GET_DATA](), given)
    end
end

-- As a list is on the server. It is a userdata, because `#` on a table calls no metamethod.
function predicted_list(array)
    local list, layout, get_data = newproxy(true), array[LAYOUT], array[GET_DATA]
    local metatable, methods = getmetatable(list), {}

    local function check_index(index, last)
        return type(index) == "number" and index >= 1 and index <= last and index
            or fail("the list takes an index from 1 to %d here, not %s", last, tostring(index))
    end
    function methods.insert(_, ...)
        local has_index, count = select("#", ...) > 1, #list
        local index = check_index(has_index and ... or count + 1, count + 1)
        local given = copy_if_predicted((select(has_index and 2 or 1, ...)))
        if not write_leaf(layout.count, get_data(), count + 1) then
            fail("the list is full: it holds at most %d", count)
        end
        for i = count, index, -1 do
            array[i + 1] = array[i]
        end
        array[index] = given
    end
    function methods.remove(_, index)
        local count = #list
        if index == nil and count == 0 then
            return nil
        end
        local removed = copy_if_predicted(array[check_index(index or count, count)])
        for i = index or count, count - 1 do
            array[i] = array[i + 1]
        end
        write_leaf(layout.count, get_data(), count - 1)
        return removed
    end

    function metatable.__len()
        return read_leaf(nil, layout.count, get_data())
    end
    function metatable.__index(_, key)
        if type(key) ~= "number" or key >= 1 and key <= #list then
            return methods[key] or array[key]
        end
    end
    function metatable.__newindex(_, index, given)
        if given == nil and index == #list then
            list:remove()
        elseif check_index(index, #list + 1) <= #list then
            array[index] = given
        elseif given ~= nil then
            list:insert(given)
        end
    end
    metatable.array = array
    return list
end

-- Nil unless this is the entity of the step that is running, and the component is predicted.
local function find_predicted(entity, description)
    local client, step = entity[CLIENT], entity[CLIENT].step
    local data = step and step.entity == entity
        and library.tw_client_predicted_component(handle_of(client), entity[ID], description) or nil
    return data ~= nil and predicted(layout_of(client, description), client, function()
        return client.step == step and data or fail("a predicted value lasts only for its step")
    end) or nil
end

-- 4. Entities.

-- Nil until the server has described its game.
local function component_named(client, name)
    local handle = handle_of(client)
    local description = library.tw_client_component_named(handle, tostring(name))
    if description ~= nil then
        return description
    end
    return client.c_status.tick_rate > 0 and fail("the server syncs no component %s", name) or nil
end

local function copy_of(client, description, data)
    return data ~= nil and (description.size == 0 or decode(client, description, data)) or nil
end

local methods = {}

---@return number # the same on the server and on every client
function methods:id()
    return tonumber(self[ID])
end

function methods:owned()
    return library.tw_client_owns(handle_of(self[CLIENT]), self[ID])
end

function methods:parent()
    return entity_of(self[CLIENT], library.tw_client_parent(handle_of(self[CLIENT]), self[ID]))
end

function methods:newest(name)
    local client = self[CLIENT]
    local description = component_named(client, name)
    local data = description and Bytes(description.size + 1)
    return data and library.tw_client_read_newest(client.handle, self[ID], description, data)
        and copy_of(client, description, data) or nil
end

function Entity:__index(name)
    local client = self[CLIENT]
    local step = client.step
    -- A game's own component named id comes before the method.
    if methods[name] and (name ~= "id" or not client.handle
        or library.tw_client_component_named(client.handle, name) == nil) then
        return methods[name]
    elseif step and step.entity == self and name == step.input_name then
        return step.input
    end
    local description = component_named(client, name)
    if description and step then
        return find_predicted(self, description) or self:newest(name)
    end
    return description and copy_of(client, description,
        library.tw_client_get_component(client.handle, self[ID], description))
end

function Entity:__newindex(name, given)
    local description = component_named(self[CLIENT], name)
    local target = description and given and find_predicted(self, description)
        or fail("a client can only set a predicted component, and only while predicting")
    overwrite(self[CLIENT], target[LAYOUT], target[GET_DATA](), given)
end

function Entity:__tostring()
    return "entity " .. tonumber(ffi.cast("uint32_t", self[ID]))
end

-- 5. JSON.

---@type fun(given: any, depth: integer): string
local function to_json(given, depth)
    if type(given) == "string" then
        return '"' .. given:gsub('[%c"\\]', function(c) return ("\\u%04x"):format(c:byte()) end)
            .. '"'
    elseif type(given) == "number" then
        return ("%.17g"):format(given)
    elseif type(given) == "boolean" then
        return tostring(given)
    elseif type(given) ~= "table" or depth > 8 then
        fail("find cannot hold %s", tostring(given))
    end
    local parts, is_list = {}, #given > 0
    for key, member in (is_list and ipairs or pairs)(given) do
        parts[#parts + 1] = (is_list and "" or to_json(tostring(key), 0) .. ":")
            .. to_json(member, depth + 1)
    end
    return (is_list and "[%s]" or "{%s}"):format(table.concat(parts, ","))
end

local ESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }
local WORDS = { ["true"] = true, ["false"] = false }

---Reads JSON as the server writes it: with no spaces, and with only ASCII in escapes.
---@type fun(text: string, at: integer): value: any, after: integer
local function from_json(text, at)
    local first = text:sub(at, at)
    if first == '"' then
        local parts = {}
        repeat
            local plain, ending, after = text:match('^([^"\\]*)(.?)()', at + 1)
            local hex, letter = text:match("^u00([0-7]%x)", after), text:sub(after, after)
            parts[#parts + 1] = plain .. (ending ~= "\\" and ""
                or hex and string.char(tonumber(hex, 16)) or ESCAPES[letter] or letter)
            at = ending == "\\" and hex and after + 4 or after
        until ending ~= "\\"
        return table.concat(parts), at
    elseif first == "[" or first == "{" then
        local members, key = {}, 0
        if text:find("^[]}]", at + 1) then
            return members, at + 2
        end
        repeat
            if first == "{" then
                key, at = from_json(text, at + 1)
            else
                key = key + 1
            end
            members[key], at = from_json(text, at + 1)
        until text:sub(at, at) ~= ","
        return members, at + 1
    end
    local word, after = text:match("^([^],}]*)()", at)
    return tonumber(word) or WORDS[word], after
end

-- 6. The client.

local Client = {}
Client.__index = Client

-- A table from the value of each constant to its name, which is given in lower case.
local function enum_names(prefix, names)
    local by_value = {}
    for name in names:gmatch("%S+") do
        by_value[TW[prefix .. name:upper()]] = name
    end
    return by_value
end

local STATES = enum_names("TW_", "connecting connected resuming closed")
local CAUSES = enum_names("TW_CAUSE_",
    "unreachable unavailable incompatible ticket refused kicked replaced ended not_found listed")
local CHANGES = enum_names("TW_", [[
    spawned added changed removed reparented teleported despawned left_view event
    answered refused unanswered progress payload confirmed withdrawn transferred
]])
local OPTIONS = {
    address = "string", session = "string", name = "string", ticket = "string",
    guest_key = "string", timeout_ms = "number", verify = "boolean", latency_ms = "number",
    jitter_ms = "number", loss_percent = "number", seed = "number",
    client_version = "string", token = "string", find = "string",
    interpolate = "boolean", predict = "function", library = "string",
}
local STATUS_NUMBERS = [[
    tick drawn_tick input_tick tick_rate welcomes schemas round_trip_ms jitter_ms delay_ms lead_ms
    bytes_received bytes_sent snapshots_received snapshots_lost inputs_sent late_inputs predicted
    corrections events_waiting verified mismatches transfers
]]

local function name_of(description)
    return description ~= nil and text_of(description.name) or nil
end

local function status_of(client)
    return library.tw_client_get_status(handle_of(client))
end

local function check_options(options)
    if type(options) ~= "table" then
        fail("connect needs a table of options, not %s", tostring(options))
    end
    for key, option in pairs(options) do
        if not OPTIONS[key] then
            local names = {}
            for name in pairs(OPTIONS) do
                names[#names + 1] = name
            end
            table.sort(names)
            fail("there is no option %s; there are %s", key, table.concat(names, ", "))
        elseif type(option) ~= OPTIONS[key] then
            fail("%s must be a %s", key, OPTIONS[key])
        elseif OPTIONS[key] == "string" and option:find("\0", 1, true) then
            fail("%s must have no NUL", key)
        end
    end
end

-- Polling.

-- The program may assign these two fields.
local function apply_mode(client)
    check_options { interpolate = client.interpolate, predict = client.predict }
    library.tw_client_set_mode(client.handle,
        (client.interpolate and TW.TW_INTERPOLATE or 0) + (client.predict and TW.TW_PREDICT or 0))
end

local function run_steps(client)
    client.c_status, client.step = status_of(client), nil
    while client.handle and client.predict do
        local step = library.tw_client_next_step(client.handle)
        if step == nil then
            break
        end
        local entity, input = entity_of(client, step.entity), client.c_status.input
        client.step = {
            entity = entity, input_name = name_of(input),
            input = input ~= nil and decode(client, input, step.input),
        }
        client.predict(entity, step.dt, step.replay ~= 0, tonumber(step.tick))
        client.step = nil
    end
end

function Client:poll(now_seconds)
    local handle = handle_of(self)
    if type(now_seconds) ~= "number" then
        fail("poll needs the time in seconds, not %s", tostring(now_seconds))
    end
    apply_mode(self)
    local state = STATES[library.tw_client_poll(handle, now_seconds)]
    run_steps(self)
    return state
end

---@return integer? socket
function Client:socket()
    local socket = library.tw_client_socket(handle_of(self))
    return socket >= 0 and tonumber(socket) or nil
end

---@return number seconds # on the clock of the last poll
function Client:next_poll_seconds()
    return library.tw_client_next_poll_seconds(handle_of(self))
end

function Client:close()
    if self.handle and not self.is_borrowed then
        library.tw_client_destroy(ffi.gc(self.handle, nil))
    end
    self.handle, self.c_status, self.step = nil, nil, nil
end

-- Reading.

function Client:error()
    return ffi.string(library.tw_client_error(handle_of(self)))
end

function Client:status()
    local status = status_of(self)
    local copy = {
        game = text_of(status.game), input = name_of(status.input),
        position = name_of(status.position), complete = status.complete ~= 0,
        cause = CAUSES[status.cause] or "other",
    }
    for _, name in ipairs { "mismatch", "waiting", "session", "found" } do
        copy[name] = text_of(status[name]) or ""
    end
    for name in STATUS_NUMBERS:gmatch("%S+") do
        copy[name] = tonumber(status[name])
    end
    return copy
end

---@return table[]? entries # nil until the server has answered the option `find`
function Client:found()
    local text = self:status().found
    return text ~= "" and from_json(text, 1) or nil
end

---@return string[] names # of the components that the server syncs
function Client:components()
    local names = {}
    repeat
        local name = name_of(library.tw_client_component_at(handle_of(self), #names))
        names[#names + 1] = name
    until not name
    return names
end

---@param name string
---@return integer
function Client:bytes_of(name)
    return component_named(self, name) and tonumber(library.tw_client_bytes_of(self.handle, name))
        or 0
end

function Client:player()
    return entity_of(self, status_of(self).player)
end

---@param id number
---@return table? entity which has no components unless it is in the mirror
function Client:entity(id)
    handle_of(self)
    return entity_of(self, type(id) == "number" and id or fail("an id is a number"))
end

-- Checks every name, and lists the entities that have the first.
local function column_of(client, names)
    local column, descriptions = ffi.new("tw_column"), {}
    for i, name in ipairs(names) do
        descriptions[i] = component_named(client, name)
    end
    library.tw_client_column(handle_of(client), descriptions[1], column)
    return column
end

---@param name string
---@return table? entity # the only one that has the component
function Client:single(name)
    local column = column_of(self, { tostring(name) })
    return column.count == 1 and entity_of(self, column.entities[0]) or nil
end

function Client:each(...)
    local names, entities = { ... }, {}
    local column = column_of(self, names)
    for i = 1, column.count do
        entities[i] = entity_of(self, column.entities[i - 1])
    end
    return coroutine.wrap(function()
        for _, entity in ipairs(entities) do
            local values = {}
            for i, name in ipairs(names) do
                values[i] = #values == i - 1 and entity[name] or nil
            end
            if #values == #names then
                coroutine.yield(entity, unpack(values))
            end
        end
    end)
end

-- Adds what the change's `data` holds to its copy.
local function read_change_data(client, change, copy)
    local kind, data = copy.kind, change.data
    if kind == "refused" or kind == "unanswered" then
        copy.reason = ffi.string(data)
    elseif kind == "progress" or kind == "payload" then
        local payload = ffi.cast("const tw_payload *", data)
        copy.name = ffi.string(payload.name)
        copy.size, copy.received = payload.size, payload.received
        copy.data = kind == "payload" and ffi.string(payload.bytes, payload.size) or nil
    elseif kind == "confirmed" then
        copy.successor = entity_of(client, ffi.cast("const tw_entity *", data)[0])
    elseif data ~= nil then
        copy.data = decode(client, change.component, data)
    end
    return copy
end

function Client:changes()
    return function()
        local change
        repeat -- skips the kinds that a later library adds
            change = library.tw_client_next_change(handle_of(self))
            if change == nil then
                return nil
            end
        until CHANGES[change.kind]
        return read_change_data(self, change, {
            kind = CHANGES[change.kind], tick = tonumber(change.tick),
            entity = entity_of(self, change.entity), name = name_of(change.component),
            request = change.request ~= 0 and change.request or nil,
        })
    end
end

-- Sending. Each returns false and the reason if it fails.

local function send(client, sender, description, given, misuse)
    if description ~= nil then
        local sent = sender(client.handle, description, encode(client, description, given))
        if not sent or sent == 0 then
            return false, client:error()
        end
        return sent
    elseif client.c_status.tick_rate > 0 then
        fail("%s", misuse)
    end
    return false, "the client is not connected"
end

local function send_event(client, sender, name, given)
    local event = library.tw_client_event_named(handle_of(client), name)
    return send(client, sender, event, given, "clients cannot send " .. name)
end

function Client:input(given)
    local input = status_of(self).input
    return send(self, library.tw_client_send_input, input, given, "the game takes no input")
end

function Client:send(name, given)
    return send_event(self, library.tw_client_send_event, tostring(name), given)
end

---@param name string
---@param given table?
---@return integer|false request # the `request` of the change that ends it
---@return string? error
function Client:request(name, given)
    return send_event(self, library.tw_client_send_request, tostring(name), given)
end

---@param key integer
---@param components table<string, table|true>
---@return table|false stand_in
---@return string? error
function Client:spawn(key, components)
    if type(key) ~= "number" or type(components) ~= "table" then
        fail("spawn needs a key and a table of components")
    end
    local names, values = {}, {}
    for name, given in pairs(components) do
        names[#names + 1] = given and name or nil
    end
    local parts = ffi.new("tw_part[?]", #names + 1)
    for i, name in ipairs(names) do
        local description, given = component_named(self, name), copy_if_predicted(components[name])
        values[i] = description and given ~= true and encode(self, description, given) or nil
        parts[i - 1].component, parts[i - 1].value = description, values[i]
    end
    self.anchor = values -- keeps them from being collected during the call
    local entity = entity_of(self, library.tw_client_predict_spawn(handle_of(self), key, parts))
    return entity or false, not entity and self:error() or nil
end

-- Connecting.

local function new_client(handle)
    return setmetatable({
        handle = handle,
        c_status = library.tw_client_get_status(handle),
        entities = setmetatable({}, { __mode = "v" }),
        layouts = {},
    }, Client)
end

---That of version 1.0 lacks this function, and its structs are shorter than ours.
---@param name string
local function load_library(name)
    local loaded = ffi.load(name)
    if not pcall(function() return loaded.tw_client_send_request end) then
        fail("the native library is too old: this binding needs version 1.1")
    end
    return loaded
end

local function connect(options)
    if type(options) == "table" and type(options.find) == "table" then
        local given = options
        options = {}
        for key, option in pairs(given) do
            options[key] = key == "find" and to_json(option, 0) or option
        end
    end
    check_options(options)
    library = library or load_library(options.library or "tickwire_client")
    local c_options = ffi.new("tw_client_options", options)
    local handle = library.tw_client_connect_sized(c_options, ffi.sizeof(c_options))
    if handle == nil then
        fail("out of memory")
    end
    local client = new_client(ffi.gc(handle, library.tw_client_destroy))
    client.interpolate, client.predict = options.interpolate ~= false, options.predict
    apply_mode(client)
    return client
end

---Not public: tickwire-bot has the library linked in, and makes, polls and destroys its clients.
---@param pointer lightuserdata # a tw_client
---@return table client, fun(client: table) after_poll
local function borrow(pointer)
    library = library or ffi.C
    local client = new_client(ffi.cast("tw_client *", pointer))
    client.is_borrowed = true
    return client, run_steps
end

return { connect = connect, _borrow = borrow }
