-- The game for api_test.gd.
local tw = require "tickwire"

local game = tw.game {
    name = "crates", position = "Position", client_sessions = { "create", "match" },
}

local axis = { "float", precision = 0.001, motion = "linear" }

tw.use "tw_spawn_key"
tw.component("Position", { x = axis, y = axis, z = axis }, { sync = "all", predicted = true })
tw.component("Pose", { angle = "float", turn = "quat", seat = "u8" }, { sync = "all" })
tw.component("Trail", { marks = { "u8", list = 3 } }, { sync = "all", predicted = true })
tw.component("Crate", {}, { sync = "all" })
tw.input("Stick", { x = { "i8", min = -1, max = 1 }, jump = "bool" })
tw.event("Order", { verb = { "string", bytes = 15 }, items = { { count = "u8" }, list = 2 } })

function game.join(player)
    player.Position, player.Trail = { x = 0 }, { marks = { 1, 2 } }
end

tw.system("walk", { "Position", "Trail", "Stick" }, function(_, position, trail, stick, dt)
    position.x = position.x + 3 * stick.x * dt
    if stick.jump then
        trail.marks = { 9 }
    end
end)

local verbs = {}

function verbs.kick(player) player:kick("goodbye") end
function verbs.label() tw.label { map = "cave" } end
function verbs.travel(player) tw.transfer("default", { player }) end

function verbs.drop(player)
    local half = math.sqrt(0.5)
    tw.spawn {
        Crate = true, Position = { x = 1, y = 2, z = 3 },
        Pose = { angle = 0.5, turn = { x = half, y = 0, z = 0, w = half } },
        tw_spawn_key = { player = player, key = 7 },
    }
end

function verbs.clear()
    for crate in tw.each "Crate" do
        crate:despawn()
    end
end

tw.on("Order", function(player, order)
    if verbs[order.verb] then
        verbs[order.verb](player)
    end
end)
