-- Logs what happens to its players, and answers their events. Its client is clients/lobby.lua.
local tw = require "tickwire"

local game = tw.game { name = "lobby", position = "Place", grace_seconds = 1, snapshot_rate = 15 }

local parcel = {
    text = { "string", bytes = 8 }, huge = "u64", low = "i64", who = "entity", spin = "quat",
    slots = { { kind = "u8", on = "bool" }, count = 2 },
}

tw.component("Place", { x = "float", y = "float" }, { sync = "all", rewound = true })
tw.component("Parcel", parcel, { sync = "all", predicted = true })
tw.component("Secret", { pin = "u16" }, { sync = "owner" })
tw.component("Runner", {}, { sync = "all" })
tw.input("Keys", { jump = "bool" })
tw.event("Echo", parcel)
tw.event("Quit")
tw.event("Shot", { behind = "float", hit = "entity" })

for _, moment in ipairs { "away", "back", "leave" } do
    game[moment] = function(player) print(moment, player.tw_player.name) end
end

function game.start()
    tw.spawn { Place = true, Runner = true }
end

function game.admit(who)
    return who.name == "Mallory" and "not you, " .. who.name or nil
end

function game.join(player)
    print("join", player.tw_player.name)
    player.Secret, player.Parcel = { pin = 1234 }, true
end

tw.system("run", { "Place", with = "Runner" }, function(_, place)
    place.x = place.x + 1
end)

tw.on("Echo", function(player, echo, tick)
    assert(tick <= tw.tick() + 1)
    assert(player:connection().bytes_per_second > 0)
    local child = tw.spawn { Parcel = echo }
    child:relate("ChildOf", player)
    player:send("Echo", echo)

    local runner = tw.single("Runner")
    local seen = player:saw(runner, "Place")
    local hit = tw.search { at = seen, radius = 0.1, seen_by = player }[1]
    runner:send_seen("Shot", { behind = runner.Place.x - seen.x, hit = hit })
    runner:teleport()
end)

tw.on("Quit", function(player)
    tw.save()
    player:kick("as you wish")
end)
