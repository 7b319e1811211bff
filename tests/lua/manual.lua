-- Runs the Lua that a page of the manual shows. The first line of each block names the file that it
-- is part of.
local manual = {}

function manual.extract(page)
    local text = assert(io.open(page)):read("*a")
    for block in text:gmatch("\n```lua\n(.-\n)```") do
        local name = assert(block:match("^%-%- ([%w_]+%.lua)\n"), "no file name in: " .. block)
        local file = assert(io.open(name, "a"))
        file:write(block)
        file:close()
    end
end

-- Stands in for LÖVE, with the right arrow held. Returns a function that plays one frame, and says
-- whether the client has drawn an apple and printed the answer to its shout.
function manual.start_client(address, library)
    local ffi = require "ffi"
    local load, now, drawn, printed = ffi.load, 0, {}, {}
    ffi.load = function() return load(library) end
    local love = {
        keyboard = { isDown = function() return true end },
        timer = { getTime = function() return now end },
        graphics = { circle = function(_, _, _, radius) drawn[radius] = true end },
    }
    local globals = { love = love, arg = { address } }
    function globals.print(line) printed[line] = true end
    setfenv(assert(loadfile("client.lua")), setmetatable(globals, { __index = _G }))()
    return function(seconds)
        now = seconds
        love.update()
        love.draw()
        return drawn[4] and drawn[10] and printed["GOT ONE"]
    end
end

return manual
