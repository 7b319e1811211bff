-- Stands in for LÖVE, with the right arrow held down: luajit love.lua ADDRESS
-- It runs main.lua until that has drawn its dot 100 pixels from the start, with no correction.
local ffi = require "ffi"
ffi.cdef "int usleep(unsigned); int clock_gettime(int, long *);"

local function now()
    local time = ffi.new("long[2]")
    ffi.C.clock_gettime(1, time) -- CLOCK_MONOTONIC
    return tonumber(time[0]) + tonumber(time[1]) / 1e9
end

local tickwire, client = require "tickwire_client", nil
local connect = tickwire.connect
function tickwire.connect(options)
    client = connect(options)
    return client
end

local first, last
local love = {
    keyboard = { isDown = function(key) return key == "right" end },
    timer = { getTime = now },
    graphics = {
        setBackgroundColor = function() end,
        setColor = function() end,
        circle = function(_, x) first, last = first or x, x end,
        print = function(text) assert(text == "", text) end,
    },
}
rawset(_G, "love", love)

dofile "main.lua"
love.load(arg)
repeat
    love.update()
    love.draw()
    ffi.C.usleep(10000)
until first and last > first + 100
local status = client:status()
assert(status.predicted > 0 and status.corrections <= status.late_inputs, "it predicts wrongly")
love.quit()
