-- A game that uses each part of the daemon that the harness runs.
local tw = require "tickwire"
local game = tw.game { name = "town", settings = { map = "town" }, character = { "Bag" } }

tw.component("Bag", {
    gems = { "u8", list = 4 }, label = "string", friend = "entity", turn = "quat",
    best = { { score = "i32", won = "bool" } },
}, { sync = "all" })
tw.component("Stone", {}, { sync = "all" })
tw.component("Opening", { player = "entity" })
tw.component("Asker", { player = "entity" })
tw.event "Enter"
tw.event "Fail"
tw.event "Ask"
tw.event "Count"
tw.event("Echo", { text = "string" })
tw.event("Told", { text = "string" })
tw.message("News", { text = "string" })

function game.admit(who)
    return who.name == "banned" and "not you" or nil
end

function game.join(player)
    player.Bag = player.Bag or { label = player.tw_player.data }
end

tw.on("Enter", function(player)
    tw.create_session { settings = { map = "mine" } }.Opening = { player = player }
end)

tw.on("Ask", function(player)
    tw.http {
        url = "https://example.com/", body = { n = 1 }, headers = { Tag = "x" },
        timeout_seconds = 2,
    }.Asker = { player = player }
end)

tw.on("Count", function(player)
    tw.store { "add_score", "visits", "all", score = 1 }.Asker = { player = player }
end)

tw.on("Echo", function(_, echo, _, request)
    if echo.text == "" then
        return tw.refuse(request, "say something")
    end
    tw.answer(request, "Echo", echo)
end)

tw.on("Fail", function() error "the rules are wrong" end)
tw.on("News", function(news) tw.send_all("Told", news) end)

function game.reply(call, reply)
    if call.Opening then
        tw.transfer(reply.body, call.Opening.player)
    elseif call.Asker and call.Asker.player then
        local text = reply.rows[1] and tostring(reply.rows[1].score) or reply.outcome
        call.Asker.player:send("Told", { text = text })
    end
end
