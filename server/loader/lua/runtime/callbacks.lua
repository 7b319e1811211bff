-- Handles the game's callbacks, which callbacks.c calls by number.
local calls = require "tickwire.calls"
local catalog = require "tickwire.catalog"
local completions = require "tickwire.completions"
local error_policy = require "tickwire.error_policy"
local errors = require "tickwire.errors"
local ffi = require "ffi"
local game = require "tickwire.game"
local handles = require "tickwire.handles"
local hooks = require "tickwire.hooks"
local host = require "tickwire.host"
local native = require "tickwire.native"

local C, bridge, handlers, fail = ffi.C, native.bridge, native.handlers, errors.fail
local listeners = game.listeners
local char_pointer = ffi.typeof("const char *")

local function run_callback(callback, ...)
    local action = game.option(callback)
    if action then
        error_policy.call("game." .. callback, action, ...)
    end
    if hooks.CALLBACKS[callback] then
        hooks.run(callback, ...)
    end
end

handlers[C.TW_ON_MIGRATE] = function()
    run_callback("migrate", tonumber(ffi.cast("const uint64_t *", bridge.argument)[0]))
end

handlers[C.TW_ON_SETUP] = function()
    run_callback("setup")
    game.set_up()
end

for callback, handler in pairs { start = C.TW_ON_START, restore = C.TW_ON_RESTORE } do
    handlers[handler] = function()
        run_callback(callback)
        error_policy.active = not C.tw_session_is_dry_run(bridge.world)
    end
end

handlers[C.TW_ON_STOP] = function()
    run_callback("stop")
end

for callback, handler in pairs {
    join = C.TW_ON_JOIN, away = C.TW_ON_AWAY, back = C.TW_ON_BACK, leave = C.TW_ON_LEAVE,
} do
    handlers[handler] = function()
        run_callback(callback, handles.wrap(ffi.cast("const tw_entity *", bridge.argument)[0]))
    end
end

local DEPART_CAUSES = native.enum_words("TW_DEPART_",
    "quit kicked timed_out replaced despawned ended failed shutdown offline transferred")

handlers[C.TW_ON_DEPART] = function()
    local departure = ffi.cast("const tw_bridge_departure *", bridge.argument)
    run_callback("depart", handles.wrap(departure.player), DEPART_CAUSES[departure.cause])
end

local function ask_to_admit(who)
    local admit = game.option("admit")
    local refusal = admit and admit(who)
    if getmetatable(refusal) == handles.Entity then
        refusal = C.tw_admit_after(bridge.world, handles.id(refusal))
        native.check_world()
    elseif refusal ~= nil and type(refusal) ~= "string" then
        fail("game.admit must return nothing or the reason to refuse, not %s", errors.show(refusal))
    end
    return refusal
end

local anchor = {} -- protects the refusal from the garbage collector while C reads it

handlers[C.TW_ON_ADMIT] = function()
    local read_player = catalog.component("tw_player").converter.read
    local ask =
        error_policy.protect("game.admit", ask_to_admit, "the game could not check this login")
    anchor.refusal = ask(read_player(ffi.cast(char_pointer, bridge.argument)))
    bridge.refusal = anchor.refusal
end

handlers[C.TW_ON_REPLY] = function()
    local reply = ffi.cast("const tw_reply *", bridge.argument)
    local call, fields = handles.wrap(reply.call), calls.read_reply(reply)
    local is_handled = completions.run("reply", call, fields)
    if game.option("reply") and call:alive() then
        run_callback("reply", call, fields)
    elseif not fields.ok and not is_handled and bridge.library.reply == nil then
        host.log("a call failed: " .. fields.error, true)
    end
end

handlers[C.TW_ON_TIMER] = function()
    local timer = handles.wrap(ffi.cast("const tw_entity *", bridge.argument)[0])
    completions.run("timer", timer)
    if timer:alive() then
        run_callback("timer", timer)
    end
end

handlers[C.TW_ON_EVENT] = function()
    local event = ffi.cast("const tw_event *", bridge.argument)
    local name = ffi.string(event.kind.name)
    if listeners[name] then
        local data = catalog.event(name).converter.read(ffi.cast(char_pointer, event.data))
        listeners[name](handles.wrap_if_alive(event.player), data, tonumber(event.tick),
            event.request ~= 0 and tonumber(event.request) or nil)
    end
end

handlers[C.TW_ON_MESSAGE] = function()
    local message = ffi.cast("const tw_message *", bridge.argument)
    local name = ffi.string(message.kind.name)
    if listeners[name] then
        local data = catalog.event(name).converter.read(ffi.cast(char_pointer, message.data))
        listeners[name](data, {
            session = message.sender[0] ~= 0 and ffi.string(message.sender) or nil,
            topic = message.topic[0] ~= 0 and ffi.string(message.topic) or nil,
        })
    end
end
