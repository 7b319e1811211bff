-- For the tests in api/. All that a client sees changes on every tick.
local tw = require "tickwire"

local game = tw.game {
    name = "api", position = "Position", tick_rate = 60,
    settings = { title = "", level = 0 },
    client_sessions = { "create", "match" }, client_settings = { "title", "level" },
}

local axis = { "float", precision = 0.01, motion = "linear" }
tw.use "tw_spawn_key"
tw.use "tw_profile"
tw.component("Position", { x = axis, y = axis }, { sync = "all", predicted = true })
tw.component("Bag", {
    items = { { label = "string", marks = { "u8", count = 2 } }, list = 3 }, owner = "entity",
    tick = "u32",
}, { sync = "all" })
tw.component("Rare", { level = "u16" }, { sync = "all" })
tw.input("Stick", { x = { "i8", min = -1, max = 1 } })
tw.event("Say", { text = { "string", bytes = 8 }, counts = { "u8", list = 2 } })
tw.event("Said", { text = "string" })
tw.event("Pulse", { text = "string" })

function game.setup()
    tw.label { title = tw.setting "title", level = tw.setting "level", open = true,
        sizes = { 1, -1e30 } }
end

function game.join(player)
    player.Position = true
    player.Bag = { items = { { label = "axe", marks = { 1, 2 } }, { label = "é" } } }
    player.Bag.owner = player
end

tw.system("walk", { "Position", "Stick", "Bag" }, function(player, position, stick, bag, dt)
    position.x = position.x + stick.x * dt
    bag.tick = tw.tick()
    player:send("Pulse", { text = "beat" })
end)

tw.on("Say", function(player, say, _, request)
    if say.text == "nothing" then
        tw.answer(request)
    elseif say.text == "rare" then
        player.Rare = { level = 300 }
    elseif say.text ~= "ignore" and not tw.answer(request, "Said", { text = say.text }) then
        player:send("Said", { text = say.text })
    end
end)
