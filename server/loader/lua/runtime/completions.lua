-- The methods `reply` and `timer` of behaviours, which run when the call or the timer that has the
-- behaviour completes. So each module of a game handles its own.
local catalog = require "tickwire.catalog"
local error_policy = require "tickwire.error_policy"

local completions = {}

---@type table<string, string[]> the behaviours that have each method, in the order declared
local owners = { reply = {}, timer = {} }

---@param names string[] of all the behaviours
function completions.collect(names)
    for method, found in pairs(owners) do
        for _, name in ipairs(names) do
            found[#found + 1] = type(catalog.behaviours[name][method]) == "function" and name or nil
        end
    end
end

---@param method string
---@return boolean
function completions.has(method)
    return owners[method] ~= nil and #owners[method] > 0
end

---@param method "reply"|"timer"
---@param entity table a call or a timer, which a method may despawn
---@param reply table?
---@return boolean has_run whether any method did
function completions.run(method, entity, reply)
    local has_run = false
    for _, name in ipairs(owners[method]) do
        local behaviour = entity:alive() and entity[name]
        if behaviour then
            has_run = true
            error_policy.call(name .. ":" .. method, behaviour[method], behaviour, reply)
        end
    end
    return has_run
end

return completions
