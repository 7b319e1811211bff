-- The option on_error = "log": an error is logged, and ends only the call in which it happened.
local errors = require "tickwire.errors"
local ffi = require "ffi"
local host = require "tickwire.host"
local native = require "tickwire.native"
local rules = require "tickwire.rules"

local QUIET_TICKS = 300

local collect = collectgarbage

local error_policy = {
    chosen = false, -- by the game
    active = false, -- once the session has been created, unless it is a dry run
}

local reports = {} -- by the function and the line that failed
local location = "" -- of the error that is being handled

local function handle(problem)
    location = errors.where()
    return errors.traceback(problem)
end

-- A mistake in a system repeats for every entity on every tick.
local function report(label, traceback)
    local key, tick = label .. location, tonumber(ffi.C.tw_world_tick(native.world()))
    local last = reports[key] or { quiet_until = 0, skipped = 0 }
    location = ""
    if tick < last.quiet_until then
        last.skipped = last.skipped + 1
        return
    end
    local repeats = last.skipped > 0 and " (and " .. last.skipped .. " since the last report)" or ""
    rules.note_error(traceback)
    host.warn("dropped a call of " .. label .. repeats .. ": " .. traceback)
    reports[key] = { quiet_until = tick + QUIET_TICKS, skipped = 0 }
end

local function attempt(label, action, fallback, ...)
    local succeeded, result = xpcall(action, handle, ...)
    if succeeded then
        return result
    elseif result == errors.OUT_OF_MEMORY then
        collect()
        result = errors.traceback(result)
    end
    report(label, result)
    return fallback
end

---Calls `action` now. If the game has chosen so, an error only drops the call.
---@param label string
---@param action function
---@param ... any
function error_policy.call(label, action, ...)
    if error_policy.chosen and error_policy.active then
        attempt(label, action, nil, ...)
    else
        action(...)
    end
end

-- Returns a function that calls `action`, and returns its first result. If the call is dropped, it
-- returns `fallback`. Games that did not choose this get `action` itself, except for the rules
-- of their rules file.
function error_policy.protect(label, action, fallback)
    if not error_policy.chosen and not rules.declaring_line() then
        return action
    end
    return function(...)
        if not error_policy.active then
            return action(...)
        end
        return attempt(label, action, fallback, ...)
    end
end

return error_policy
