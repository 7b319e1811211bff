-- The entry point: adapts the standard library to a session, and returns the handlers for C.
require "tickwire.pairs"
local errors = require "tickwire.errors"
local ffi = require "ffi"
local game = require "tickwire.game"
local host = require "tickwire.host"
local native = require "tickwire.native"
local rules = require "tickwire.rules"

local folder, file_name = host.path:match("^(.*/)(.*)$")

package.loaded.tickwire = require "tickwire.api"
require "tickwire.callbacks"
require "tickwire.determinism"
require "tickwire.finalizers"
require "tickwire.recursion"

function _G.print(...)
    local words = {}
    for i = 1, select("#", ...) do
        words[i] = tostring((select(i, ...)))
    end
    host.log(table.concat(words, " "))
end

function _G.os.exit() -- luacheck: ignore 122
    errors.fail("os.exit would end every session: use tw.end_session")
end

-- math.random uses the world's generator, which is seeded and is saved with the world.
local random_without_world = math.random

function _G.math.random(low, high) -- luacheck: ignore 122
    local world = native.bridge.world
    local fraction = world ~= nil and ffi.C.tw_random_between(world, 0, 1) or random_without_world()
    if not low then
        return fraction
    elseif not high then
        low, high = 1, low
    end
    if low > high then
        errors.fail("math.random was given an empty range")
    end
    return math.floor(fraction * (high - low + 1)) + low
end

-- Compiles a file in the script's folder. Returns nil if there is no such file.
local function compile(name)
    local source, problem = host.read(folder .. name)
    if problem then
        errors.fail("%s", problem)
    elseif source then
        local chunk, syntax_error = load(source, "@" .. name, "t")
        return chunk or error(syntax_error, 0)
    end
end

table.insert(package.loaders, 2, function(module)
    local stem = module:gsub("%.", "/")
    return compile(stem .. ".lua") or compile(stem .. "/init.lua")
end)
package.path = ("%s?.lua;%s?/init.lua;%s"):format(folder, folder, package.path)

native.handlers[ffi.C.TW_ON_ERROR] = errors.traceback
native.handlers[ffi.C.TW_ON_LOAD] = function()
    if file_name:lower():find("%.json$") then
        rules.load(host.path)
    else
        compile(file_name)()
    end
    game.describe()
end

return native.handlers
