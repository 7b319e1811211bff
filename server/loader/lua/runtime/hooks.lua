-- tw.hook: functions that run after one of the game's callbacks, or after an event's handler. So a
-- module can add rules without replacing the game's own.
local error_policy = require "tickwire.error_policy"
local options = require "tickwire.options"
local rules = require "tickwire.rules"

local hooks = {}

hooks.CALLBACKS = {
    start = true, restore = true, join = true, away = true, back = true, leave = true,
    depart = true, timer = true,
}

local by_name = {} ---@type table<string, { label: string, [integer]: function }>

---@param name string
---@param action function
function hooks.add(name, action)
    local label = "a hook of " .. name
    by_name[name] = by_name[name] or { label = label }
    options.callback(action, label)
    if rules.declaring_line() then
        action = rules.guard(rules.measure(error_policy.protect(label, action)))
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
        error_policy.call(actions.label, actions[i], ...)
    end
end

return hooks
