-- Reaching other sessions.
local calls = require "tickwire.calls"
local catalog = require "tickwire.catalog"
local errors = require "tickwire.errors"
local ffi = require "ffi"
local handles = require "tickwire.handles"
local json = require "tickwire.json"
local native = require "tickwire.native"
local options = require "tickwire.options"

local C, world, check = ffi.C, native.world, native.check

local sessions = {}

local CREATE_RULES = {
    name = calls.text,
    settings = function(values, what)
        local texts = {}
        for i, key in ipairs(options.sorted_keys(errors.expect(values, "table", what))) do
            texts[i] = key .. "=" .. calls.text(values[key], "the setting " .. key)
        end
        return texts
    end,
}

---@param wanted? { name: string?, settings: table? }
---@return table call
function sessions.create(wanted)
    return calls.start(C.tw_session_create_sized, "tw_new_session",
        options.read(wanted, CREATE_RULES, "tw.create_session"))
end

---@param session string
---@param party table a player, or a list of players
---@return table call
function sessions.transfer(session, party)
    session = calls.text(session, "the first argument of tw.transfer, the session's name,")
    if getmetatable(party) == handles.Entity then
        party = { party }
    end
    local players = ffi.new("tw_entity[?]", #errors.expect(party, "table", "a party") + 1)
    for i = 1, #party do
        players[i - 1] = handles.id(party[i])
    end
    local call = C.tw_transfer(world(), session, players, #party)
    check(call ~= 0)
    return handles.wrap(call)
end

---@param c_function function
---@param what string
---@return fun(address: string, name: string, data: table?): table
local function sender(c_function, what)
    return function(address, name, data)
        local call = c_function(world(), calls.text(address, what), catalog.pack_event(name, data))
        check(call ~= 0)
        return handles.wrap(call)
    end
end

sessions.send = sender(C.tw_message_send, "a session's name")
sessions.publish = sender(C.tw_message_publish, "a topic")

---@param topic string
function sessions.subscribe(topic)
    check(C.tw_topic_subscribe(world(), calls.text(topic, "a topic")))
end

---@param topic string
function sessions.unsubscribe(topic)
    check(C.tw_topic_unsubscribe(world(), calls.text(topic, "a topic")))
end

---@param label table? nil unlists the session
function sessions.label(label)
    local text = label ~= nil and json.encode(label) or nil
    check(C.tw_session_label(world(), text))
end

---@param request table
---@return table call
function sessions.find(request)
    -- A player's text that is not UTF-8 must only make the call fail.
    local text = json.try_encode(errors.expect(request, "table", "the argument of tw.find"))
    local call = C.tw_find(world(), text or "\255")
    check(call ~= 0)
    return handles.wrap(call)
end

return sessions
