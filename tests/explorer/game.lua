-- For the explorer's tests: what the ledger game lacks, such as a third axis and a slow system.
local ffi = require "ffi"
local tw = require "tickwire"

ffi.cdef "int usleep(unsigned microseconds);"

local game = tw.game { name = "tower", position = "Position" }

tw.component("Position", { x = "float", y = "float", z = "float" }, { sync = "all" })
tw.component("Health", { points = { "u8", min = 0, max = 100 }, armour = "u8" })
for _, kind in ipairs { "Coin", "Boss", "Projectile", "Checkpoint", "Barricade", "Elevator" } do
    tw.component(kind)
end
tw.component("Slow")
tw.component("Bag", { items = { { kind = "u8", worn = "bool" }, list = 20 } })

function game.join(player)
    player.Position = true
end

tw.system("steady", {}, function()
    ffi.C.usleep(200)
end)

tw.system("spike", { with = "Slow" }, function(entity)
    ffi.C.usleep(400000)
    entity:despawn()
end)
