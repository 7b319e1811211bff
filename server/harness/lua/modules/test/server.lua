-- The server that a test is given, and its clients.
local binding = require "tickwire_client"
local ffi = require "ffi"
local harness = require "tickwire.harness"
local store = require "tickwire.test.store"
local values = require "tickwire.test.values"
local worlds = require "tickwire.test.world"

-- From <tickwire/test.h> and what it includes.
ffi.cdef [[
typedef struct tw_test_link {
    uint32_t latency_ms, jitter_ms; double loss_percent; uint32_t offline; uint32_t reserved;
} tw_test_link;
typedef struct tw_http_request {
    const char *url; const char *const *arguments; const char *method; const char *body;
    const char *const *headers; const char *idempotency_key; double timeout_seconds;
} tw_http_request;
void tw_test_save(void);
void tw_test_restart(void);
void tw_test_crash(void);
void tw_test_set_link_sized(tw_client *client, const tw_test_link *link, size_t size);
const char *tw_test_ticket(const char *player, const char *session, const char *data);
const tw_http_request *tw_test_next_call(void);
void tw_test_answer(const tw_http_request *call, uint32_t status, const char *body);
]]
local C = ffi.C

---@class tickwire.Server
---@field package clients table[]
---@field package unread table<table, table[]> each client's changes
---@field package states table<table, string>
local Server = {}
Server.__index = Server

-- Time.

---@param ticks? integer 1 by default
function Server:step(ticks)
    for _ = 1, ticks or 1 do
        worlds.commit()
        local now = harness.advance()
        for _, client in ipairs(self.clients) do
            if client.handle then
                self.states[client] = client:poll(now)
                for change in client:changes() do
                    table.insert(self.unread[client], change)
                end
            end
        end
    end
end

---@param server tickwire.Server
---@param condition fun(): any
---@return any # the condition's first true value, or nil if none came in time
local function step_until(server, condition)
    for _ = 0, harness.patience() do
        local result = condition()
        if result then
            return result
        end
        server:step()
    end
    return nil
end

---Steps until the function returns a true value, and returns that.
---@generic T
---@param condition fun(): T
---@return T
function Server:await(condition)
    if type(condition) ~= "function" then
        error("await takes a function, as in server:await(function() return ... end)", 0)
    end
    return step_until(self, condition)
        or error("what the test waits for did not happen within 60 s of the game's time", 0)
end

-- Clients.

---A client that starts to connect.
---@param options? table as for tickwire.connect
---@return table client
function Server:connect(options)
    local client = binding.connect(options or {})
    table.insert(self.clients, client)
    self.unread[client], self.states[client] = {}, "connecting"
    return client
end

---The same, but steps until it has all of its view.
---@param options? table
---@return table client
function Server:join(options)
    local client = self:connect(options)
    self:await(function() return client:status().complete or self.states[client] == "closed" end)
    if self.states[client] == "closed" then
        error("the client could not join: " .. client:error(), 0)
    end
    local tick = client:status().tick
    self:await(function() return client:status().drawn_tick >= tick end)
    return client
end

---@param client table
---@return "connecting"|"connected"|"resuming"|"closed" # as its last poll gave it
function Server:state(client)
    return self.states[client] or error("this is not one of the test's clients", 0)
end

local CHANGE_KEYS = "kind name entity tick request data reason size received successor"
local CHANGE_KINDS = "spawned added changed removed reparented teleported despawned left_view event"
    .. " answered refused unanswered progress payload confirmed withdrawn transferred"

---A pattern that nothing can match would only make the test wait in vain.
---@param pattern any
local function check_pattern(pattern)
    if type(pattern) ~= "table" then
        error('next_change takes a client and a pattern, as in { kind = "event" }', 0)
    end
    for key in pairs(pattern) do
        values.check_word(key, CHANGE_KEYS, "field of a change named", 0)
    end
    values.check_word(pattern.kind or "event", CHANGE_KINDS, "kind of change named", 0)
end

---Takes the client's oldest change that has these fields, as in { kind = "event", name = "Chat" }.
---@param client table
---@param pattern table
---@return table? change
function Server:next_change(client, pattern)
    self:state(client)
    check_pattern(pattern)
    for i, change in ipairs(self.unread[client]) do
        local matches = true
        for key, wanted in pairs(pattern) do
            matches = matches and change[key] == wanted
        end
        if matches then
            return table.remove(self.unread[client], i)
        end
    end
    return nil
end

---What may explain why an event has not come.
---@param server tickwire.Server
---@param client table
---@return string
local function describe_unread(server, client)
    local notes, seen = {}, {}
    for _, change in ipairs(server.unread[client]) do
        if change.kind == "event" or change.request then
            local words = ("%s %s"):format(change.kind, change.name or change.reason or "")
            if not seen[words] then
                notes[#notes + 1], seen[words] = words, true
            end
        end
    end
    if server.states[client] == "closed" then
        notes[#notes + 1] = "closed: " .. client:error()
    end
    return #notes > 0 and "; the client has: " .. table.concat(notes, ", ") or ""
end

---Steps until the client has received this event, and returns its fields.
---@param client table
---@param name string
---@return table
function Server:await_event(client, name)
    local pattern = { kind = "event", name = name }
    local change = step_until(self, function() return self:next_change(client, pattern) end)
    if not change then
        error(("the event %s never came%s"):format(name, describe_unread(self, client)), 0)
    end
    return change.data or {}
end

---Sends a request, and steps until it has ended.
---@param client table
---@param name string
---@param fields? table
---@return table change of the kind "answered", "refused" or "unanswered"
function Server:request(client, name, fields)
    self:state(client)
    local pattern = { request = assert(client:request(name, fields)) }
    return step_until(self, function() return self:next_change(client, pattern) end)
        or error(("the request %s got no answer%s"):format(name, describe_unread(self, client)), 0)
end

---@class tickwire.Link
---@field latency_ms? integer
---@field jitter_ms? integer
---@field loss_percent? number
---@field offline? boolean

---@param client table
---@param link tickwire.Link
function Server:set_link(client, link)
    self:state(client)
    values.check_keys(link, "latency_ms jitter_ms loss_percent offline", 0)
    local c_link = ffi.new("tw_test_link", link)
    C.tw_test_set_link_sized(client.handle, c_link, ffi.sizeof(c_link))
end

-- Worlds.

---@param session? string
---@return tickwire.World? # unless the session is not running
function Server.world(_, session)
    return worlds.find(session and session ~= "" and session or "default")
end

---@param client table
---@return tickwire.WorldEntity? # its player, in the world of the session that it is in
function Server:player(client)
    local world, player = self:world(client:status().session), client:player()
    return world and player and world:entity(player:id())
end

for _, name in ipairs { "save", "restart", "crash" } do
    Server[name] = function()
        worlds.commit()
        C["tw_test_" .. name]()
    end
end

---@param step table as for tw.store
---@return table[] rows
function Server.store(_, step)
    return store(step)
end

-- The backend.

---@param claims { player: string, session: string?, data: string? }
---@return string
function Server.ticket(_, claims)
    values.check_keys(claims, "player session data", 0)
    return ffi.string(C.tw_test_ticket(claims.player, claims.session, claims.data))
end

---@class tickwire.Call
---@field method string
---@field url string
---@field body string
---@field headers table<string, string>
---@field idempotency_key string
---@field answer fun(self: tickwire.Call, status: integer, body: string?)

---@return tickwire.Call? # the game's oldest HTTP call that has not been returned yet
function Server.next_call()
    local request = C.tw_test_next_call()
    if request == nil then
        return nil
    end
    local call, at = { headers = {} }, 0
    for _, key in ipairs { "method", "url", "body", "idempotency_key" } do
        call[key] = ffi.string(request[key])
    end
    while request.headers[at] ~= nil do
        call.headers[ffi.string(request.headers[at])] = ffi.string(request.headers[at + 1])
        at = at + 2
    end
    function call.answer(_, status, body)
        C.tw_test_answer(request, status, body)
    end
    return call
end

---@param session string
---@param kind string one of the game's messages
---@param fields? table
function Server.send_message(_, session, kind, fields)
    harness.message(session, kind, fields or {})
end

-- With a dot for the colon, a method would take its first argument for the server. One takes
-- none, and is given to `await` as it is.
for name, method in pairs(Server) do
    Server[name] = (name == "__index" or name == "next_call") and method or function(self, ...)
        if getmetatable(self) ~= Server then
            error(("write server:%s with a colon"):format(name), 0)
        end
        return method(self, ...)
    end
end

---Runs a test with a server, and closes its clients.
---@param run fun(server: tickwire.Server)
return function(run)
    local server = setmetatable({ clients = {}, unread = {}, states = {} }, Server)
    run(server)
    worlds.commit()
    for _, client in ipairs(server.clients) do
        client:close()
    end
end
