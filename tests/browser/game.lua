-- Has a field of every type, and does what its clients order.
local tw = require "tickwire"

local game = tw.game { name = "sampler", position = "Position" }

local everything = {
    flag = "bool", i8 = "i8", u8 = "u8", i16 = "i16", u16 = "u16", i32 = "i32", u32 = "u32",
    i64 = "i64", u64 = "u64", f32 = "float", f64 = "double", turn = "quat", who = "entity",
    text = { "string", bytes = 8 }, list = { "i16", count = 3 },
    items = { { kind = "u8", worn = "bool" }, count = 2 },
}
local axis = { "float", precision = 0.01, motion = "linear" }

tw.component("Position", { x = axis, y = axis }, { sync = "all", predicted = true })
tw.component("Everything", everything, { sync = "all" })
local bag = { items = { { kind = "u8", marks = { "i32", list = 2 } }, list = 3 } }
tw.component("Bag", bag, { sync = "all", predicted = true })
tw.event("Pack", bag)
tw.component("Marker", {}, { sync = "all" })
tw.input("Stick", { x = { "i8", min = -1, max = 1 } })
tw.event("Echo", everything)
tw.event("Greeting", { name = "string" })
tw.event("Order", { verb = "string", count = "u16" })

function game.admit(who)
    return who.name == "mallory" and "not you" or nil
end

function game.join(player)
    player.Position = { x = 0, y = 0 }
    player:send("Greeting", { name = player.tw_player.name })
end

tw.system("walk", { "Position", "Stick" }, function(_, position, stick, dt)
    position.x = position.x + 3 * stick.x * dt
end)

tw.on("Echo", function(player, echo)
    player.Everything = echo
    player:send("Echo", echo)
end)

tw.on("Pack", function(player, packed)
    player.Bag = packed
    player:send("Pack", packed)
end)

tw.on("Order", function(player, order)
    if order.verb == "spawn" then
        for i = 1, order.count do
            tw.spawn { Position = { x = i }, Marker = true }:relate("ChildOf", player)
        end
    elseif order.verb == "despawn" then
        for marker in tw.each("Marker") do
            marker:despawn()
        end
    elseif order.verb == "teleport" then
        player.Position.y = order.count
        player:teleport()
    elseif order.verb == "kick" then
        player:kick("goodbye")
    end
end)
