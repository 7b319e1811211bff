-- Labels its session and makes requests as its players say, in JSON.
local tw = require "tickwire"
local game = tw.game {
    name = "finder", settings = { map = "town", seats = 8 }, character = {},
    client_sessions = { "create", "match" }, client_settings = { "map=cave", "map=crypt", "seats" },
}

local text = { "string", bytes = 255 }
tw.event("Label", { json = text })
tw.event("Find", { json = text })
tw.event("Found", { text = text })
tw.event("Map", { name = "string" })
tw.event "End"
tw.event "Cancel"

function game.setup()
    game.max_players = tw.setting("seats", 1, 100)
end

function game.join(player)
    player:send("Map", { name = tw.setting "map" })
end

tw.on("Label", function(_, label) tw.label(tw.from_json(label.json)) end)
tw.on("End", function() tw.end_session() end)

tw.on("Find", function(player, wanted)
    tw.find(tw.from_json(wanted.json)):relate("ChildOf", player)
end)

tw.on("Cancel", function(player) player:sources "ChildOf"[1]:despawn() end)

function game.reply(call, reply)
    local first = reply.rows[1] and reply.rows[1].value
    call:target "ChildOf":send("Found", {
        text = reply.error or first and first.label and first.label.title or reply.body,
    })
end
