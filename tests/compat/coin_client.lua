-- Plays version 1.0's Lua example with prediction, through the binding of either version, until its
-- own bomb goes off: luajit coin_client.lua HOST:PORT
local ffi = require "ffi"
local movement = require "movement"
local tickwire = require "tickwire_client"

ffi.cdef "int poll(void *files, unsigned long count, int timeout_ms);"

local FRAME_MS, MAX_FRAMES = 10, 3000

local client = tickwire.connect { address = arg[1], name = "Ada", predict = movement.step }
for frame = 1, MAX_FRAMES do
    client:input { x = 1, bomb = true }
    assert(client:poll(frame * FRAME_MS / 1000) ~= "closed", client:error())
    for change in client:changes() do
        if change.name == "Blast" then
            assert(client:player().Player.name == "Ada" and client:status().predicted > 0)
            print("saw a blast of radius " .. change.data.radius)
            return client:close()
        end
    end
    ffi.C.poll(nil, 0, FRAME_MS)
end
error "no bomb went off"
