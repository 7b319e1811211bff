-- Moves a player with a character of twenty items from the default session to each of eight others
-- in turn, and back. Sessions share eight deadlines in a tick, so this tries every offset.
local tw = require "tickwire"
local game = tw.game { name = "shuttle", character = { "Trips", "Item" } }

tw.component("Trips", { count = "u32" }, { sync = "owner" })
tw.component("Item", { name = "string" }, { sync = "all" })
tw.component("Pulse", { tick = "u32" }, { sync = "owner" }) -- so that each tick has a snapshot
tw.event "Go"
tw.event("Going", { to = "string" }) -- sent on the tick of the call

local OTHERS = 8

tw.system("pulse", { "Pulse" }, function(_, pulse) pulse.tick = tw.tick() end)

function game.join(player)
    player.Pulse = true
    if player.Trips then
        player.Trips.count = player.Trips.count + 1
        return
    end
    player.Trips = true
    for i = 1, 20 do
        tw.spawn { Item = { name = "item " .. i } }:relate("ChildOf", player)
    end
    for i = 1, OTHERS do
        tw.create_session { name = "other" .. i }
    end
end

tw.on("Go", function(player)
    local count = player.Trips.count
    local to = count % 2 == 0 and "other" .. count / 2 % OTHERS + 1 or "default"
    tw.transfer(to, player)
    player:send("Going", { to = to })
end)
