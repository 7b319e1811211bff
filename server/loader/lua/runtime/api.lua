-- The module that scripts require as "tickwire".
local calls = require "tickwire.calls"
local catalog = require "tickwire.catalog"
local converters = require "tickwire.converters"
local entities = require "tickwire.entities"
local errors = require "tickwire.errors"
local ffi = require "ffi"
local game = require "tickwire.game"
local handles = require "tickwire.handles"
local json = require "tickwire.json"
local migration = require "tickwire.migration"
local native = require "tickwire.native"
local positions = require "tickwire.positions"
local sessions = require "tickwire.sessions"
local store = require "tickwire.store"
local systems = require "tickwire.systems"

local C, world, check = ffi.C, native.world, native.check

local tw = game.declare
tw.spawn, tw.each, tw.search = entities.spawn, systems.each, require "tickwire.search"
tw.distance, tw.move_toward = positions.distance, positions.move_toward
tw.take_saved, tw.saved_entities = migration.take_saved, migration.saved_entities
tw.http, tw.login = calls.http, calls.login
tw.create_session, tw.send_session, tw.publish = sessions.create, sessions.send, sessions.publish
tw.transfer, tw.label, tw.find = sessions.transfer, sessions.label, sessions.find
tw.subscribe, tw.unsubscribe = sessions.subscribe, sessions.unsubscribe
tw.store, tw.ABSENT = store.start, store.ABSENT
tw.to_json, tw.from_json, tw.json_list = json.encode, json.decode, json.list

function tw.timer(seconds)
    if native.bridge.game.timer == nil then
        errors.fail("tw.timer needs a behaviour with the method timer, or game.timer")
    end
    local id = C.tw_timer_start(world(), errors.expect(seconds, "number", "a timer's time"))
    check(id ~= 0)
    return handles.wrap(id)
end

-- A function would be ignored, and the script would wait for it for ever.
for name, method in pairs {
    http = "reply", store = "reply", find = "reply", transfer = "reply", create_session = "reply",
    send_session = "reply", publish = "reply", timer = "timer",
} do
    local start = tw[name]
    tw[name] = function(...)
        local count = select("#", ...)
        if count > 0 and type(select(count, ...)) == "function" then
            errors.fail("tw.%s takes no function, since none outlives a reload: give the entity "
                .. "that it returns a behaviour with the method %s", name, method)
        end
        return start(...)
    end
end

function tw.remaining(timer)
    local seconds = timer and C.tw_timer_remaining(world(), handles.id(timer)) or 0
    native.check_world()
    return seconds
end

function tw.copy(reference)
    return type(reference) == "cdata" and converters.as_table(reference)
        or errors.fail("tw.copy takes a component, or a struct or an array in one, not %s",
            errors.show(reference))
end

function tw.count(name)
    return C.tw_component_count(world(), catalog.component(name).description)
end

function tw.single(name)
    local id = C.tw_component_single(world(), catalog.component(name).description)
    return handles.wrap_if_alive(id)
end

function tw.entity(key)
    if ffi.istype("tw_entity", key) then
        return handles.wrap_if_alive(key)
    end
    return handles.wrap_if_alive(C.tw_entity_find(world(), errors.expect(key, "string", "a name")))
end

function tw.send_all(event, data)
    check(C.tw_event_send_all(world(), catalog.pack_event(event, data)))
end

-- For a function that may give false without an error.
---@param succeeded boolean
---@return boolean
local function checked(succeeded)
    native.check_world()
    return succeeded
end

---@param request any nil, or a number as a handler got it or a u64 field holds it
---@return number|ffi.cdata*
local function request_id(request)
    return ffi.istype("uint64_t", request) and request
        or errors.expect(request or 0, "number", "a request")
end

---@param request number?
---@param event string?
---@param data table?
---@return boolean is_awaited
function tw.answer(request, event, data)
    local description, bytes
    if event ~= nil then
        description, bytes = catalog.pack_event(event, data)
    end
    return checked(C.tw_request_answer(world(), request_id(request), description, bytes))
end

---@param request number?
---@param reason string?
---@return boolean is_awaited
function tw.refuse(request, reason)
    reason = reason ~= nil and errors.expect(reason, "string", "a reason") or nil
    return checked(C.tw_request_refuse(world(), request_id(request), reason))
end

---@param player table
---@param name string
---@param bytes string
---@return boolean is_queued
function tw.send_payload(player, name, bytes)
    return checked(C.tw_payload_send(world(), handles.live_id(player),
        calls.text(name, "a payload's name"), errors.expect(bytes, "string", "a payload"), #bytes))
end

---@param name string
---@param bytes string
function tw.send_payload_all(name, bytes)
    check(C.tw_payload_send_all(world(), calls.text(name, "a payload's name"),
        errors.expect(bytes, "string", "a payload"), #bytes))
end

function tw.tick()
    return tonumber(C.tw_world_tick(world()))
end

function tw.setting(key, min, max)
    local value
    if min or type(game.default_of(errors.expect(key, "string", "a setting"))) == "number" then
        value = C.tw_setting_number(world(), key, min or -math.huge, max or math.huge)
    else
        value = ffi.string(C.tw_setting_text(world(), key))
    end
    native.check_world()
    return value
end

function tw.session_name()
    return ffi.string(C.tw_session_name(world()))
end

function tw.is_dry_run()
    return C.tw_session_is_dry_run(world())
end

local STOP_REASONS = native.enum_words("TW_STOP_", "dry_run reload shutdown suspended ended failed")

function tw.stop_reason()
    return STOP_REASONS[tonumber(C.tw_session_stop_reason(world()))]
end

function tw.save()
    check(C.tw_session_save(world()))
end

---@param is_wanted boolean? true by default
function tw.record(is_wanted)
    check(C.tw_session_record(world(), is_wanted ~= false))
end

function tw.end_session(reason)
    check(C.tw_session_end(world(), reason))
end

return setmetatable(tw, {
    __index = function(_, key) errors.fail("tickwire has no function %s", errors.show(key)) end,
})
