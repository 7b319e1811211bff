-- Calls to services, their replies, and what is known of a login.
local errors = require "tickwire.errors"
local ffi = require "ffi"
local handles = require "tickwire.handles"
local json = require "tickwire.json"
local native = require "tickwire.native"
local options = require "tickwire.options"

local C, world = ffi.C, native.world

local calls = {}

local OUTCOMES = {
    [C.TW_SUCCEEDED] = "succeeded", [C.TW_FAILED] = "failed", [C.TW_OUTCOME_UNKNOWN] = "unknown",
}

-- Rules for options that become C strings.

---@param value any
---@param what string
---@return string
function calls.text(value, what)
    local text = type(value) == "number" and ("%.16g"):format(value) or options.text(value, what)
    return text:find("\0", 1, true) and errors.fail("%s cannot hold a NUL", what) or text
end

---@param values any
---@param what string
---@return string[]
function calls.texts(values, what)
    local texts = {}
    for i = 1, table.maxn(errors.expect(values, "table", what)) do
        texts[i] = calls.text(values[i], "each of the " .. what)
    end
    return texts
end

---@param map any
---@param what string
---@return string[] # each name, followed by its value
local function named_texts(map, what)
    local texts = {}
    if errors.expect(map, "table", what)[1] ~= nil then
        errors.fail("the %s must be given by name, as in { Accept = \"text/plain\" }", what)
    end
    for _, name in ipairs(options.sorted_keys(map)) do
        texts[#texts + 1], texts[#texts + 2] = name, map[name]
    end
    return calls.texts(texts, what)
end

local anchor = {} -- protects a call's arguments from the garbage collector while C reads them

---Calls a tw_*_sized function that starts a call. A field that is a list becomes a C list of texts.
---@param c_function function
---@param c_type string
---@param fields table
---@return table call
function calls.start(c_function, c_type, fields)
    local request = ffi.new(c_type)
    anchor.owned = { fields }
    for key, value in pairs(fields) do
        if type(value) == "table" then
            value = ffi.new("const char *[?]", #value + 1, value)
            value[#fields[key]] = nil
            table.insert(anchor.owned, value)
        end
        request[key] = value
    end
    local call = c_function(world(), request, ffi.sizeof(request))
    anchor.owned = nil
    native.check(call ~= 0)
    return handles.wrap(call)
end

local HTTP_RULES = {
    url = calls.text, arguments = calls.texts, method = calls.text, headers = named_texts,
    idempotency_key = calls.text, timeout_seconds = options.number,
    body = function(value, what)
        return type(value) == "string" and calls.text(value, what) or json.encode(value)
    end,
}

---@param request table
---@return table call
function calls.http(request)
    return calls.start(C.tw_http_sized, "tw_http_request",
        options.read(request, HTTP_RULES, "tw.http"))
end

---@param reply ffi.cdata* a tw_reply
---@return table[]
local function read_rows(reply)
    local rows = {}
    for i = 1, reply.row_count do
        local row = reply.rows[i - 1]
        rows[i] = {
            key = ffi.string(row.key), value = json.decode(ffi.string(row.value)),
            version = tonumber(row.version), score = tonumber(row.score),
            rank = row.rank ~= 0 and tonumber(row.rank) or nil,
        }
    end
    return rows
end

---@param reply ffi.cdata* a tw_reply
---@return table
function calls.read_reply(reply)
    local ok = reply.outcome == C.TW_SUCCEEDED
    return {
        ok = ok, outcome = OUTCOMES[reply.outcome], status = reply.status,
        error = not ok and ffi.string(reply.error) or nil,
        body = ffi.string(reply.body, reply.body_size),
        idempotency_key = ffi.string(reply.idempotency_key),
        rows = read_rows(reply), conflict = reply.conflict ~= 0,
    }
end

---@return { client_version: string, token: string, resumed: boolean, from: string?, reply: table? }
function calls.login()
    local login = C.tw_login_get(world())
    native.check(login ~= nil)
    return {
        client_version = ffi.string(login.client_version), token = ffi.string(login.token),
        resumed = login.resumed ~= 0,
        from = login.from[0] ~= 0 and ffi.string(login.from) or nil,
        reply = login.reply ~= nil and calls.read_reply(login.reply) or nil,
    }
end

return calls
