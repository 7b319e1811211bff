-- Runs the __gc of a script's proxies after the call in which they were collected. The collector
-- would run it at any allocation. A change to the world would then move a value whose address the
-- runtime holds, and an error would crash LuaJIT if it was leaving compiled code.
local error_policy = require "tickwire.error_policy"
local ffi = require "ffi"
local native = require "tickwire.native"

local bridge = native.bridge
local collect, new_proxy = collectgarbage, newproxy

local due, first, last = {}, 1, 0 -- a queue of functions

local function run_due()
    local newest = last -- a finalizer may create its own successor
    bridge.finalizers_due = false
    while first <= newest do
        local finalize = due[first]
        due[first], first = nil, first + 1
        error_policy.call("a finalizer", finalize)
    end
end

local function postpone(finalizer)
    return function(proxy)
        if bridge.world == nil then -- no call may follow
            pcall(finalizer, proxy)
        else
            due[last + 1], last = function() finalizer(proxy) end, last + 1
            bridge.finalizers_due = true
        end
    end
end

-- The script gets a stand-in for the metatable, through which each assignment passes.
function _G.newproxy(model)
    local proxy = new_proxy(model)
    if model == true then
        local metatable = getmetatable(proxy)
        metatable.__metatable = setmetatable({}, {
            __index = metatable,
            __newindex = function(_, key, value)
                metatable[key] = key == "__gc" and value and postpone(value) or value
            end,
        })
    end
    return proxy
end

function _G.collectgarbage(option, ...)
    local result = collect(option, ...)
    if option == nil or option == "collect" or option == "step" then
        run_due()
    end
    return result
end

native.handlers[ffi.C.TW_ON_FINALIZE] = run_due
native.handlers[ffi.C.TW_ON_COLLECT] = function()
    collect()
    run_due()
    collect()
end
