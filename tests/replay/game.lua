-- Written without care for determinism: its future depends on the order of `pairs` and `next`, and
-- on the clock. The tests change a line of it, to make a replay differ.
local tw = require "tickwire"

local game = tw.game { name = "careless", position = "Position", view_radius = 10 }

tw.component("Position", { x = "float", y = "float" }, { sync = "all" })
tw.component("Clock", { tick = "u32" }, { sync = "all" })
tw.component("Mix", { hash = "u32" })
tw.input("Keys", { walk = { "i8", min = -1, max = 1 } })
tw.event("Chime", { tick = "u32" })
tw.event("Command", { verb = "string" })

local WORDS = {}
for i = 1, 40 do
    WORDS["word" .. i], WORDS[i * 1.5] = i, -i
end

-- Even the order of the components comes from `pairs`.
for name in pairs { Red = true, Green = true, Blue = true, Black = true, White = true } do
    tw.component(name)
end

local function stir(number)
    local mix = tw.single("Mix").Mix
    mix.hash = (mix.hash * 31 + math.floor(number)) % 1000003
end

function game.start()
    tw.spawn { Mix = true, Clock = true }:set_name("clock")
    for x = -20, 20, 5 do
        tw.spawn { Position = { x = x, y = 7 }, Red = true }:set_name("post " .. x)
    end
end

function game.join(player)
    player.Position = true
end

tw.system("walk", { "Position", "Keys" }, function(_, position, keys)
    position.x = math.max(math.min(position.x + keys.walk, 20), -20)
end)

tw.system("stir", { "Clock" }, function(_, clock)
    clock.tick = tw.tick()
    for _, value in pairs(WORDS) do
        stir(value)
    end
    local posts = {}
    for post, position in tw.each { "Position", with = "Red" } do
        posts[post] = position.x
    end
    for post, x in next, posts do
        posts[post] = nil
        stir(x + math.random(9))
    end
    stir(os.clock() * 1e6 + os.time() + #os.date())
    if tw.tick() % 5 == 0 then
        tw.send_all("Chime", { tick = tw.tick() })
    end
    -- A change goes here.
end)

tw.on("Command", function(_, command)
    tw.record(command.verb == "record")
end)
