-- Runs a client of clients/ over the rig's mirror. Returns a function to call after each of the
-- rig's polls, which says whether the client is done.
local ffi = require "ffi"
local tickwire = require "tickwire_client"

return function(name, mirror)
    local library = setmetatable({
        tw_client_connect_sized = function() return ffi.cast("tw_client *", mirror) end,
        tw_client_poll = function() return ffi.C.TW_CONNECTED end,
        tw_client_destroy = function() end,
    }, { __index = ffi.C })
    ffi.load = function() return library end

    local client
    local function connect(options)
        client = tickwire.connect(options)
        return client
    end
    local function wait()
        coroutine.yield(false)
        client:poll(0)
    end
    local play = coroutine.wrap(function()
        require("clients." .. name)(connect, wait)
        while true do
            coroutine.yield(true)
        end
    end)
    play()
    return play
end
