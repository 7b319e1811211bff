-- The soak's game. Players mint numbered items, score points in the store, and travel between the
-- town and other sessions. Each answer tells the client exactly what it now has. Worlds keep their
-- size, so memory that grows is the daemon's.
local tw = require "tickwire"

local game = tw.game {
    name = "soak",
    position = "Position",
    settings = { place = "town", backend = "" },
    character = { "Purse", "Item" },
    tick_rate = 12,
    view_radius = 12,
    grace_seconds = 120,
}

local BAG_SIZE, SPARKS, SPARK_SECONDS, WIDTH = 4, 20, 2, 30
local ROOM_WAIT_SECONDS, EMPTY_ROOM_SECONDS = 4, 0.5

local axis = { "float", precision = 0.01, motion = "linear" }
local direction = { "i8", min = -1, max = 1 }
tw.component("Position", { x = axis, y = axis }, { sync = "all" })
tw.component("Purse", { minted = "u32" }, { sync = "owner" })
tw.component("Item", { number = "u32" }, { sync = "owner" })
tw.component("Room", { seconds_left = "float" }) -- until it ends, if it stays empty
tw.input("Controls", { x = direction, y = direction })

tw.event "Mint"
tw.event("Minted", { number = "u32", id = { "string", bytes = 127 } })
tw.event "Score"
tw.event("Scored", { total = "u32" })
tw.event("Travel", { to = "string" }) -- a session's name, or "" for a room from a quick match
tw.event "Stayed"
tw.message("News", { text = "string" })
tw.event("Heard", { text = "string" })

local function random_place()
    return { x = math.random() * WIDTH, y = math.random() * WIDTH }
end

-- Something to replicate.

tw.system("walk", { "Position", "Controls" }, function(_, at, controls, dt)
    at.x, at.y = (at.x + controls.x * 5 * dt) % WIDTH, (at.y + controls.y * 5 * dt) % WIDTH
end)

local Spark = tw.behaviour("Spark", {}, { sync = "all" })

local function spawn_spark(seconds)
    local spark = tw.timer(seconds)
    spark.Position, spark.Spark = random_place(), true
end

function Spark.timer()
    spawn_spark(SPARK_SECONDS)
end

-- Items and scores.

tw.on("Mint", function(player, _, _, request)
    local number = player.Purse.minted + 1
    player.Purse.minted = number
    for _, child in ipairs(player:sources "ChildOf") do
        if child.Item.number == number - BAG_SIZE then
            child:despawn()
        end
    end
    local item = tw.spawn { Item = { number = number }, tw_owner = { player = player } }
    item:relate("ChildOf", player)
    tw.answer(request, "Minted", { number = number, id = player.tw_player.id })
end)

local Scoring = tw.behaviour("Scoring", { request = "u64" })

-- add_score is not safe to repeat, so a call that is sent twice shows.
tw.on("Score", function(player, _, _, request)
    local call = tw.store { "add_score", "points", player.tw_player.id, score = 1 }
    call.Scoring = { request = request }
end)

function Scoring:reply(reply)
    if reply.ok then
        tw.answer(self.request, "Scored", { total = reply.rows[1].score })
    else
        tw.refuse(self.request, reply.outcome)
    end
end

-- Trips. One call finds the session, and the next transfers the player there.

local Trip = tw.behaviour("Trip", { player = "entity", is_transfer = "bool" })

tw.on("Travel", function(player, travel)
    local call = travel.to ~= "" and tw.create_session { name = travel.to } or tw.find {
        match = { place = "room" }, players = 3, min_players = 1, wait_seconds = 0.5,
    }
    call.Trip = { player = player }
end)

function Trip:reply(reply)
    if self.player and not reply.ok then
        self.player:send "Stayed"
    elseif self.player and not self.is_transfer then
        tw.transfer(reply.body, self.player).Trip = { player = self.player, is_transfer = true }
    end
end

tw.system("end_when_empty", { "Room" }, function(_, room, dt)
    room.seconds_left = tw.count "tw_player" > 0 and EMPTY_ROOM_SECONDS or room.seconds_left - dt
    if room.seconds_left < 0 then
        tw.end_session()
    end
end)

-- Messages and a backend.

local Asking = tw.behaviour "Asking"

tw.system("ask_backend", { every = 24 }, function()
    tw.http { url = tw.setting "backend" }.Asking = true
end)

function Asking.reply(_, reply)
    tw.publish("news", "News", { text = reply.outcome })
end

tw.on("News", function(news) tw.send_all("Heard", news) end)

function game.setup()
    game.run_while_empty = tw.setting "place" == "room"
    tw.subscribe "news"
end

function game.start()
    for i = 1, SPARKS do
        spawn_spark(SPARK_SECONDS * i / SPARKS)
    end
    if tw.setting "place" == "room" then
        tw.spawn { Room = { seconds_left = ROOM_WAIT_SECONDS } }
    end
end

function game.join(player)
    player.Purse = true -- only a new character lacks it
    player.Position = random_place()
end
