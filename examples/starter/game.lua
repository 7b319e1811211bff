local tw = require "tickwire"

local game = tw.game { name = "dots", position = "Position", grace_seconds = 5 }

local axis = { "float", precision = 0.1, motion = "linear" }
local stick = { "i8", min = -1, max = 1 }
tw.component("Position", { x = axis, y = axis }, { sync = "all", predicted = true })
tw.input("Stick", { x = stick, y = stick })

function game.join(player)
    player.Position = { x = math.random(600), y = math.random(400) }
end

tw.system("walk", { "Position", "Stick" }, function(_, position, input, dt)
    position.x = position.x + 200 * input.x * dt
    position.y = position.y + 200 * input.y * dt
end)
