-- tw.hook: functions that run after one of the game's callbacks, or after an event's handler. So a
-- module can add rules without replacing the game's own.
local options = require "tickwire.options"
local recovery = require "tickwire.recovery"
local rules = require "tickwire.rules"

local hooks = {}

hooks.CALLBACKS = {
    start = true, restore = true, join = true, away = true, back = true, leave = true,
    depart = true, timer = true,
}

local by_name = {} ---@type table<string, function[]>

---@param name string
---@param action function
function hooks.add(name, action)
    by_name[name] = by_name[name] or {}
    options.callback(action, "a hook of " .. name)
    if rules.declaring_line() then
        action = rules.guard(rules.measure(recovery.protect("a hook of " .. name, action)))
    end
    table.insert(by_name[name], action)
end

---@param name string
---@return boolean
function hooks.has(name)
    return by_name[name] ~= nil
end

---@param name string
---@param ... any
function hooks.run(name, ...)
    local actions = by_name[name]
    for i = 1, actions and #actions or 0 do
        recovery.protect("a hook of " .. name, actions[i])(...)
    end
end

return hooks
