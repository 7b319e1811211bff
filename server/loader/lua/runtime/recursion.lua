-- Turns an overflow of the C stack into a Lua error. LuaJIT bounds only each coroutine's Lua stack,
-- so the functions that call back into Lua from C first check that there is room.
--
-- string.format, os.time and a string.buffer's put are left as they are, to stay fast. Their frames
-- are so small that the Lua stack overflows first, within the room that limits.c leaves.
local errors = require "tickwire.errors"
local native = require "tickwire.native"

local stack_is_full = native.bridge.stack_is_full

local REENTRANT = {
    [_G] = { "dofile", "load", "loadstring", "module", "require" },
    [coroutine] = { "resume" },
    [string] = { "gsub" },
    [table] = { "sort" },
}

-- The error is not a string, because `assert` and coroutine.wrap put a location before a string at
-- each of the many levels that it passes.
local Overflow = {}

function Overflow:__tostring()
    return self.message
end

function Overflow.__concat(left, right)
    return tostring(left) .. tostring(right)
end

-- The call is a tail call, so the original still sees the script as its caller.
local function guard(original)
    return function(...)
        if stack_is_full() then
            error(setmetatable({ message = errors.where() .. "stack overflow" }, Overflow))
        end
        return original(...)
    end
end

for library, names in pairs(REENTRANT) do
    for _, name in ipairs(names) do
        library[name] = guard(library[name])
    end
end

local wrap = coroutine.wrap

function _G.coroutine.wrap(body) -- luacheck: ignore 122
    return guard(wrap(errors.expect(body, "function", "the body of a coroutine")))
end
